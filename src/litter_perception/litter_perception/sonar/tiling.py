"""The model's view of a ping: upright top views of one size, at a scale that suits the model.

A wide fan is cut into sectors, each turned so that its shadows point up as they do in training,
and a long range into bands. Every pixel of the ping belongs to one tile, which also shows the
model a margin around it. The tiles are stacked into one tall picture, the atlas.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from litter_perception.arrays import Array, Floats, Pixels
from litter_perception.geometry.sonar import FanGrid, PolarGrid, SonarGeometry
from litter_perception.sonar.intensity import level_gain
from litter_perception.sonar.ping import Ping
from litter_perception.sonar.settings import DEFAULT_MAX_TILES

TILE_WIDTH, TILE_HEIGHT = 320, 480
BORDER_PX = 12
"""Left around a ping that fits one tile."""
OVERLAP_PX = 32
"""Shown beyond the part of a ping that a tile answers for."""
MAX_SECTOR_RAD = math.radians(32)
FINEST_M_PER_PX, COARSEST_M_PER_PX = 0.003, 0.011
"""The scales that training covers."""
MAX_PX_PER_BEAM = 5
"""Where beams are further apart than this, a finer view would show nothing new."""
NOWHERE = -8.0
"""A coordinate outside any picture."""


@dataclass(frozen=True, eq=False)
class Tiling:
    """The maps between one ping layout and its atlas. They are costly to make, so keep them."""

    source_px: Floats | None
    """For each pixel of the atlas, its x and y in the ping; None if the ping is itself a tile."""
    atlas_index: Array
    """For each pixel of the ping, its flat index in the atlas; 0 outside the fan."""
    smoothing_px: tuple[int, int]
    """How many of the ping's columns and rows fall on one pixel of a tile."""
    metres_per_px: float | None

    @classmethod
    def of(cls, ping: Ping, max_tiles: int = DEFAULT_MAX_TILES) -> "Tiling":
        if ping.geometry is None:
            return _tile_picture(*ping.echoes.shape, max_tiles=max_tiles)
        return _tile_fan(ping.geometry, ping.echoes.shape, max_tiles)

    def smooth(self, echoes: Pixels) -> Pixels:
        """Averages what resampling would otherwise skip."""
        return echoes if self.smoothing_px == (1, 1) else cv2.blur(echoes, self.smoothing_px)

    def cut(self, echoes: Pixels) -> Pixels:
        """The tiles as a model takes them, `[tile][row][column]`."""
        atlas = self._resample(self.smooth(echoes), cv2.INTER_LINEAR)
        return level_gain(atlas).reshape(-1, TILE_HEIGHT, TILE_WIDTH)

    def cut_labels(self, labels: Pixels) -> Pixels:
        """The same tiles of a class mask."""
        return self._resample(labels, cv2.INTER_NEAREST).reshape(-1, TILE_HEIGHT, TILE_WIDTH)

    def restore(self, tiles: Pixels) -> Pixels:
        """A mask of the tiles in the ping's own grid."""
        if self.source_px is None:
            return tiles.reshape(TILE_HEIGHT, TILE_WIDTH)
        atlas = tiles.flatten()
        atlas[0] = 0
        return atlas.take(self.atlas_index, mode="clip")

    def _resample(self, picture: Pixels, interpolation: int) -> Pixels:
        if self.source_px is None:
            return picture
        return cv2.remap(picture, self.source_px, None, interpolation)


def model_view(ping: Ping) -> Pixels:
    """The tiles of one ping, `[tile][row][column]`. Each is a picture that can be labelled."""
    return Tiling.of(ping).cut(ping.echoes)


def _tile_picture(height: int, width: int, *, max_tiles: int) -> Tiling:
    """With no metres to go by, the picture's height fills a tile."""
    stride_px = TILE_WIDTH - 2 * OVERLAP_PX
    zoom = min(TILE_HEIGHT / height, (max_tiles * stride_px + 2 * OVERLAP_PX) / width)
    spare_px = round(width * zoom) - TILE_WIDTH
    count = 1 + max(0, math.ceil(spare_px / stride_px))
    lefts = np.linspace(0, spare_px, count).round() if count > 1 else np.array([spare_px // 2])

    x = (lefts[:, None, None] + np.arange(TILE_WIDTH) + 0.5) / zoom - 0.5
    y = (np.arange(TILE_HEIGHT)[:, None] + 0.5) / zoom - 0.5
    view_x, view_y = (np.arange(width) + 0.5) * zoom, (np.arange(height)[:, None] + 0.5) * zoom
    owner = np.abs(view_x - TILE_WIDTH / 2 - lefts[:, None]).argmin(axis=0)
    atlas_index = _flat_index(owner, view_y, view_x - lefts[owner])
    source_px = None if (height, width) == (TILE_HEIGHT, TILE_WIDTH) else _as_map(x, y)
    return Tiling(source_px, atlas_index, (_odd(1 / zoom),) * 2, None)


def _tile_fan(geometry: SonarGeometry, shape: tuple[int, ...], max_tiles: int) -> Tiling:
    metres_per_px, bands = _plan(geometry, max_tiles)
    first_rad, last_rad = geometry.bearing_limits_rad
    range_m, bearing_rad = np.broadcast_arrays(
        *geometry.grid.locate(*np.indices(shape, sparse=True))
    )
    left_m = (TILE_WIDTH / 2 - 0.5 - np.arange(TILE_WIDTH)) * metres_per_px
    up_m = (TILE_HEIGHT / 2 - 0.5 - np.arange(TILE_HEIGHT)[:, None]) * metres_per_px

    maps: list[Floats] = []
    atlas_index = np.zeros(shape, np.intp)
    covered = geometry.covers(range_m, bearing_rad)
    for near_m, far_m, sectors in bands:
        sector_rad = (last_rad - first_rad) / sectors
        headings_rad = first_rad + (np.arange(sectors) + 0.5) * sector_rad
        centre_m = (near_m * math.cos(sector_rad / 2) + far_m) / 2

        owned = covered & (near_m <= range_m) & (range_m <= far_m)
        ranges_m, bearings_rad = range_m[owned], bearing_rad[owned]
        sector = np.minimum((bearings_rad - first_rad) / sector_rad, sectors - 1).astype(np.intp)
        turn_rad = bearings_rad - headings_rad[sector]
        atlas_index[owned] = _flat_index(
            len(maps) + sector,
            TILE_HEIGHT / 2 - (ranges_m * np.cos(turn_rad) - centre_m) / metres_per_px,
            TILE_WIDTH / 2 - ranges_m * np.sin(turn_rad) / metres_per_px,
        )

        tile_range_m = np.hypot(centre_m + up_m, left_m)
        tile_bearing_rad = np.arctan2(left_m, centre_m + up_m)
        for heading_rad in headings_rad:
            place = tile_range_m, tile_bearing_rad + heading_rad
            rows, columns = geometry.grid.pixel(*place)
            maps.append(_as_map(np.where(geometry.covers(*place), columns, NOWHERE), rows))
    smoothing_px = _smoothing_px(geometry.grid, metres_per_px)
    return Tiling(np.concatenate(maps), atlas_index, smoothing_px, metres_per_px)


def _plan(geometry: SonarGeometry, max_tiles: int) -> tuple[float, list[tuple[float, float, int]]]:
    """The scale, and for each band its near and far range and its number of sectors."""
    near_m, far_m = geometry.range_limits_m
    fan_rad = geometry.bearing_limits_rad[1] - geometry.bearing_limits_rad[0]
    fewest_sectors = math.ceil(fan_rad / MAX_SECTOR_RAD)
    half_rad = fan_rad / fewest_sectors / 2
    fitting_m_per_px = max(
        (far_m - near_m * math.cos(half_rad)) / (TILE_HEIGHT - 2 * BORDER_PX),
        2 * far_m * math.sin(half_rad) / (TILE_WIDTH - 2 * BORDER_PX),
    )
    metres_per_px = max(COARSEST_M_PER_PX, _useful_m_per_px(geometry.grid))
    while metres_per_px < fitting_m_per_px:
        # A third overlap's worth of height is for the curve of a band's near edge.
        depth_m = (TILE_HEIGHT - 3 * OVERLAP_PX) * metres_per_px
        half_width_m = (TILE_WIDTH / 2 - OVERLAP_PX) * metres_per_px
        count = math.ceil((far_m - near_m) / depth_m)
        bands = []
        for start_m, end_m in pairwise(np.linspace(near_m, far_m, min(count, max_tiles + 1) + 1)):
            widest_rad = 2 * math.asin(min(1.0, half_width_m / end_m))
            bands.append((start_m, end_m, max(fewest_sectors, math.ceil(fan_rad / widest_rad))))
        if sum(sectors for _, _, sectors in bands) <= max_tiles:
            return metres_per_px, bands
        metres_per_px *= 1.1
    return max(fitting_m_per_px, FINEST_M_PER_PX), [(near_m, far_m, fewest_sectors)]


def _useful_m_per_px(grid: PolarGrid | FanGrid) -> float:
    if isinstance(grid, FanGrid):
        return grid.metres_per_px / 2
    beam_spacing_m = _mean_step(grid.bearings_rad) * float(grid.ranges_m.max())
    return max(beam_spacing_m / MAX_PX_PER_BEAM, _mean_step(grid.ranges_m) / 2)


def _smoothing_px(grid: PolarGrid | FanGrid, metres_per_px: float) -> tuple[int, int]:
    if isinstance(grid, FanGrid):
        return (_odd(metres_per_px / grid.metres_per_px),) * 2
    samples = _odd(min(metres_per_px / _mean_step(grid.ranges_m), len(grid.ranges_m)))
    return (samples, 1) if grid.beam_major else (1, samples)


def _mean_step(axis: Floats) -> float:
    return abs(float(axis[-1] - axis[0])) / (len(axis) - 1)


def _odd(size: float) -> int:
    """The nearest odd number: a box of even size would shift the picture."""
    return int(size) | 1


def _as_map(x: Array, y: Array) -> Floats:
    return np.stack(np.broadcast_arrays(x, y), -1).astype(np.float32).reshape(-1, TILE_WIDTH, 2)


def _flat_index(tile: Array, y: Array, x: Array) -> Array:
    rows = np.clip(y, 0, TILE_HEIGHT - 1).astype(np.intp)
    return (tile * TILE_HEIGHT + rows) * TILE_WIDTH + np.clip(x, 0, TILE_WIDTH - 1).astype(np.intp)
