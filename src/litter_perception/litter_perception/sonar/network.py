"""The networks, from segmentation-models-pytorch. Only preparation and training import this."""

import segmentation_models_pytorch as smp
import torch
from torch import nn

from litter_perception.sonar.design import Design

GREY_MEAN, GREY_SPREAD = 64.0, 48.0
DILATABLE_ENCODERS = ("resnet", "efficientnet", "mobilenet")


class SonarNetwork(nn.Module):
    """Grey tiles, `[tile][1][row][column]`, to logits at the same or a lower resolution."""

    def __init__(self, design: Design, classes: int, *, pretrained: bool = False) -> None:
        super().__init__()
        self.input_scale = design.input_scale
        self.body = _build(design, classes, pretrained=pretrained)

    def forward(self, tiles: torch.Tensor) -> torch.Tensor:
        pixels = (tiles.float() - GREY_MEAN) / GREY_SPREAD
        if self.input_scale != 1:
            size = [round(int(side) * self.input_scale) for side in tiles.shape[2:]]
            pixels = nn.functional.interpolate(pixels, size, mode="bilinear")
        return self.body(pixels)


def deployable(network: SonarNetwork) -> nn.Module:
    return nn.Sequential(network, nn.Softmax(dim=1))


def _build(design: Design, classes: int, *, pretrained: bool) -> nn.Module:
    shared = {
        "encoder_name": f"tu-{design.encoder}",
        "encoder_weights": True if pretrained else None,
        "in_channels": 1,
        "classes": classes,
    }
    if design.architecture == "unet":
        channels, depth = design.decoder_channels, design.encoder_depth
        padded = channels + channels[-1:] * (depth - len(channels))
        body = smp.Unet(encoder_depth=depth, decoder_channels=padded, **shared)
        # The finest blocks cost the most and add the least: outlines in sonar are soft.
        del body.decoder.blocks[len(channels) :]
    elif design.architecture == "linknet":
        body = smp.Linknet(encoder_depth=design.encoder_depth, **shared)
    elif design.architecture == "pspnet":
        body = smp.PSPNet(**shared)
    elif design.encoder.startswith(DILATABLE_ENCODERS):
        body = smp.DeepLabV3(**shared)
    else:
        body = smp.DeepLabV3(encoder_depth=3, encoder_output_stride=32, upsampling=8, **shared)
    if design.encoder.startswith("inception"):
        _pad_to_same_size(body.encoder)
    return body


def _pad_to_same_size(encoder: nn.Module) -> None:
    """Inception trims its feature maps, whose sizes the decoders then cannot match."""
    for layer in encoder.modules():
        if isinstance(layer, nn.Conv2d):
            layer.padding = tuple(side // 2 for side in layer.kernel_size)
        elif isinstance(layer, nn.MaxPool2d):
            layer.padding = layer.kernel_size // 2
