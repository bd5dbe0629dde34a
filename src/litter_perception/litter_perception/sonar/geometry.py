"""Where a sonar image's pixels lie: range and bearing, and directions in the sonar's TF frame.

Bearing is zero straight ahead and elevation zero in the fan's plane. In a frame whose vertical
axis points up, a positive bearing is to port and a positive elevation is up.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from litter_perception.arrays import Array, Floats, Pixels

Axes = Literal["x_forward", "z_forward"]
"""`x_forward` has Z across the fan (REP 103); `z_forward` has X across it (Oculus)."""


@dataclass(frozen=True, eq=False)
class PolarGrid:
    """A row for each range and a column for each beam, in the input's order, even or not."""

    ranges_m: Floats
    bearings_rad: Floats
    beam_major: bool = False
    """Whether rows are beams and columns are ranges instead."""

    def locate(self, rows: Array, columns: Array) -> tuple[Floats, Floats]:
        """Range and bearing of whole pixels."""
        samples, beams = (columns, rows) if self.beam_major else (rows, columns)
        return self.ranges_m[samples], self.bearings_rad[beams]


@dataclass(frozen=True)
class FanGrid:
    """A top view with the sonar below the picture, looking up it, and positive bearings left."""

    apex_x_px: float
    apex_y_px: float
    metres_per_px: float

    def locate(self, rows: Array, columns: Array) -> tuple[Floats, Floats]:
        """Range and bearing of pixels."""
        ahead_px, left_px = self.apex_y_px - rows, self.apex_x_px - columns
        return np.hypot(ahead_px, left_px) * self.metres_per_px, np.arctan2(left_px, ahead_px)


@dataclass(frozen=True, eq=False)
class SonarView:
    """What fusion needs to know of a ping besides its instances."""

    grid: PolarGrid | FanGrid
    axes: Axes
    aperture_rad: float
    """The full vertical opening, within which an echo's elevation is unknown."""
    echoes: Pixels
    """A coarse copy of the ping, `[range][bearing]`, on even and ascending axes."""
    range_limits_m: tuple[float, float]
    """The ranges of the first and last row of `echoes`."""
    bearing_limits_rad: tuple[float, float]
    """The bearings of its first and last column."""


def frame_rot_sonar(axes: Axes) -> Floats:
    """Turns forward-port-up coordinates into those of the ping's TF frame."""
    if axes == "x_forward":
        return np.eye(3)
    return np.array([[0.0, 0.0, 1.0], [0.0, -1.0, 0.0], [1.0, 0.0, 0.0]])
