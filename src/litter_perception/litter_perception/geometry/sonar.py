"""Where a sonar image's pixels lie: range and bearing, and directions in the sonar's TF frame.

Bearing is zero straight ahead and positive to port; elevation is zero in the fan's plane and
positive up. Both are of an upright sonar, as on its operator's display.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from litter_perception.arrays import Array, Floats, Mask, Pixels
from litter_perception.errors import InputError

MIN_DEPTH_M, MAX_RANGE_M = 0.01, 10_000
MIN_FAN_DEG = 0.4

Axes = Literal["x_forward", "z_forward", "optical", "x_forward_z_down"]
FORWARD_PORT_UP: dict[Axes, tuple[tuple[int, int, int], ...]] = {
    "x_forward": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),  # REP 103
    "z_forward": ((0, 0, 1), (0, -1, 0), (1, 0, 0)),  # marine_acoustic_msgs
    "optical": ((0, 0, 1), (-1, 0, 0), (0, -1, 0)),  # Stonefish
    "x_forward_z_down": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),  # acoustic_msgs/SonarImage
}
"""Those three directions in the sonar's TF frame."""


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

    def pixel(self, range_m: Floats, bearing_rad: Floats) -> tuple[Floats, Floats]:
        """Rows and columns, with their fractions, of places within the ping."""
        samples = _position_on(self.ranges_m, range_m)
        beams = _position_on(self.bearings_rad, bearing_rad)
        return (beams, samples) if self.beam_major else (samples, beams)

    def scaled(self, factor: float) -> "PolarGrid":
        return replace(self, ranges_m=self.ranges_m * factor)


def _position_on(axis: Floats, values: Floats) -> Floats:
    order = np.argsort(axis)
    return np.interp(values, axis[order], order)


@dataclass(frozen=True)
class FanGrid:
    """A top view. Unless it says otherwise, the sonar looks up it, with port on the left."""

    apex_x_px: float
    apex_y_px: float
    metres_per_px: float
    apex_at_top: bool = False
    mirrored: bool = False

    def locate(self, rows: Array, columns: Array) -> tuple[Floats, Floats]:
        """Range and bearing of pixels."""
        down, right = self._signs
        ahead_px, port_px = down * (rows - self.apex_y_px), right * (columns - self.apex_x_px)
        return np.hypot(ahead_px, port_px) * self.metres_per_px, np.arctan2(port_px, ahead_px)

    def pixel(self, range_m: Floats, bearing_rad: Floats) -> tuple[Floats, Floats]:
        """Rows and columns, with their fractions, of places."""
        down, right = self._signs
        range_px = range_m / self.metres_per_px
        return (
            self.apex_y_px + down * range_px * np.cos(bearing_rad),
            self.apex_x_px + right * range_px * np.sin(bearing_rad),
        )

    @property
    def _signs(self) -> tuple[int, int]:
        """Whether rows count ahead, and columns to port."""
        return 1 if self.apex_at_top else -1, 1 if self.mirrored else -1

    def scaled(self, factor: float) -> "FanGrid":
        return replace(self, metres_per_px=self.metres_per_px * factor)


@dataclass(frozen=True, eq=False)
class SonarGeometry:
    """The volume that a ping covers, and where its pixels lie in it."""

    grid: PolarGrid | FanGrid
    axes: Axes
    aperture_rad: float
    range_limits_m: tuple[float, float]
    bearing_limits_rad: tuple[float, float]

    @classmethod
    def polar(cls, grid: PolarGrid, axes: Axes, aperture_rad: float) -> "SonarGeometry":
        """Checks the axes of a grid, which come straight from a driver or a file."""
        for name, axis in (("ranges", grid.ranges_m), ("beam bearings", grid.bearings_rad)):
            if len(axis) < 2 or not np.isfinite(axis).all():
                raise InputError(f"the ping's {name} must be two or more finite numbers")
            steps = np.diff(axis)
            if not ((steps > 0).all() or (steps < 0).all()):
                raise InputError(f"the ping's {name} neither rise nor fall throughout")
        near_m, far_m = float(grid.ranges_m.min()), float(grid.ranges_m.max())
        if near_m < 0 or not near_m + MIN_DEPTH_M <= far_m <= MAX_RANGE_M:
            raise InputError(
                f"the ping's ranges span {near_m:g} to {far_m:g} m; "
                f"expected at least {MIN_DEPTH_M} m, between 0 and {MAX_RANGE_M} m"
            )
        bearings_rad = float(grid.bearings_rad.min()), float(grid.bearings_rad.max())
        if (fan_deg := np.degrees(np.ptp(bearings_rad))) < MIN_FAN_DEG:
            raise InputError(f"the ping's fan is {fan_deg:.1f}° wide; expected an imaging sonar's")
        return cls(grid, axes, aperture_rad, (near_m, far_m), bearings_rad)

    def scaled(self, factor: float) -> "SonarGeometry":
        """The same ping with all ranges multiplied, as by another speed of sound."""
        near_m, far_m = self.range_limits_m
        return replace(
            self, grid=self.grid.scaled(factor), range_limits_m=(near_m * factor, far_m * factor)
        )

    def covers(self, range_m: Floats, bearing_rad: Floats) -> Mask:
        (near_m, far_m), (first_rad, last_rad) = self.range_limits_m, self.bearing_limits_rad
        in_range = (near_m <= range_m) & (range_m <= far_m)
        return in_range & (first_rad <= bearing_rad) & (bearing_rad <= last_rad)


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
    return np.array(FORWARD_PORT_UP[axes], float).T
