"""The sonar stage: a ping in, its instances out."""

import math
from typing import Protocol

import cv2
import numpy as np

from litter_perception.arrays import Floats, Pixels
from litter_perception.inference.runtime import Runtime
from litter_perception.segmentation import Instance, Segmentation
from litter_perception.sonar.geometry import FanGrid, SonarGeometry, SonarView
from litter_perception.sonar.highlights import Highlights
from litter_perception.sonar.instances import find_instances
from litter_perception.sonar.model import LoadedModel, SonarModel
from litter_perception.sonar.ping import Ping
from litter_perception.sonar.profile import load_profile
from litter_perception.sonar.settings import HIGHLIGHTS_MODEL, SonarSettings
from litter_perception.sonar.tiling import Tiling

COARSE_RANGES = 256
COARSE_BEARING_STEP_RAD = math.radians(0.25)
MAX_COARSE_BEARINGS = 256
PLAUSIBLE_SOUND_SPEED_M_S = (1300.0, 1700.0)
SAME_LAYOUT_TOLERANCE = 2e-3
"""Ranges follow the measured speed of sound from ping to ping, by far less than a pixel."""


class TileModel(Protocol):
    classes: tuple[str, ...]
    not_litter: frozenset[str]
    device: str

    def __call__(self, tile: Pixels) -> Floats:
        """Probabilities, `[class][row][column]`, at the tile's or a lower resolution."""


class SonarSegmenter:
    def __init__(
        self, settings: SonarSettings, *, prepare: bool = False, model: TileModel | None = None
    ) -> None:
        """`model` stands in for that of the settings, such as one still in training."""
        self.settings = settings
        self.profile = load_profile(settings.profile)
        self._model = model or _load_model(settings, prepare=prepare)
        self.classes = self._model.classes
        self.not_litter = self._model.not_litter
        self.device = self._model.device
        self._layout: _Layout | None = None

    def __call__(self, ping: Ping) -> Segmentation:
        if self._layout is None or not self._layout.fits(ping):
            self._layout = _Layout(ping, self.settings.max_tiles)
        tiling = self._layout.tiling
        darkest, brightest, _, _ = cv2.minMaxLoc(ping.echoes)
        blind = darkest == brightest
        instances: tuple[Instance, ...] = ()
        if not blind:
            scores = [self._model(tile) for tile in tiling.cut(ping.echoes)]
            atlas = scores[0] if len(scores) == 1 else np.concatenate(scores, axis=1)
            instances = find_instances(atlas, tiling, self.settings.threshold, ping.stamp_ns)
        height, width = ping.echoes.shape
        return Segmentation(
            width,
            height,
            self.classes,
            instances,
            self.not_litter,
            ping.stamp_ns,
            ping.frame_id,
            blind=blind,
            sonar=self._view(ping, self._layout),
        )

    def _view(self, ping: Ping, layout: "_Layout") -> SonarView | None:
        if (geometry := ping.geometry) is None:
            return None
        slowest, fastest = PLAUSIBLE_SOUND_SPEED_M_S
        if self.settings.sound_speed_m_s and slowest <= ping.sound_speed_m_s <= fastest:
            geometry = geometry.scaled(self.settings.sound_speed_m_s / ping.sound_speed_m_s)
        smooth = layout.tiling.smooth(ping.echoes)
        return SonarView(
            geometry.grid,
            geometry.axes,
            geometry.aperture_rad,
            cv2.remap(smooth, layout.coarse_px, None, cv2.INTER_LINEAR),
            geometry.range_limits_m,
            geometry.bearing_limits_rad,
        )


def _load_model(settings: SonarSettings, *, prepare: bool) -> TileModel:
    if settings.model == HIGHLIGHTS_MODEL:
        return Highlights()
    return LoadedModel(SonarModel.open(settings.model), Runtime(settings, prepare=prepare))


class _Layout:
    """The resampling maps that serve until the operator changes the range or the mode."""

    def __init__(self, ping: Ping, max_tiles: int) -> None:
        self.tiling = Tiling.of(ping, max_tiles)
        self.coarse_px = _coarse_map(ping.geometry) if ping.geometry else None
        self._shape = ping.echoes.shape
        self._signature = _signature(ping.geometry)

    def fits(self, ping: Ping) -> bool:
        signature = _signature(ping.geometry)
        return (ping.echoes.shape, signature.shape) == (
            self._shape,
            self._signature.shape,
        ) and bool(
            (np.abs(signature - self._signature) <= SAME_LAYOUT_TOLERANCE * np.abs(signature)).all()
        )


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
