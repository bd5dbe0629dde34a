"""Everything that decides how a sonar model is trained, and the presets."""

from pathlib import Path
from typing import Any

from pydantic import Field

from litter_perception.errors import SettingsError
from litter_perception.settings import Settings, read_yaml
from litter_perception.sonar.design import Design


class Augmentation(Settings):
    crop_px: int = Field(320, ge=160, le=480, multiple_of=160)
    zoom: float = Field(1.9, ge=1, description="The most by which a crop grows or shrinks.")
    stretch: float = Field(1.25, ge=1, description="The same, for range against bearing.")
    turn_deg: float = Field(25, ge=0, le=180)
    warp_px: float = Field(3, ge=0, description="The spread of a smooth random distortion.")
    paste: float = Field(0.5, ge=0, le=1, description="The chance of each of two pastings.")
    tone: float = Field(1, ge=0, le=2, description="Scales gain, contrast, blur and speckle.")
    balance: float = Field(0.7, ge=0, le=1, description="1 shows all classes equally often.")

    def calmed(self) -> "Augmentation":
        """A third as strong, for views that are close to real pings."""
        factors = {name: getattr(self, name) ** (1 / 3) for name in ("zoom", "stretch")}
        amounts = {
            name: getattr(self, name) / 3 for name in ("turn_deg", "warp_px", "paste", "tone")
        }
        return self.model_copy(update=factors | amounts)


class Recipe(Settings):
    design: Design = Design()
    pretrained: bool = Field(True, description="Whether the encoder starts from ImageNet.")
    steps: int = Field(10_000, ge=1)
    minutes: float | None = Field(None, gt=0, description="Hurries the schedule to end in time.")
    batch: int = Field(32, ge=2)
    learning_rate: float = Field(2e-3, gt=0)
    anneal: bool = Field(True, description="Warms up, then follows a cosine down to zero.")
    weight_decay: float = Field(0.05, ge=0)
    jaccard: float = Field(1, ge=0, description="Its weight beside cross-entropy.")
    keep_statistics: bool = Field(False, description="Freezes those of batch normalisation.")
    augmentation: Augmentation | None = Augmentation()
    calm_share: float = Field(0.25, ge=0, le=1, description="The last steps, with milder changes.")
    simulated_pings: int = Field(4000, ge=0)
    simulated_share: float = Field(0.25, ge=0, le=0.6, description="Of each batch.")
    clean_share: float = Field(0.25, ge=0, le=0.35, description="Likewise, for clean recordings.")
    rounds: int = Field(12, ge=1, description="Each ends with validation and a checkpoint.")
    patience: int | None = Field(None, ge=1, description="Rounds without a lower validation loss.")
    seed: int = Field(0, ge=0, lt=2**31)

    def changed(self, **changes: Any) -> "Recipe":
        """A checked copy. A mapping changes only the named fields of a nested group."""
        values = self.model_dump()
        for name, value in changes.items():
            nested = isinstance(value, dict) and isinstance(values.get(name), dict)
            values[name] = values[name] | value if nested else value
        return Recipe.parse(values, "the recipe")


FULL_SIZE = Design(
    encoder="resnet34", encoder_depth=5, decoder_channels=(256, 128, 64, 32, 16), input_scale=1
)

PRESETS: dict[str, Recipe] = {
    "default": Recipe(),
    "fine-tune": Recipe(
        steps=400,
        batch=4,
        learning_rate=1e-4,
        keep_statistics=True,
        augmentation=Augmentation(
            zoom=1.4, stretch=1.1, turn_deg=15, warp_px=2, paste=0.2, tone=0.7
        ),
        calm_share=0,
        simulated_pings=100,
        simulated_share=0.15,
        rounds=4,
    ),
    # Singh and Valdenegro-Toro (2021), section 3.3. A round is an epoch of their 1,000 frames.
    "paper": Recipe(
        design=FULL_SIZE,
        pretrained=False,
        steps=30 * 63,
        batch=16,
        learning_rate=1e-3,
        anneal=False,
        weight_decay=0,
        jaccard=0,
        augmentation=None,
        simulated_pings=0,
        rounds=30,
        patience=3,
    ),
}


def choose_recipe(
    preset: str, file: Path | None = None, *, design: dict[str, str], **changes: Any
) -> Recipe:
    """A preset, changed by a YAML file and then by options. A named design is at full size."""
    if preset not in PRESETS:
        raise SettingsError(f"the preset '{preset}' is not one of {', '.join(PRESETS)}")
    recipe = PRESETS[preset].changed(design=FULL_SIZE) if design else PRESETS[preset]
    if file:
        from_file = read_yaml(file)
        if not isinstance(from_file, dict):
            raise SettingsError(f"{file} must map settings to values, such as `batch: 16`")
        recipe = recipe.changed(**{str(name): value for name, value in from_file.items()})
    return recipe.changed(design=design, **changes)
