"""The networks, from segmentation-models-pytorch. Only preparation and training import this."""

from collections import OrderedDict
from typing import Any

import segmentation_models_pytorch as smp
import timm
import torch
from segmentation_models_pytorch.decoders.deeplabv3.decoder import DeepLabV3Decoder
from torch import nn

from litter_perception.errors import SettingsError
from litter_perception.sonar.design import Design

GREY_MEAN, GREY_SPREAD = 64.0, 48.0
DILATABLE_ENCODERS = ("resnet", "efficientnet", "mobilenet")


class SonarNetwork(nn.Module):
    """Grey tiles, `[tile][1][row][column]`, to logits at the same or a lower resolution."""

    def __init__(
        self, design: Design, classes: int, imagenet: dict[str, str] | None = None
    ) -> None:
        """`imagenet` starts the encoder from timm's weights, and may name their `file`."""
        super().__init__()
        self.input_scale = design.input_scale
        self.body = _build(design, classes, imagenet)

    def forward(self, tiles: torch.Tensor) -> torch.Tensor:
        size = [round(side * self.input_scale) for side in tiles.shape[2:]]
        return self.body(
            _normalise(nn.functional.interpolate(tiles.float(), size, mode="bilinear"))
        )


class DeployedNetwork(nn.Module):
    """Shrunk tiles to probabilities. OpenCV shrinks them, several times faster than OpenVINO."""

    def __init__(self, network: SonarNetwork) -> None:
        super().__init__()
        self.body = network.body

    def forward(self, shrunk: torch.Tensor) -> torch.Tensor:
        return self.body(_normalise(shrunk.float())).softmax(dim=1)


def _normalise(grey: torch.Tensor) -> torch.Tensor:
    return (grey - GREY_MEAN) / GREY_SPREAD


def _build(design: Design, classes: int, imagenet: dict[str, str] | None) -> nn.Module:
    if not timm.is_model(design.encoder):
        raise SettingsError(
            f"the encoder '{design.encoder}' is not a model of timm, such as resnet34, vgg16, "
            "efficientnet_b1, inception_v3 or inception_resnet_v2"
        )
    shared: dict[str, Any] = {
        "encoder_name": f"tu-{design.encoder}",
        "encoder_weights": None if imagenet is None else True,
        "pretrained_cfg_overlay": imagenet,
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
        # These cannot be dilated, so the pyramid reads them where their stride is 8.
        encoder = smp.encoders.get_encoder(
            shared["encoder_name"], 1, 3, shared["encoder_weights"], pretrained_cfg_overlay=imagenet
        )
        decoder = DeepLabV3Decoder(encoder.out_channels[-1], 256, (12, 24, 36), False, 0.5)
        head = smp.base.SegmentationHead(256, classes, kernel_size=1, upsampling=8)
        body = nn.Sequential(OrderedDict(encoder=encoder, decoder=decoder, segmentation_head=head))
    if design.encoder.startswith("inception"):
        body.encoder.register_forward_hook(_pad_to_whole_strides)
    return body


def _pad_to_whole_strides(
    _encoder: nn.Module, inputs: tuple[torch.Tensor], features: list[torch.Tensor]
) -> list[torch.Tensor]:
    """Inception trims its feature maps, whose sizes the decoders then cannot match."""
    height, width = inputs[0].shape[2:]
    padded = []
    for level, feature in enumerate(features):
        rows, columns = height // 2**level - feature.shape[2], width // 2**level - feature.shape[3]
        margins = columns // 2, columns - columns // 2, rows // 2, rows - rows // 2
        padded.append(nn.functional.pad(feature, margins))
    return padded
