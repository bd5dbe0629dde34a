"""The resampling maps that serve until the operator changes the range or the mode."""

import math
from dataclasses import replace

import cv2
import numpy as np

from litter_perception.arrays import Floats, Pixels
from litter_perception.geometry.sonar import FanGrid, SonarGeometry
from litter_perception.sonar.ping import Ping
from litter_perception.sonar.settings import DEFAULT_MAX_TILES
from litter_perception.sonar.tiling import TILE_HEIGHT, TILE_WIDTH, Tiling

COARSE_RANGES = 256
COARSE_BEARING_STEP_RAD = math.radians(0.25)
MAX_COARSE_BEARINGS = 256
SAME_LAYOUT_TOLERANCE = 2e-3
"""Ranges follow the measured speed of sound from ping to ping, by far less than a pixel."""
SAME_FAN_TOLERANCE = 0.02
"""Of its radius. A fan's outline is measured anew in each picture."""
NOMINAL_RANGE_M = 5.0


class Layout:
    def __init__(self, ping: Ping, max_tiles: int) -> None:
        self.tiling = tiling_of(ping, max_tiles)
        self._coarse_px = _coarse_map(ping.geometry) if ping.geometry else None
        self._shape = ping.echoes.shape
        self._signature, _ = _signature(ping)

    def fits(self, ping: Ping) -> bool:
        signature, tolerance = _signature(ping)
        if ping.echoes.shape != self._shape or signature.shape != self._signature.shape:
            return False
        return bool((np.abs(signature - self._signature) <= tolerance).all())

    def coarse(self, echoes: Pixels) -> Pixels:
        """A small copy of a ping that has a geometry, on even and ascending axes."""
        return cv2.remap(self.tiling.smooth(echoes), self._coarse_px, None, cv2.INTER_LINEAR)


def tiling_of(ping: Ping, max_tiles: int = DEFAULT_MAX_TILES) -> Tiling:
    """Shadows point up in the tiles even of a picture that has no metres."""
    if geometry := _tiled_geometry(ping):
        return Tiling.of(replace(ping, geometry=geometry), max_tiles)
    tiling = Tiling.of(ping, max_tiles)
    if not ping.apex_at_top:
        return tiling
    whole = np.dstack(np.meshgrid(np.arange(TILE_WIDTH), np.arange(TILE_HEIGHT)))
    source_px = np.array(whole if tiling.source_px is None else tiling.source_px, np.float32)
    source_px[..., 1] = len(ping.echoes) - 1 - source_px[..., 1]
    return replace(tiling, source_px=source_px, atlas_index=tiling.atlas_index[::-1].copy())


def _tiled_geometry(ping: Ping) -> SonarGeometry | None:
    """A wide fan must be cut into sectors, so one of unknown scale is given a usual range."""
    if ping.geometry or not ping.outline or not ping.outline.is_wide:
        return ping.geometry
    half_rad = ping.outline.half_angle_rad
    grid = ping.outline.grid(half_rad, NOMINAL_RANGE_M)
    return SonarGeometry(grid, "x_forward", 0.0, (0.0, NOMINAL_RANGE_M), (-half_rad, half_rad))


def _signature(ping: Ping) -> tuple[Floats, Floats]:
    """The numbers that a layout rests on, and how far each may drift."""
    if (geometry := _tiled_geometry(ping)) is None:
        return np.array([float(ping.apex_at_top)]), np.zeros(1)
    if isinstance(grid := geometry.grid, FanGrid):
        radius_px = geometry.range_limits_m[1] / grid.metres_per_px
        sizes = [radius_px, *geometry.range_limits_m, *geometry.bearing_limits_rad]
        numbers = np.array(
            [grid.apex_x_px, grid.apex_y_px, *sizes, grid.apex_at_top, grid.mirrored]
        )
        return numbers, SAME_FAN_TOLERANCE * np.abs([radius_px, radius_px, *sizes, 0, 0])
    numbers = np.concatenate([grid.ranges_m, grid.bearings_rad, [grid.beam_major]])
    return numbers, SAME_LAYOUT_TOLERANCE * np.abs(numbers)


def _coarse_map(geometry: SonarGeometry) -> Floats:
    first_rad, last_rad = geometry.bearing_limits_rad
    bearings = min(2 + int((last_rad - first_rad) / COARSE_BEARING_STEP_RAD), MAX_COARSE_BEARINGS)
    bearing_rad, range_m = np.meshgrid(
        np.linspace(first_rad, last_rad, bearings),
        np.linspace(*geometry.range_limits_m, COARSE_RANGES),
    )
    rows, columns = geometry.grid.pixel(range_m, bearing_rad)
    return np.dstack([columns, rows]).astype(np.float32)
