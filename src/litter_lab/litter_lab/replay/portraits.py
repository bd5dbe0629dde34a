"""The best camera and sonar picture of each target."""

import math

import numpy as np

from litter_lab.reports.crops import as_jpeg, crop_around
from litter_lab.reports.dashboard import Sight
from litter_perception.arrays import Floats
from litter_perception.drawing import label_colour_bgr
from litter_perception.errors import InputError
from litter_perception.fusion.stage import Fusion
from litter_perception.fusion.target import Target, TargetList
from litter_perception.geometry.transforms import apply
from litter_perception.segmentation import Box, Instance, Segmentation
from litter_perception.sonar.geometry import frame_rot_sonar

SIDE_PX = 144
MAX_PORTRAITS = 4000
SLACK_PX = 8
CUT_OFF_PENALTY = 0.3
OTHER_LABEL_SHARE = 0.1
MOVED_M = 0.25


class Portraits:
    """Looks where each target lies in a picture, and keeps the crop if it beats the last.

    A crop with a detection beats one without, so a target that only one sensor recognised still
    shows what the other had there.
    """

    def __init__(self, fusion: Fusion) -> None:
        self._fusion = fusion
        self._best: dict[tuple[int, str], tuple[float, Floats]] = {}
        self.jpegs: dict[tuple[int, str], bytes] = {}
        """By target id and sensor."""

    def offer(self, sensor: str, sight: Sight, targets: TargetList) -> None:
        placed = [target for target in targets.targets if target.range_known]
        if not placed:
            return
        sight = sight.viewable()
        result = sight.segmentation
        points_m = np.array([target.position_m for target in placed])
        try:
            if sensor == "camera":
                pixels_xy = self._fusion.project(points_m, result)
            else:
                pixels_xy = self._in_fan(points_m, targets.frame_id, result)
        except InputError:
            return
        for target, (x, y) in zip(placed, pixels_xy, strict=True):
            if 0 <= x < result.width and 0 <= y < result.height:
                self._consider(target, sensor, sight, np.array([x, y]))

    def _consider(self, target: Target, sensor: str, sight: Sight, pixel_xy: Floats) -> None:
        result, key = sight.segmentation, (target.id, sensor)
        recognised = target.seen_by_camera if sensor == "camera" else target.seen_by_sonar
        fits = {one: _fit(one, target, result, pixel_xy) for one in result.litter if recognised}
        instance = max(filter(fits.get, fits), key=fits.__getitem__, default=None)
        if instance:
            box = instance.region.box
            outline = instance.region, label_colour_bgr(result.label(instance))
            whole = Box(1, 1, result.width - 2, result.height - 2).intersection(box) == box
            clarity = instance.score * math.sqrt(instance.region.area)
            merit = fits[instance] * clarity * (1 if whole else CUT_OFF_PENALTY)
        else:
            side_px = max(result.width, result.height) // 10
            left, top = (round(centre - side_px / 2) for centre in pixel_xy)
            box, outline = Box(left, top, side_px, side_px), None
            merit = -math.dist(pixel_xy, (result.width / 2, result.height / 2))
        best = self._best.get(key)
        if best is None and len(self._best) >= MAX_PORTRAITS:
            return
        # Where the estimate has moved since, the old crop may show a neighbour.
        if best is None or merit > best[0] or math.dist(best[1], target.position_m) > MOVED_M:
            self._best[key] = merit, target.position_m
            self.jpegs[key] = as_jpeg(crop_around(sight.image, box, SIDE_PX, outline))

    def _in_fan(self, points_m: Floats, frame_id: str, result: Segmentation) -> Floats:
        view = result.sonar
        if view is None:
            return np.full((len(points_m), 2), np.nan)
        ping_tform_frame = self._fusion.transforms.lookup(
            result.frame_id, frame_id, result.stamp_ns
        )
        ahead_m, port_m, up_m = (apply(ping_tform_frame, points_m) @ frame_rot_sonar(view.axes)).T
        level_m, bearings_rad = np.hypot(ahead_m, port_m), np.arctan2(port_m, ahead_m)
        lit = np.abs(np.arctan2(up_m, level_m)) < view.aperture_rad * 0.75
        lit &= bearings_rad.clip(*view.bearing_limits_rad) == bearings_rad
        rows, columns = view.grid.pixel(
            np.where(lit, np.hypot(level_m, up_m), np.nan), bearings_rad
        )
        return np.c_[columns, rows]


def _fit(instance: Instance, target: Target, result: Segmentation, pixel_xy: Floats) -> float:
    """How likely an instance is the target; 0 if the target lies outside its box.

    The box counts and not the mask, since a tire's centre is in its hole.
    """
    x, y, width, height = instance.region.box
    offset = (pixel_xy - (x + width / 2, y + height / 2)) / (
        width / 2 + SLACK_PX,
        height / 2 + SLACK_PX,
    )
    agreement = target.label_scores.get(result.label(instance), 0) + OTHER_LABEL_SHARE
    return max(0.0, 1 - float(offset @ offset)) * agreement
