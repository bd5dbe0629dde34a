"""From observations to both sensors' corrections."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from litter_lab.calibration.fitting import OFFSET, PITCH, ROLL, YAW, fit
from litter_lab.calibration.landmarks import Landmarks
from litter_lab.calibration.observations import Observations
from litter_lab.calibration.patches import Patches
from litter_perception.arrays import Array, Floats
from litter_perception.errors import InputError

FOLDS = 3
MIN_OBJECTS = 2 * FOLDS
MIN_PAIRS = 10
DETAILS_M = (0.08, 0.05, 0.025, 0.025)
PITCH_STEPS_RAD = np.radians(np.linspace(-4, 4, 81))
MAX_SIGMA = np.array([*np.radians([1, 1, 1]), 0.05])


@dataclass(frozen=True, eq=False)
class Estimate:
    values: Floats
    """A correction, in the order of `fitting`."""
    sigmas: Floats

    @property
    def correction(self) -> Floats:
        """Leaves alone what the dive does not determine."""
        return np.where(self.sigmas <= MAX_SIGMA, self.values, 0)


@dataclass(frozen=True, eq=False)
class Calibration:
    camera: Estimate
    """About the vehicle's axes."""
    sonar: Estimate
    """About the sonar's forward, port and up axes."""
    objects: int
    ray_misses_rad: tuple[float, float]
    """The median angle by which the camera's rays miss their objects, before and after."""
    echo_correlations: tuple[float, float]
    """How alike an object's echoes are from ping to ping, before and after."""


def calibrate(observed: Observations) -> Calibration:
    landmarks, nothing = Landmarks(observed), np.zeros(4)
    if landmarks.count < MIN_OBJECTS:
        raise InputError(
            f"the camera followed {landmarks.count} objects while the vehicle moved, but "
            f"calibration needs {MIN_OBJECTS}; fly past more litter, turning left and right"
        )

    def fit_camera(chosen: Array, start: Floats) -> Floats:
        cost = partial(landmarks.disagreement, chosen=chosen)
        return fit(cost, start, [ROLL, PITCH, YAW, OFFSET])

    camera = _estimate(fit_camera, landmarks.count, nothing)
    points_m = landmarks.positions_m(camera.correction)

    def patches_of(chosen: Array, correction: Floats, detail_m: float = DETAILS_M[-1]) -> Patches:
        patches = Patches(observed, points_m[chosen], correction, detail_m)
        if patches.pairs < MIN_PAIRS:
            raise InputError(
                "too few of the camera's objects stay in the sonar's fan; fly so that litter "
                "passes through both views, and check the mountings with `litter doctor`"
            )
        return patches

    def fit_sonar(chosen: Array, start: Floats, detail_m: float = DETAILS_M[-1]) -> Floats:
        patches = patches_of(chosen, start, detail_m)
        # Roll and time move echoes so little that they can only be had from fine detail.
        free = [ROLL, YAW, OFFSET] if detail_m == DETAILS_M[-1] else [YAW]
        turned = fit(patches.smear, start, free)
        pitches = turned + np.outer(PITCH_STEPS_RAD, np.eye(4)[PITCH])
        return min(pitches, key=patches_of(chosen, turned, detail_m).lopsidedness)

    everything = np.arange(landmarks.count)
    rough: Floats = nothing
    for detail_m in DETAILS_M[:-1]:
        rough = fit_sonar(everything, rough, detail_m)
    sonar = _estimate(fit_sonar, landmarks.count, rough)

    def miss_rad(correction: Floats) -> float:
        return float(np.median(landmarks.misses_rad(correction)))

    def correlation(correction: Floats) -> float:
        return 1 - patches_of(everything, correction).smear(correction)

    return Calibration(
        camera,
        sonar,
        landmarks.count,
        (miss_rad(nothing), miss_rad(camera.correction)),
        (correlation(nothing), correlation(sonar.correction)),
    )


def _estimate(solve: Callable[[Array, Floats], Floats], objects: int, start: Floats) -> Estimate:
    """One object's errors are all alike, so sigmas come from solving apart for sets of objects."""
    values = solve(np.arange(objects), start)
    folds = [solve(np.arange(first, objects, FOLDS), values) for first in range(FOLDS)]
    return Estimate(values, np.std(folds, axis=0, ddof=1) / np.sqrt(FOLDS))
