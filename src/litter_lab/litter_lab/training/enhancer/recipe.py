"""How each enhancer is trained. The defaults made the shipped weights."""

from dataclasses import dataclass, replace
from enum import Enum


class Architecture(str, Enum):
    REALTIME = "realtime"
    PUIE = "puie"


class Water(str, Enum):
    """The kinds of water that can be left out of training."""

    GREEN = "green"
    TEAL = "teal"
    BLUE = "blue"


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture
    width: int
    steps: int
    learning_rate: float
    side_px: int
    batch: int
    modelled_share: float
    clean_share: float = 0.15
    varied_share: float = 0.6
    """Of the real pairs, the share whose water and camera are changed."""
    weight_decay: float = 0.05
    seed: int = 0


RECIPES = {
    Architecture.REALTIME: Recipe(
        Architecture.REALTIME,
        width=24,
        steps=2000,
        learning_rate=3e-3,
        side_px=32,
        batch=32,
        modelled_share=0.15,
    ),
    Architecture.PUIE: Recipe(
        Architecture.PUIE,
        width=64,
        steps=1622,
        learning_rate=1e-3,
        side_px=128,
        batch=24,
        modelled_share=0.35,
    ),
}


def tuning_recipe(architecture: Architecture, width: int) -> Recipe:
    """For going on from a trained model: mostly real pairs, and short enough for a CPU."""
    recipe = replace(RECIPES[architecture], width=width, learning_rate=1e-3, modelled_share=0.15)
    return replace(recipe, steps=400, batch=14, side_px=min(recipe.side_px, 64))
