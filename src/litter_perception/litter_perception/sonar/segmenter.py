"""The sonar stage: a ping in, its instances out."""

from typing import Protocol

import numpy as np

from litter_perception.arrays import Floats, Pixels
from litter_perception.geometry.sonar import SonarView
from litter_perception.inference.runtime import Runtime
from litter_perception.segmentation import Instance, Segmentation
from litter_perception.sonar.blind import is_blind
from litter_perception.sonar.highlights import Highlights
from litter_perception.sonar.instances import Names, find_instances
from litter_perception.sonar.layout import Layout
from litter_perception.sonar.model import LoadedModel, SonarModel
from litter_perception.sonar.ping import Ping
from litter_perception.sonar.profile import load_profile
from litter_perception.sonar.settings import HIGHLIGHTS_MODEL, SonarSettings

PLAUSIBLE_SOUND_SPEED_M_S = (1300.0, 1700.0)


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
        self._names = Names.of(self.classes, self.not_litter)
        self._layout: Layout | None = None

    def __call__(self, ping: Ping) -> Segmentation:
        if self._layout is None or not self._layout.fits(ping):
            self._layout = Layout(ping, self.settings.max_tiles)
        tiling = self._layout.tiling
        view = self._view(ping, self._layout)
        blind = is_blind(view.echoes if view else ping.echoes)
        instances: tuple[Instance, ...] = ()
        if not blind and self.settings.threshold < 1:
            scores = [self._model(tile) for tile in tiling.cut(ping.echoes)]
            atlas = scores[0] if len(scores) == 1 else np.concatenate(scores, axis=1)
            instances = find_instances(
                atlas, tiling, self._names, self.settings.threshold, ping.stamp_ns
            )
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
            sonar=view,
        )

    def _view(self, ping: Ping, layout: Layout) -> SonarView | None:
        if (geometry := ping.geometry) is None:
            return None
        slowest, fastest = PLAUSIBLE_SOUND_SPEED_M_S
        if self.settings.sound_speed_m_s and slowest <= ping.sound_speed_m_s <= fastest:
            geometry = geometry.scaled(self.settings.sound_speed_m_s / ping.sound_speed_m_s)
        return SonarView(
            geometry.grid,
            geometry.axes,
            geometry.aperture_rad,
            layout.coarse(ping.echoes),
            geometry.range_limits_m,
            geometry.bearing_limits_rad,
        )


def _load_model(settings: SonarSettings, *, prepare: bool) -> TileModel:
    if settings.model == HIGHLIGHTS_MODEL:
        return Highlights()
    return LoadedModel(SonarModel.open(settings.model), Runtime(settings, prepare=prepare))
