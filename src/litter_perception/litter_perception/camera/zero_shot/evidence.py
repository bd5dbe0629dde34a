"""Joins what is measured of an outline into log odds. Every weight of that is here.

They are those of a logistic regression, rounded; docs/camera.md names its frames.
"""

from typing import NamedTuple

import numpy as np

from litter_perception.arrays import Floats


class Cues(NamedTuple):
    """What speaks for a mask being one whole thing that lies loose, whatever it is."""

    quality: Floats | float
    """SAM's own estimate of its overlap with an object."""
    log_area: Floats | float
    """Of its share of the frame, with holes filled, or a tire would lose to the disc over it."""
    on_edge: Floats | float
    """Its length along the frame's edge, in units of its size."""
    coherence: Floats | float
    """How alike its patches are. Low for a mask over several things."""
    prominence: Floats | float
    """How much more it is suspected than its surroundings."""
    likeness: Floats | float
    """To patches elsewhere that do not read as litter. High for a stone among stones."""
    clutter: Floats | float
    """The colour contrast of its surroundings. High on a reef, or among the vehicle's parts."""


WEIGHTS = Cues(
    quality=2.0,
    log_area=0.65,
    on_edge=-1.15,
    coherence=10.8,
    prominence=0.6,
    likeness=-4.0,
    clutter=-0.75,
)
OFFSET = -5.45
"""Puts the chosen working point at a score of one half."""
VEHICLE_WEIGHT = -4.3
"""Of the share of a mask that reads as the vehicle, in the whole frame."""
NAME_WEIGHT = 0.65
"""Of the log odds that SigLIP gives a close-up."""
SUREST_NAME = 4.0
"""Beyond these log odds, a close-up more likely shows litter beside the mask than in it."""
LIFE_WEIGHT = 0.2
"""Counts once more against what reads more as a living thing than as litter."""
GLANCE_WEIGHT = 0.2
NOT_LITTER_OBJECTNESS_WEIGHT = 0.3
NOT_LITTER_OFFSET = -1.0


def objectness(cues: Cues) -> Floats:
    return OFFSET + np.array(WEIGHTS) @ np.array(cues)


def promise(objectness: Floats, vehicle: Floats, glance_odds: Floats) -> Floats:
    """Of being litter, before any close-up."""
    return objectness + VEHICLE_WEIGHT * vehicle + GLANCE_WEIGHT * glance_odds.clip(-8, SUREST_NAME)


def of_litter(objectness: float, vehicle: float, odds: float, odds_against_life: float) -> float:
    name = NAME_WEIGHT * min(odds, SUREST_NAME) + LIFE_WEIGHT * min(odds_against_life, 0)
    return objectness + VEHICLE_WEIGHT * vehicle + name


def of_not_litter(objectness: float, odds: float) -> float:
    """An arm or a shoal need not lie loose, so here the name counts for most."""
    return NOT_LITTER_OBJECTNESS_WEIGHT * objectness + NAME_WEIGHT * odds + NOT_LITTER_OFFSET


def probability(log_odds: Floats | float) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))
