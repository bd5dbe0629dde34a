"""DINOv2-small: a feature for each patch, alike within an object and unlike its surroundings."""

from typing import TYPE_CHECKING

from litter_perception.camera.networks.pixels import (
    calibrated_on_frames,
    calibration_fingerprint,
    network_input,
)
from litter_perception.inference.hub import HubModel
from litter_perception.inference.network import Network, TensorSpec

if TYPE_CHECKING:
    import torch

DINO = HubModel(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    ("config.json", "model.safetensors"),
    "Apache-2.0",
)
PATCH_PX = 14


def dino_network(width: int, height: int, layers: tuple[int, ...] = (12,)) -> Network:
    """Takes `network_input`; gives rows x columns x 384 features for each of `layers`."""

    def build() -> "torch.nn.Module":
        from litter_perception.camera.networks.dino_modules import DinoPatches

        return DinoPatches(DINO.folder(), width, height, layers)

    return Network(
        "dinov2",
        f"2 {DINO.revision} {layers} {calibration_fingerprint()}",
        build,
        (TensorSpec((1, height, width, 3), "uint8"),),
        calibrated_on_frames(lambda frame: [network_input(frame, width, height)], frames=4),
    )
