"""Where the vehicle believes that it is."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from litter_lab.simulator.poses import pose
from litter_perception.arrays import Floats

_FIX_ERROR_M = (0.015, 0.015, 0.005)
"""What a fix leaves (1σ)."""


class Odometry:
    """Starts at the vehicle, on any heading. From each fix on, it errs along one direction."""

    def __init__(
        self,
        rng: Generator,
        world_tform_base: Callable[[float], Floats],
        duration_s: float,
        drift: float,
        fix_period_s: float | None,
    ) -> None:
        self._times_s = np.linspace(0, duration_s, int(4 * duration_s))
        path = np.array([world_tform_base(time_s)[:3, 3] for time_s in self._times_s])
        steps_m = np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1)
        self._travelled_m = np.cumsum(steps_m)

        self._fixes_s = np.arange(0, duration_s, fix_period_s or duration_s)
        heading, *error_headings = rng.uniform(0, 2 * np.pi, 1 + len(self._fixes_s))
        self._start_tform_world = pose(yaw=heading) @ pose(-path[0])
        self._errors_per_m = [drift * pose(pitch=0.15, yaw=one)[:3, 0] for one in error_headings]
        self._fix_errors_m = rng.normal(0, _FIX_ERROR_M, (len(self._fixes_s), 3))
        self._fix_errors_m[0] = 0

    def odom_tform_world(self, time_s: float) -> Floats:
        fix = np.searchsorted(self._fixes_s[1:], time_s, side="right")
        then_m, now_m = np.interp((self._fixes_s[fix], time_s), self._times_s, self._travelled_m)
        error_m = self._fix_errors_m[fix] + (now_m - then_m) * self._errors_per_m[fix]
        return pose(error_m) @ self._start_tform_world
