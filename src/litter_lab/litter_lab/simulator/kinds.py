"""What there is in the simulated sea, and how each kind answers light and sound."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from numpy.random import Generator

from litter_lab.simulator import shapes, textures
from litter_lab.simulator.meshes import Mesh
from litter_lab.simulator.worlds import WORLDS
from litter_perception.arrays import Pixels


@dataclass(frozen=True)
class Kind:
    shape: Callable[[Generator], Mesh]
    texture: Callable[[Generator], Pixels]
    gloss: float
    """The strength of the sun's reflection."""
    scatter: float
    """The diffuse echo, relative to sand's."""
    glint: float
    """The mirror echo of a face that is square to the beam, on the same scale."""
    mottle_db: float = 0
    """How much the echo varies over the surface."""
    ringing: float = 0
    """The share of the echo that a hollow shell returns late."""
    transmission: float = 0
    """The share of the sound that passes through and back, and so lightens the shadow."""
    buried: float = 0.04
    """The share of its height that lies in the sand."""
    limp: bool = False
    """Whether it takes the shape of the ground, and gives way to a gripper."""


KINDS = {
    "bottle": Kind(
        shapes.bottle,
        textures.bottle,
        gloss=0.7,
        scatter=7,
        glint=160,
        ringing=0.12,
        transmission=0.2,
    ),
    "can": Kind(
        shapes.can, textures.can, gloss=0.6, scatter=10, glint=300, ringing=0.25, transmission=0.05
    ),
    "carton": Kind(
        shapes.carton,
        textures.carton,
        gloss=0.1,
        scatter=9,
        glint=100,
        ringing=0.15,
        transmission=0.15,
    ),
    "tire": Kind(shapes.tire, textures.tire, gloss=0.035, scatter=5, glint=40),
    "rope": Kind(
        shapes.rope, textures.rope, gloss=0, scatter=9, glint=4, transmission=0.1, limp=True
    ),
    "chain": Kind(shapes.chain, textures.chain, gloss=0.12, scatter=14, glint=400, limp=True),
    "bag": Kind(
        shapes.bag, textures.bag, gloss=0.3, scatter=2.5, glint=60, transmission=0.55, limp=True
    ),
    "rock": Kind(
        shapes.rock, textures.rock, gloss=0, scatter=2.6, glint=0, mottle_db=3.5, buried=0.25
    ),
    "fish": Kind(
        shapes.fish,
        textures.fish,
        gloss=0.15,
        scatter=2.5,
        glint=4,
        mottle_db=1.5,
        transmission=0.25,
    ),
    "wall": Kind(shapes.wall, textures.rock, gloss=0, scatter=3, glint=10, mottle_db=1.5),
}
KINDS |= {
    "standing bottle": replace(KINDS["bottle"], shape=shapes.standing_bottle),
    "bucket": replace(KINDS["bottle"], shape=shapes.bucket, texture=textures.bucket, gloss=0.2),
    "sheet": replace(KINDS["bag"], shape=shapes.sheet),
    "stone": replace(KINDS["rock"], shape=shapes.stone),
    "quay": replace(KINDS["wall"], shape=shapes.quay_block),
}
DIVE_LITTER = WORLDS["level"].litter
NOT_LITTER = frozenset({"rock", "stone", "fish", "wall", "quay"})
