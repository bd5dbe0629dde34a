"""The camera segmenter's settings."""

from pydantic import Field, field_validator, model_validator

from litter_perception.inference.runtime import InferenceSettings
from litter_perception.limits import MAX_INSTANCES


class CameraSettings(InferenceSettings):
    model: str = Field(
        "zero_shot",
        min_length=1,
        description="`zero_shot`, `paper`, `trained`, or the path of a model folder.",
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
    paper_clip: str = Field(
        "",
        description="`paper`: an open_clip ViT, as `ViT-B-16/openai`, `hf-hub:…` or "
        "`local-dir:…`; empty for SigLIP 2.",
    )
    paper_sam: str = Field(
        "", description="`paper`: a SAM `.pth` checkpoint; empty for `facebook/sam-vit-base`."
    )
    paper_min_area: float = Field(
        0.05, ge=0, le=1, description="`paper`: the smallest mask, as a share of the frame."
    )
    paper_max_area: float = Field(
        0.5, ge=0, le=1, description="`paper`: the largest mask, as a share of the frame."
    )
    paper_overlap: float = Field(
        0.8, ge=0, le=1, description="`paper`: masks that overlap by more than this are merged."
    )

    @field_validator("prompts")
    @classmethod
    def _drop_blanks(cls, prompts: tuple[str, ...]) -> tuple[str, ...]:
        # ROS cannot type an empty list, so [""] stands for one.
        return tuple(dict.fromkeys(prompt.strip() for prompt in prompts if prompt.strip()))

    @model_validator(mode="after")
    def _check_areas(self) -> "CameraSettings":
        if self.paper_min_area > self.paper_max_area:
            raise ValueError("'paper_min_area' is above 'paper_max_area'")
        return self
