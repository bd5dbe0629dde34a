"""The vehicle, the two ways in which it is flown, and the scene that is laid along each."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from litter_lab.simulator import terrain
from litter_lab.simulator.layout import Layout
from litter_lab.simulator.motions import Sway
from litter_lab.simulator.poses import pose
from litter_lab.simulator.routes import Route
from litter_lab.simulator.scene import Scene
from litter_lab.simulator.seabed import Seabed
from litter_lab.simulator.worlds import World
from litter_perception.arrays import Floats

BASE_TFORM_CAMERA = pose((0.30, 0.04, -0.10), pitch=np.radians(31))
BASE_TFORM_SONAR = pose((0.24, -0.10, -0.04), pitch=np.radians(20), yaw=np.radians(2))

APPROACH_RANGES_M = (3.0, 0.2)


@dataclass(frozen=True)
class Course:
    scene: Scene
    world_tform_base: Callable[[float], Floats]
    """The vehicle's true pose at a time in seconds."""


def survey(rng: Generator, duration_s: float, world: World, litter: bool) -> Course:
    """A pass over one of the named worlds."""
    shape: terrain.Terrain | None = None
    if world.terrain == "ridge":
        shape = terrain.ridge(rng, world.speed_m_s * duration_s)
    elif world.terrain == "hummocks":
        shape = terrain.hummocks(rng)
    surge = None
    if world.surge_m:
        direction = pose(yaw=rng.uniform(0, 2 * np.pi))[:3, 0]
        surge = Sway(world.surge_m * direction, period_s=rng.uniform(6, 10))
    scene = Scene(Seabed(rng, terrain=shape, mottle=world.mottle))
    route = Route(rng, world, duration_s, shape, surge)
    Layout(scene, world, route, surge, rng).lay(litter)
    return Course(scene, route.world_tform_base)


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
