"""How camera models are trained. Nothing here imports PyTorch."""

import math

from pydantic import Field

from litter_lab.training.recipe import Recipe
from litter_perception.camera.trained.config import ResNet
from litter_perception.settings import Settings


class Augmentation(Settings):
    min_zoom: float = Field(0.8, gt=0, le=1)
    max_zoom: float = Field(1.8, ge=1, le=16)
    focused_share: float = Field(0.7, ge=0, le=1, description="Crops made around an object.")
    stretch: float = Field(0.12, ge=0, le=1)
    rotation_deg: float = Field(45, ge=0, le=180)
    rotated_share: float = Field(0.5, ge=0, le=1)
    blur_px: float = Field(1.5, ge=0, le=3)
    noise: float = Field(0.03, ge=0, le=1)
    exposure: float = Field(0.35, ge=0, le=2, description="This and the next two are logarithms.")
    contrast: float = Field(0.35, ge=0, le=2)
    colour: float = Field(0.2, ge=0, le=2)
    submerged_share: float = Field(
        0.4, ge=0, le=1, description="Pictures taken in air that are given the look of water."
    )


class CameraRecipe(Recipe):
    epochs: float = Field(30, gt=0, le=10_000)
    transplants: int = Field(0, ge=0, le=10_000)
    transplanted_objects: int = Field(3, ge=1, le=100, description="The most in one picture.")
    augmentation: Augmentation = Augmentation()

    def steps(self, frames: int) -> int:
        return math.ceil(self.epochs * frames / self.batch)


class PatchRecipe(CameraRecipe):
    rank: int = Field(16, ge=0, le=128)
    update_learning_rate: float = Field(5e-4, gt=0, le=1)
    transplants: int = Field(500, ge=0, le=10_000)


class HeadRecipe(CameraRecipe):
    views: int = Field(140, ge=1, le=10_000, description="At least one a frame is always made.")
    epochs: float = Field(6, gt=0, le=10_000, description="Passes over the views.")
    batch: int = Field(8, ge=1, le=1024)
    dropout: float = Field(0.3, ge=0, lt=1)
    centring: float = Field(0.7, ge=0, le=1, description="The share of a frame's mean taken off.")
    transplants: int = Field(30, ge=0, le=10_000)
    augmentation: Augmentation = Augmentation(submerged_share=0)


class MaskRcnnRecipe(CameraRecipe):
    backbone: ResNet = "resnet50"
    side: int = Field(1024, ge=64, le=4096, multiple_of=32)
    smallest_anchor_px: int = Field(32, ge=4, le=256)


# Section III-A of the TACO paper names these changes but, apart from the angle, not their sizes.
TACO_AUGMENTATION = Augmentation(
    min_zoom=1, max_zoom=2, focused_share=1, stretch=0, rotated_share=1, colour=0, submerged_share=0
)
MASK_RCNN_PRESETS = {
    "paper": MaskRcnnRecipe(
        epochs=100,
        batch=2,
        learning_rate=1e-3,
        optimiser="sgd",
        anneal=False,
        weight_decay=1e-4,
        transplants=320,
        augmentation=TACO_AUGMENTATION,
    ),
    "quick": MaskRcnnRecipe(
        backbone="resnet18",
        side=800,
        smallest_anchor_px=16,
        epochs=40,
        batch=8,
        learning_rate=4e-4,
        transplants=320,
        augmentation=TACO_AUGMENTATION.model_copy(update={"rotated_share": 0.5}),
    ),
}
