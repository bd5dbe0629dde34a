"""How the vehicle is flown over a world."""

import numpy as np
from numpy.random import Generator

from litter_lab.simulator.motions import Sway
from litter_lab.simulator.poses import pose
from litter_lab.simulator.terrain import Terrain
from litter_lab.simulator.worlds import World
from litter_perception.arrays import Floats

_LOOK_AHEAD_M = 2.8
_FOLLOWED_M = np.linspace(-0.75, 0.75, 7)
"""The vehicle holds its altitude over the mean of the bottom along this stretch."""
_BRAKING_S, _TURN_S = 3.0, 10.0
_QUAY_HEADING_RAD = np.radians(70)
_SURGE_TILT_RAD_M = 0.5


class Route:
    """A gently weaving line along x. The vehicle stays level, whatever the bottom does."""

    def __init__(
        self,
        rng: Generator,
        world: World,
        duration_s: float,
        terrain: Terrain | None,
        surge: Sway | None,
    ) -> None:
        self._world, self._duration_s = world, duration_s
        self._terrain, self._surge = terrain, surge
        self._weave_rad_m, self._weave_m = 2 * np.pi / rng.uniform(13, 19), rng.uniform(0.25, 0.4)
        self._weave_phase, *self._phases = rng.uniform(0, 2 * np.pi, 5)
        self.length_m = max(self._x_m(duration_s / 2), self._x_m(duration_s))

    def y_m(self, x_m: Floats | float) -> Floats:
        return self._weave_m * np.sin(self._weave_rad_m * x_m + self._weave_phase)

    def world_tform_base(self, time_s: float) -> Floats:
        x = self._x_m(time_s)
        heave, roll, pitch, yaw = np.sin(np.array([0.7, 1.3, 0.9, 0.55]) * time_s + self._phases)
        position_m = np.array([x, self.y_m(x), self._world.altitude_m + 0.03 * heave])
        tilt_rad = np.array([0.025 * roll, 0.015 * pitch])
        if self._terrain:
            position_m[2] += self._terrain.height_m(x + _FOLLOWED_M, position_m[1]).mean()
        if self._surge:
            offset_m = self._surge.offset_m(time_s)
            position_m += offset_m
            tilt_rad += _SURGE_TILT_RAD_M * offset_m[1::-1]
        heading_rad = self._heading_rad(x, time_s) + 0.03 * yaw
        return pose(position_m, tilt_rad[0], tilt_rad[1], heading_rad)

    def _x_m(self, time_s: float) -> float:
        if self._world.route != "out and back":
            return self._world.speed_m_s * time_s
        halfway_s = self._duration_s / 2
        out_s = np.hypot(halfway_s, _BRAKING_S) - np.hypot(time_s - halfway_s, _BRAKING_S)
        return self._world.speed_m_s * float(out_s)

    def _heading_rad(self, x_m: float, time_s: float) -> float:
        if self._world.route == "along a quay":
            return float(_QUAY_HEADING_RAD)
        turned = 0.0
        if self._world.route == "out and back":
            turn_s = min(_TURN_S, self._duration_s / 3)
            progress = np.clip((time_s - self._duration_s / 2) / turn_s, -0.5, 0.5)
            turned = 0.5 + 0.5 * np.sin(np.pi * progress)
        # The pilot points the sensors at the track ahead.
        ahead_m = x_m + _LOOK_AHEAD_M * (1 - 2 * turned)
        aim_rad = np.arctan2(self.y_m(ahead_m) - self.y_m(x_m), _LOOK_AHEAD_M)
        return float(np.pi * turned + aim_rad * (1 - 2 * turned))
