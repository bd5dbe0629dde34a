"""The shape of a sonar network, stated without importing PyTorch."""

from typing import Literal

from pydantic import Field, PositiveInt, model_validator

from litter_perception.settings import Settings


class Design(Settings):
    """The defaults are the shipped model's."""

    architecture: Literal["unet", "linknet", "pspnet", "deeplabv3"] = "unet"
    encoder: str = Field("resnet18", pattern=r"^[\w.]+$", description="A model of timm.")
    encoder_depth: int = Field(4, ge=3, le=5, description="Of a U-Net or LinkNet.")
    decoder_channels: tuple[PositiveInt, ...] = Field(
        (64, 32),
        min_length=1,
        description="Of a U-Net. Each block fewer than `encoder_depth` halves the output.",
    )
    input_scale: float = Field(
        0.7, ge=0.2, le=1, multiple_of=0.1, description="Shrinks tiles, for speed."
    )

    @model_validator(mode="after")
    def _check_decoder(self) -> "Design":
        if len(self.decoder_channels) > self.encoder_depth:
            raise ValueError("decoder_channels has more entries than encoder_depth")
        return self
