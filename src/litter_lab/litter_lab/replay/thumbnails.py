"""The best camera and sonar picture of each target, and its trail across the camera's frame."""

import math
from collections import defaultdict
from typing import NamedTuple

import cv2
import numpy as np

from litter_lab.replay.dashboard import Observation
from litter_lab.replay.locating import Located
from litter_lab.reports.crops import as_jpeg, crop_around
from litter_lab.survey.model import Picture, TrailPoint
from litter_perception.arrays import Floats, Pixels
from litter_perception.drawing import label_colour_bgr
from litter_perception.fusion.target import Target
from litter_perception.segmentation import Box, Instance

SIDE_PX, SHARPNESS_PX = 192, 48
MAX_THUMBNAILS = 20_000
MAX_TRAIL_POINTS = 16
CUT_OFF_PENALTY = 0.3
MOVED_M = 0.25


class Thumbnail(NamedTuple):
    jpeg: bytes
    picture: Picture
    merit: float
    position_m: Floats


class Thumbnails:
    """Keeps a crop if it beats the last.

    One with a detection beats one without, so a target that only one sensor recognised still
    shows what the other had there.
    """

    def __init__(self) -> None:
        self.best: dict[tuple[int, str], Thumbnail] = {}
        """By target id and sensor."""
        self.trails: dict[int, list[TrailPoint]] = defaultdict(list)

    def offer(self, sensor: str, time_s: float, observation: Observation, located: Located) -> None:
        result = observation.segmentation
        size_px = np.array([result.width, result.height])

        def consider(target: Target, merit: float, box: Box, instance: Instance | None) -> None:
            if not self._beats(self.best.get((target.id, sensor)), merit, target):
                return
            outline = None
            if instance:
                outline = instance.region, label_colour_bgr(result.label(instance))
            jpeg = as_jpeg(crop_around(observation.image, box, SIDE_PX, outline))
            number = instance.id if instance else 0
            picture = Picture(time_s=time_s, stamp_ns=result.stamp_ns, instance_id=number, box=box)
            self.best[target.id, sensor] = Thumbnail(jpeg, picture, merit, target.position_m)

        for instance, target in located.shown.items():
            box = instance.region.box
            whole = Box(1, 1, result.width - 2, result.height - 2).intersection(box) == box
            clarity = instance.score**2 * math.sqrt(instance.region.area)
            clarity *= _sharpness(observation.image[box.slices])
            consider(target, clarity * (1 if whole else CUT_OFF_PENALTY), box, instance)
            if sensor == "camera":
                corners = np.reshape(box, (2, 2)).cumsum(axis=0) / size_px
                left, top, right, bottom = corners.ravel().round(3)
                self._extend_trail(target.id, (round(time_s, 2), left, top, right, bottom))
        for target, pixel_xy in located.unrecognised.items():
            side_px = max(result.width, result.height) // 10
            x, y = (round(centre - side_px / 2) for centre in pixel_xy)
            merit = -math.dist(pixel_xy, size_px / 2)
            consider(target, merit, Box(x, y, side_px, side_px), None)

    def _beats(self, best: Thumbnail | None, merit: float, target: Target) -> bool:
        if best is None:
            return len(self.best) < MAX_THUMBNAILS
        # Where the estimate has moved since, a crop that geometry chose may show a neighbour.
        moved = math.dist(best.position_m, target.position_m) > MOVED_M
        return merit > best.merit or (moved and not best.picture.instance_id)

    def _extend_trail(self, target_id: int, point: TrailPoint) -> None:
        trail = self.trails[target_id]
        trail.append(point)
        if len(trail) > MAX_TRAIL_POINTS:
            times_s = np.array([one[0] for one in trail])
            del trail[1 + int(np.argmin(times_s[2:] - times_s[:-2]))]


def _sharpness(patch_bgr: Pixels) -> float:
    """By the smoother of its two directions, since a pan blurs only one."""
    green = cv2.resize(patch_bgr, (SHARPNESS_PX, SHARPNESS_PX))[..., 1].astype(float)
    return 1 + min(float(np.diff(green, axis=axis).std()) for axis in (0, 1))
