"""What the folder of a trained camera model says besides its weights."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from litter_perception.camera.networks.dino import PATCH_PX
from litter_perception.errors import ModelError
from litter_perception.model_folder import SHIPPED_MODELS, ModelFolder
from litter_perception.settings import Settings

PATCH_KIND = "camera"
MASK_RCNN_KIND = "camera-mask-rcnn"
ADAPT_BASE = "taco"
"""It has seen no research-only data, so neither has what is adapted from it."""
SHIPPED = ("trained", ADAPT_BASE)

LAYERS = (6, 9, 12)
FEATURES = 384 * len(LAYERS)
CELLS = PATCH_PX // 2
"""Along one side of a patch."""

ResNet = Literal["resnet18", "resnet34", "resnet50"]


class TrainedConfig(Settings):
    classes: tuple[str, ...] = Field(min_length=2, max_length=256)
    not_litter: tuple[str, ...] = ()
    threshold: float = Field(0.5, gt=0, le=1)

    @property
    def litter_indices(self) -> list[int]:
        return [
            index
            for index, name in enumerate(self.classes)
            if index and name not in self.not_litter
        ]

    @property
    def animal_indices(self) -> list[int]:
        """Of `animal`, and of finer names such as `animal_crab`."""
        return [
            index
            for index, name in enumerate(self.classes)
            if name in self.not_litter and name.lower().partition("_")[0] == "animal"
        ]


class PatchConfig(TrainedConfig):
    width: int = Field(420, ge=56, le=2240, multiple_of=PATCH_PX)
    height: int = Field(280, ge=56, le=2240, multiple_of=PATCH_PX)
    rank: int = Field(16, ge=0, le=128, description="Of the updates to DINOv2; 0 leaves it frozen.")
    centring: float = Field(0, ge=0, le=1, description="The share of a frame's mean taken off.")


class MaskRcnnConfig(TrainedConfig):
    backbone: ResNet = "resnet50"
    side: int = Field(1024, ge=64, le=4096, multiple_of=32)
    smallest_anchor_px: int = Field(32, ge=4, le=256)


def open_camera_model(
    name_or_path: str, kinds: tuple[str, ...] = (PATCH_KIND, MASK_RCNN_KIND)
) -> ModelFolder:
    shipped = name_or_path in SHIPPED
    path = SHIPPED_MODELS / name_or_path if shipped else Path(name_or_path).expanduser()
    if not path.exists():
        raise ModelError(
            f"no camera model '{name_or_path}'; "
            f"expected zero_shot, {', '.join(SHIPPED)}, a model folder or an .onnx file"
        )
    return ModelFolder.open(path, kinds)
