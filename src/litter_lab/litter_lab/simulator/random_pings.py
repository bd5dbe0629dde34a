"""Labelled pings of random scenes from random viewpoints, for training and testing sonar models."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from litter_lab.simulator.poses import pose
from litter_lab.simulator.scene import Scene
from litter_lab.simulator.seabed import Seabed
from litter_lab.simulator.sonar import LabelledPing, Sonar
from litter_perception.arrays import Floats

MIXED = (
    *("bottle", "can", "carton", "tire", "rope", "chain", "bag", "rock", "fish", "wall"),
    *("bottle", "can", "rock", "rock", "rock", "rock", "fish"),
)
"""The small and the natural kinds are drawn more often."""
_PINGS_PER_SCENE = 5


def random_pings(
    seed: int, kinds: Sequence[str] = MIXED, sonar: Sonar | None = None
) -> Iterator[LabelledPing]:
    """Yields pings without end. No `kinds` gives bare seabed.

    Gain and noise vary from ping to ping, and so does the range window unless `sonar` is given.
    """
    rng = np.random.default_rng([seed, *b"pings"])
    while True:
        scene = random_scene(rng, kinds)
        for _ in range(_PINGS_PER_SCENE):
            distance_m = rng.uniform(1.6, 3.6)
            window = sonar or Sonar(max_range_m=min(distance_m * rng.uniform(1.35, 2.3), 6))
            tuned = replace(window, gain_db=rng.uniform(-5, 4), noise_db=rng.uniform(-19, -11))
            viewpoint = random_viewpoint(rng, distance_m, np.radians(rng.uniform(14, 30)))
            yield tuned.ping(scene, viewpoint, rng, time_s=rng.uniform(0, 60))


def random_scene(rng: Generator, kinds: Sequence[str], most: int = 11) -> Scene:
    """Up to `most` objects around the origin, drawn from `kinds`."""
    scene = Scene(Seabed(rng))
    drawn = rng.choice(kinds, rng.integers(most // 2, most + 1)).tolist() if kinds else []
    if "wall" in drawn:
        scene.drop(rng, "wall", np.array([[rng.uniform(0.6, 1.2), 0]]), yaw_rad=-np.pi / 2)
    for kind in drawn:
        places_m = rng.uniform(-0.9, 0.9, (20, 2))
        if kind == "fish":
            scene.release_fish(rng, places_m[0] / 2)
        elif kind != "wall":
            scene.drop(rng, kind, places_m)
    return scene


def random_viewpoint(rng: Generator, distance_m: float, depression_rad: float) -> Floats:
    """Looks at about the origin, from the side that a wall faces."""
    looking = pose((*rng.normal(0, 0.2, 2), 0), 0, depression_rad, rng.uniform(-1.2, 1.2))
    return looking @ pose((-distance_m, 0, 0), roll=rng.normal(0, 0.03))
