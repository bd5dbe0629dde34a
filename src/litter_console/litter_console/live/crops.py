"""The best picture so far of each target, cut from the previews."""

import time
from collections import OrderedDict, deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from litter_lab.reports.crops import as_jpeg, crop_around
from litter_perception.arrays import Pixels
from litter_perception.fusion.target import Sighting, Target
from litter_perception.messages.previews import Preview
from litter_perception.segmentation import Box, Region, Segmentation

SIDE_PX = 192
OUTLINE_BGR = (255, 255, 255)
MAX_CROPS = 4000
BETTER_BY = 1.3
"""A crop is replaced only by a clearly better one, since each crosses the tether."""
CUT_OFF_PENALTY = 0.3
RECENT_FRAMES = 200
SAME_VIEW_NS = 150_000_000


class Crop(NamedTuple):
    jpeg: bytes
    merit: float
    version: int


class Crops:
    def __init__(self) -> None:
        self._best: OrderedDict[tuple[str, int, int], Crop] = OrderedDict()
        self._recent: deque[Preview] = deque(maxlen=RECENT_FRAMES)

    def offer(
        self,
        sensor: str,
        image: Callable[[], Pixels],
        result: Segmentation,
        targets: Sequence[Target | None],
    ) -> None:
        """`image` is called only if a crop is cut from it."""
        inside = Box(1, 1, result.width - 2, result.height - 2)
        for instance, target in zip(result.instances, targets, strict=True):
            if target:
                region, best = instance.region, self._best.get(_key(sensor, target))
                whole = inside.intersection(region.box) == region.box
                merit = region.area * (1 if whole else CUT_OFF_PENALTY)
                if best is None or merit > BETTER_BY * best.merit:
                    self._keep(sensor, target, image(), region, merit)

    def remember(self, frame: Preview) -> None:
        """For a target that a pilot adds, or that is listed only after it has left the picture."""
        bare = replace(frame.segmentation, instances=())
        self._recent.append(replace(frame, segmentation=bare, target_ids=()))

    def of(self, target: Target) -> dict[str, Crop]:
        """By sensor."""
        keys = {sensor: _key(sensor, target) for sensor in ("camera", "sonar")}
        sighting = target.camera_sighting
        if keys["camera"] not in self._best and sighting and (frame := self._frame_of(sighting)):
            box = Region(sighting.box, np.ones((sighting.box.height, sighting.box.width), bool))
            self._keep("camera", target, frame.image(), box, 0.0)
        found = {sensor: key for sensor, key in keys.items() if key in self._best}
        for key in found.values():
            self._best.move_to_end(key)
        return {sensor: self._best[key] for sensor, key in found.items()}

    def _frame_of(self, sighting: Sighting) -> Preview | None:
        def gap_ns(frame: Preview) -> int:
            return abs(frame.segmentation.stamp_ns - sighting.stamp_ns)

        nearest = min(self._recent, key=gap_ns, default=None)
        return nearest if nearest and gap_ns(nearest) <= SAME_VIEW_NS else None

    def _keep(
        self, sensor: str, target: Target, image: Pixels, region: Region, merit: float
    ) -> None:
        jpeg = as_jpeg(crop_around(image, region.box, SIDE_PX, (region, OUTLINE_BGR)))
        self._best[_key(sensor, target)] = Crop(jpeg, merit, time.time_ns() // 1000)
        if len(self._best) > MAX_CROPS:
            self._best.popitem(last=False)


def _key(sensor: str, target: Target) -> tuple[str, int, int]:
    """Fusion gives its ids out again if it restarts without its state."""
    return sensor, target.id, target.first_seen_ns
