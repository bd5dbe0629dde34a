"""How each enhancer is trained. The defaults made the shipped weights."""

from enum import Enum

from pydantic import Field

from litter_lab.training.recipe import Recipe


class Architecture(str, Enum):
    REALTIME = "realtime"
    PUIE = "puie"


class EnhancerRecipe(Recipe):
    architecture: Architecture
    width: int = Field(ge=4, le=256, description="Channels a layer.")
    steps: int = Field(ge=1)
    side_px: int = Field(ge=16)
    modelled_share: float = Field(ge=0, le=1, description="Clean pictures under modelled water.")
    clean_share: float = Field(0.15, ge=0, le=1)
    varied_share: float = Field(0.6, ge=0, le=1, description="Real pairs in another water.")
    beta2: float = Field(0.98, gt=0, lt=1)
    max_gradient_norm: float = Field(1, gt=0)


RECIPES = {
    Architecture.REALTIME: EnhancerRecipe(
        architecture=Architecture.REALTIME,
        width=24,
        steps=2000,
        learning_rate=3e-3,
        side_px=32,
        batch=32,
        modelled_share=0.15,
    ),
    Architecture.PUIE: EnhancerRecipe(
        architecture=Architecture.PUIE,
        width=64,
        steps=1622,
        learning_rate=1e-3,
        side_px=128,
        batch=24,
        modelled_share=0.35,
    ),
}


def tuning_recipe(architecture: Architecture, width: int) -> EnhancerRecipe:
    """For going on from a trained model: mostly real pairs, and short enough for a CPU."""
    recipe = RECIPES[architecture].changed(width=width, learning_rate=1e-3, modelled_share=0.15)
    return recipe.changed(steps=400, batch=14, side_px=min(recipe.side_px, 64))
