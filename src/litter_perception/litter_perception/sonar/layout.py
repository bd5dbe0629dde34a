"""The resampling maps that serve until the operator changes the range or the mode."""

import math

import cv2
import numpy as np

from litter_perception.arrays import Floats, Pixels
from litter_perception.sonar.geometry import FanGrid, SonarGeometry
from litter_perception.sonar.ping import Ping
from litter_perception.sonar.tiling import Tiling

COARSE_RANGES = 256
COARSE_BEARING_STEP_RAD = math.radians(0.25)
MAX_COARSE_BEARINGS = 256
SAME_LAYOUT_TOLERANCE = 2e-3
"""Ranges follow the measured speed of sound from ping to ping, by far less than a pixel."""


class Layout:
    def __init__(self, ping: Ping, max_tiles: int) -> None:
        self.tiling = Tiling.of(ping, max_tiles)
        self._coarse_px = _coarse_map(ping.geometry) if ping.geometry else None
        self._shape = ping.echoes.shape
        self._signature = _signature(ping.geometry)

    def fits(self, ping: Ping) -> bool:
        signature = _signature(ping.geometry)
        if ping.echoes.shape != self._shape or signature.shape != self._signature.shape:
            return False
        change = np.abs(signature - self._signature)
        return bool((change <= SAME_LAYOUT_TOLERANCE * np.abs(signature)).all())

    def coarse(self, echoes: Pixels) -> Pixels:
        """A small copy of a ping that has a geometry, on even and ascending axes."""
        return cv2.remap(self.tiling.smooth(echoes), self._coarse_px, None, cv2.INTER_LINEAR)


def _signature(geometry: SonarGeometry | None) -> Floats:
    if geometry is None:
        return np.empty(0)
    if isinstance(grid := geometry.grid, FanGrid):
        fan = grid.apex_x_px, grid.apex_y_px, grid.metres_per_px
        return np.array([*fan, *geometry.range_limits_m, *geometry.bearing_limits_rad])
    return np.concatenate([grid.ranges_m, grid.bearings_rad, [grid.beam_major]])


def _coarse_map(geometry: SonarGeometry) -> Floats:
    first_rad, last_rad = geometry.bearing_limits_rad
    bearings = min(2 + int((last_rad - first_rad) / COARSE_BEARING_STEP_RAD), MAX_COARSE_BEARINGS)
    bearing_rad, range_m = np.meshgrid(
        np.linspace(first_rad, last_rad, bearings),
        np.linspace(*geometry.range_limits_m, COARSE_RANGES),
    )
    rows, columns = geometry.grid.pixel(range_m, bearing_rad)
    return np.dstack([columns, rows]).astype(np.float32)
