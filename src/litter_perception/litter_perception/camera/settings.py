"""The camera segmenter's settings."""

import logging

from pydantic import Field, field_validator, model_validator

from litter_perception.inference.runtime import InferenceSettings
from litter_perception.limits import MAX_INSTANCES
from litter_perception.settings import OFF, topic_field

logger = logging.getLogger(__name__)

FORMER_SETTINGS = {
    "paper_clip": "",
    "paper_sam": "",
    "paper_min_area": 0.05,
    "paper_max_area": 0.5,
    "paper_overlap": 0.8,
}
"""With their defaults. The parameter files and recordings of release 0.1 name them."""


class CameraSettings(InferenceSettings):
    model: str = Field(
        "zero_shot",
        min_length=1,
        description="`zero_shot`, `trained`, a model folder, or an Ultralytics `.onnx` file.",
    )
    detections_topic: str = topic_field(
        OFF, "Another node's `Detection2DArray`, in place of a model"
    )
    class_names: tuple[str, ...] = Field(
        (), description="The names of that node's classes, in order, if it gives only numbers."
    )
    not_litter: tuple[str, ...] = Field(
        (), description="Classes that are never litter, beside those whose names say so."
    )
    site_file: str = Field(
        "", description="A file that keeps what the pilot's decisions teach, from dive to dive."
    )
    enhancer: str = Field(
        "none", min_length=1, description="The enhancer that keyframes pass through first."
    )
    prompts: tuple[str, ...] = Field(
        (), description="What to look for, a class each, in place of the vocabulary's classes."
    )
    vocabulary: str = Field(
        "", description="A YAML file of classes and distractors; empty for the shipped one."
    )
    threshold: float = Field(
        0.0, ge=0, le=1, description="The lowest score that is reported; 0 takes the model's own."
    )
    ignore_mask: str = Field(
        "", description="A picture that is white where the vehicle sees itself, black elsewhere."
    )
    tiles: int = Field(
        1, ge=1, le=8, description="Also look at this many tiles along the frame's longer side."
    )
    max_keyframe_hz: float = Field(
        2.0, gt=0, le=1000, description="How often the heavy models may look at a video."
    )
    max_proposals: int = Field(
        16, ge=1, le=MAX_INSTANCES, description="`zero_shot`: places that are outlined in a look."
    )
    max_crops: int = Field(
        8, ge=1, le=MAX_INSTANCES, description="`zero_shot`: outlines that are named in a look."
    )

    @property
    def takes_detections(self) -> bool:
        return self.detections_topic != OFF

    @field_validator("prompts", "not_litter")
    @classmethod
    def _drop_blanks(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        # ROS cannot type an empty list, so [""] stands for one.
        return tuple(dict.fromkeys(name.strip() for name in names if name.strip()))

    @field_validator("class_names")
    @classmethod
    def _keep_numbering(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if names == ("",):
            return ()
        return tuple(name.strip() or str(number) for number, name in enumerate(names))

    @model_validator(mode="before")
    @classmethod
    def _pass_over_former_settings(cls, values: object) -> object:
        if not isinstance(values, dict):
            return values
        for name, default in FORMER_SETTINGS.items():
            if (value := values.get(name, default)) != default:
                option = f"--model paper:{name.removeprefix('paper_')}={value}"
                logger.warning("'%s' is no longer a setting, and is ignored; use %s.", name, option)
        return {name: value for name, value in values.items() if name not in FORMER_SETTINGS}
