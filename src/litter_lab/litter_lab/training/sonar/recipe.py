"""Everything that decides how a sonar model is trained, and the presets."""

from pathlib import Path

from pydantic import Field

from litter_lab.training.recipe import Recipe
from litter_perception.errors import SettingsError
from litter_perception.settings import Settings, read_yaml
from litter_perception.sonar.design import Design


class Augmentation(Settings):
    crop_px: int = Field(320, ge=160, le=480, multiple_of=4)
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


class SonarRecipe(Recipe):
    design: Design = Design()
    pretrained: bool = Field(True, description="Whether the encoder starts from ImageNet.")
    steps: int = Field(10_000, ge=1)
    batch: int = Field(32, ge=2)
    learning_rate: float = Field(2e-3, gt=0)
    jaccard: float = Field(1, ge=0, description="Its weight beside cross-entropy.")
    false_finds: float = Field(0.1, ge=0, description="That of a crop's worst background.")
    seek_mistakes: bool = Field(False, description="Aims crops at the first false finds.")
    keep_statistics: bool = Field(False, description="Freezes those of batch normalisation.")
    augmentation: Augmentation | None = Augmentation()
    calm_share: float = Field(0.25, ge=0, le=1, description="The last steps, with milder changes.")
    simulated_pings: int = Field(4000, ge=0)
    simulated_share: float = Field(0.15, ge=0, le=0.6, description="Of each batch.")
    bottom_pings: int = Field(2000, ge=0, description="Synthetic bottoms, to lay objects on.")
    bottom_share: float = Field(0.25, ge=0, le=0.6)
    clean_share: float = Field(0.25, ge=0, le=0.6, description="Likewise, for real bottoms.")


FULL_SIZE = Design(
    encoder="resnet34", encoder_depth=5, decoder_channels=(256, 128, 64, 32, 16), input_scale=1
)

PRESETS: dict[str, SonarRecipe] = {
    "default": SonarRecipe(),
    "fine-tune": SonarRecipe(
        steps=400,
        batch=4,
        learning_rate=1e-4,
        seek_mistakes=True,
        keep_statistics=True,
        augmentation=Augmentation(
            zoom=1.4, stretch=1.1, turn_deg=15, warp_px=2, paste=0.2, tone=0.7
        ),
        calm_share=0,
        simulated_pings=100,
        bottom_pings=60,
        bottom_share=0.15,
        rounds=4,
    ),
    # With no real objects to keep it honest, a longer or faster run would unlearn them.
    "site": SonarRecipe(
        steps=60,
        batch=8,
        learning_rate=1e-5,
        false_finds=0.05,
        seek_mistakes=True,
        keep_statistics=True,
        augmentation=Augmentation(crop_px=228, zoom=1.3, turn_deg=15, paste=0.2, tone=0.5),
        calm_share=0,
        simulated_pings=100,
        simulated_share=0.25,
        bottom_pings=60,
        bottom_share=0.15,
        clean_share=0.6,
        rounds=2,
    ),
    # Singh and Valdenegro-Toro (2021), section 3.3. A round is an epoch of their 1,000 frames.
    "paper": SonarRecipe(
        design=FULL_SIZE,
        pretrained=False,
        steps=30 * 63,
        batch=16,
        learning_rate=1e-3,
        warm_up_share=0,
        anneal=False,
        weight_decay=0,
        jaccard=0,
        false_finds=0,
        augmentation=None,
        simulated_pings=0,
        bottom_pings=0,
        rounds=30,
        patience=3,
    ),
}


def choose_recipe(
    preset: str, file: Path | None = None, *, design: dict[str, str], **changes: object
) -> SonarRecipe:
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
