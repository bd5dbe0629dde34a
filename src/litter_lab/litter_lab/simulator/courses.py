"""The vehicle, the two ways in which it is flown, and the scene that is laid along each."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from litter_lab.simulator.kinds import DIVE_LITTER
from litter_lab.simulator.poses import pose
from litter_lab.simulator.scene import Scene
from litter_lab.simulator.seabed import Seabed
from litter_perception.arrays import Floats

BASE_TFORM_CAMERA = pose((0.30, 0.04, -0.10), pitch=np.radians(31))
BASE_TFORM_SONAR = pose((0.24, -0.10, -0.04), pitch=np.radians(20), yaw=np.radians(2))

SURVEY_SPEED_M_S = 0.3
SURVEY_ALTITUDE_M = 0.92
LITTER_SPACING_M = 0.72
ROCK_SPACING_M = 0.75
FISH_SPACING_M = 3.2
APPROACH_RANGES_M = (3.0, 0.2)


@dataclass(frozen=True)
class Course:
    scene: Scene
    world_tform_base: Callable[[float], Floats]
    """The vehicle's true pose at a time in seconds."""


def survey(rng: Generator, duration_s: float, litter: bool) -> Course:
    """A gently weaving line at steady height, over a strip of litter as wide as the sonar's fan."""
    scene = Scene(Seabed(rng))
    weave_rad_m, weave_m = 2 * np.pi / rng.uniform(13, 19), rng.uniform(0.25, 0.4)
    weave_phase, *phases = rng.uniform(0, 2 * np.pi, 5)

    def track_y(x: Floats | float) -> Floats:
        return weave_m * np.sin(weave_rad_m * x + weave_phase)

    def world_tform_base(time_s: float) -> Floats:
        x = SURVEY_SPEED_M_S * time_s
        heave, roll, pitch, yaw = np.sin(np.array([0.7, 1.3, 0.9, 0.55]) * time_s + phases)
        # The pilot points the sensors at the track ahead.
        heading = np.arctan2(track_y(x + 2.8) - track_y(x), 2.8)
        position = x, float(track_y(x)), SURVEY_ALTITUDE_M + 0.03 * heave
        return pose(position, 0.025 * roll, 0.015 * pitch, heading + 0.03 * yaw)

    def stations(spacing_m: float, half_width_m: float) -> list[Floats]:
        """Places to choose from, at even steps from the first look ahead to the last."""
        first_m = 2.3
        last_m = max(SURVEY_SPEED_M_S * duration_s + 1.5, first_m)
        steps_m = np.linspace(first_m, last_m, int((last_m - first_m) / spacing_m) + 2)
        xs = steps_m[:, None] + rng.uniform(-0.25, 0.25, (len(steps_m), 30))
        return list(np.dstack([xs, track_y(xs) + rng.uniform(-1, 1, xs.shape) * half_width_m]))

    kinds: list[str] = []
    for places_m in stations(LITTER_SPACING_M, 0.55) if litter else []:
        # Dealt like cards, so that even a short dive meets every kind.
        kinds = kinds or rng.permutation(DIVE_LITTER).tolist()
        scene.drop(rng, kinds.pop(), places_m)
    for places_m in stations(ROCK_SPACING_M, 1.1):
        scene.drop(rng, "rock", places_m)
    for places_m in stations(FISH_SPACING_M, 0.4):
        scene.release_fish(rng, places_m[0])
    return Course(scene, world_tform_base)


def approach(rng: Generator, duration_s: float, kind: str) -> Course:
    """A slowing descent on one object, which ends low in the picture and cut by its edge."""
    scene = Scene(Seabed(rng))
    target = scene.drop(rng, kind, np.zeros((1, 2)))
    for side in (-1, 1, -1, 1):
        scene.drop(rng, "rock", rng.uniform((-1, 0.7), (1.5, 1.2), (20, 2)) * (1, side))
    # Ranges are to the top of the object, so that the camera clears even a tire.
    aim = target.world_tform_home[:3, 3] + (0, 0, target.extent_m[2] / 2)
    far_m, near_m = APPROACH_RANGES_M
    swing_rad = rng.uniform(-0.25, 0.25)

    def world_tform_base(time_s: float) -> Floats:
        left = (1 - np.clip(time_s / duration_s, 0, 1)) ** 1.6
        range_m = near_m + (far_m - near_m) * left
        depression = np.radians(np.interp(range_m, (near_m, 0.6, 1.2, far_m), (47, 33, 23, 17)))
        heading = swing_rad * left
        camera = (pose(aim, 0, depression, heading) @ pose((-range_m, 0, 0)))[:3, 3]
        attitude = pose(camera, 0.015 * np.sin(1.3 * time_s), 0, heading)
        return attitude @ pose(-BASE_TFORM_CAMERA[:3, 3])

    return Course(scene, world_tform_base)
