"""Fits a sensor's correction: a small rotation and a time offset."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.transform import Rotation

from litter_perception.arrays import Floats

ROLL, PITCH, YAW, OFFSET = range(4)
"""The places in a correction: radians, and the seconds to add to the sensor's stamps."""
USUAL_ERROR = np.array([*np.radians([3, 3, 3]), 0.2])
MAX_USUAL_ERRORS = 4
STEP = 0.02
"""Of a usual error. Slopes over less would follow the speckle."""


def rotation_of(correction: Floats) -> Rotation:
    return Rotation.from_euler("xyz", correction[:OFFSET])


def fit(cost: Callable[[Floats], float], start: Floats, free: list[int]) -> Floats:
    """The correction of least cost that differs from `start` only in its `free` places."""
    start_cost = cost(start)

    def correction_of(scaled: Floats) -> Floats:
        correction = start.copy()
        correction[free] = scaled * USUAL_ERROR[free]
        return correction

    def relative(scaled: Floats) -> float:
        return cost(correction_of(scaled)) / start_cost

    def slope(scaled: Floats) -> Floats:
        steps = STEP * np.eye(len(free))
        return np.array([relative(scaled + h) - relative(scaled - h) for h in steps]) / (2 * STEP)

    best = minimize(
        relative,
        start[free] / USUAL_ERROR[free],
        jac=slope,
        bounds=[(-MAX_USUAL_ERRORS, MAX_USUAL_ERRORS)] * len(free),
        options={"ftol": 1e-6, "maxiter": 20, "maxls": 8},
    )
    return correction_of(best.x)
