"""The method's settings, which follow its name: `--model paper:min_area=0.1,overlap=0.6`."""

from pydantic import Field, model_validator

from litter_perception.errors import SettingsError
from litter_perception.settings import Settings


class PaperSettings(Settings):
    clip: str = Field(
        "",
        description="An open_clip ViT, as `ViT-B-16/openai`, `hf-hub:…` or `local-dir:…`; "
        "empty for SigLIP 2.",
    )
    sam: str = Field("", description="A SAM `.pth` checkpoint; empty for `facebook/sam-vit-base`.")
    min_area: float = Field(0.05, ge=0, le=1, description="The smallest mask's share of the frame.")
    max_area: float = Field(0.5, ge=0, le=1, description="The largest mask's share of the frame.")
    overlap: float = Field(0.8, ge=0, le=1, description="Masks that overlap by more are merged.")

    @model_validator(mode="after")
    def _check_areas(self) -> "PaperSettings":
        if self.min_area > self.max_area:
            raise ValueError("'min_area' is above 'max_area'")
        return self

    @classmethod
    def of_model(cls, model: str) -> "PaperSettings | None":
        """None if `model` names another model."""
        name, _, changes = model.partition(":")
        if name != "paper":
            return None
        pairs = [one.partition("=") for one in changes.split(",") if one.strip()]
        if not all(equals for _, equals, _ in pairs):
            raise SettingsError(f"the model is '{model}'; expected paper:NAME=VALUE,NAME=VALUE")
        return cls.parse({name.strip(): value.strip() for name, _, value in pairs}, "paper")
