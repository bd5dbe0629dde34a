"""The sonar paper's best network, a U-Net with ResNet-34 at 320x480."""

from collections.abc import Callable

import segmentation_models_pytorch as smp
import torch

from litter_perception.arrays import Floats, Pixels
from litter_perception.inference.network import Network, Quantisation, TensorSpec
from litter_perception.inference.runtime import Runtime
from litter_perception.sonar.tiling import TILE_HEIGHT, TILE_WIDTH


class _Unet(torch.nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.unet = smp.Unet("resnet34", encoder_weights=None, in_channels=1, classes=classes)

    def forward(self, tiles: torch.Tensor) -> torch.Tensor:
        return self.unet(tiles.float() / 255)


def paper_unet(runtime: Runtime, classes: int, samples: list[Pixels]) -> Callable[[Pixels], Floats]:
    """Its weights are random, so it is timed up to its logits; instances would only add to that."""
    network = Network(
        "bench-unet-resnet34",
        f"1 {classes}",
        lambda: _Unet(classes),
        (TensorSpec((1, 1, TILE_HEIGHT, TILE_WIDTH), "uint8"),),
        Quantisation(lambda: [(tile[None, None],) for tile in samples]),
    )
    run = runtime.load(network)
    return lambda tile: run(tile[None, None])[0]
