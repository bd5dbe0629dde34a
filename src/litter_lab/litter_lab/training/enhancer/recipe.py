"""How each enhancer is trained. The defaults made the shipped weights."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    architecture: str
    width: int
    steps: int
    learning_rate: float
    side_px: int
    batch: int = 32
    modelled_share: float = 0.35
    clean_share: float = 0.15
    varied_share: float = 0.6
    """Of the real pairs, the share whose water and camera are changed."""
    weight_decay: float = 0.05
    seed: int = 0


RECIPES = {
    "realtime": Recipe("realtime", width=24, steps=6000, learning_rate=3e-3, side_px=48),
    "puie": Recipe("puie", width=32, steps=4000, learning_rate=1e-3, side_px=128, batch=24),
}
