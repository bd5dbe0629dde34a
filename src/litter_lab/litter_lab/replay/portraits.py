"""The best camera and sonar picture of each target."""

from collections.abc import Sequence

import numpy as np

from litter_lab.reports.crops import as_jpeg, crop_around
from litter_lab.reports.dashboard import Sight
from litter_perception.arrays import Floats
from litter_perception.drawing import label_colour_bgr
from litter_perception.errors import InputError
from litter_perception.fusion.stage import Fusion
from litter_perception.fusion.target import TargetList
from litter_perception.fusion.transforms import apply
from litter_perception.segmentation import Box, Instance, Segmentation
from litter_perception.sonar.geometry import frame_rot_sonar

SIDE_PX = 144
MAX_PORTRAITS = 4000
SLACK_PX = 8
CUT_OFF_PENALTY = 0.1


class Portraits:
    """Looks where each target lies in a picture, and keeps the crop if it beats the last.

    A crop with a detection beats one without, so a target that only one sensor recognised still
    shows what the other had there.
    """

    def __init__(self, fusion: Fusion) -> None:
        self._fusion = fusion
        self._merits: dict[tuple[int, str], tuple[bool, float]] = {}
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
                self._consider((target.id, sensor), sight, round(x), round(y))

    def _consider(self, key: tuple[int, str], sight: Sight, x: int, y: int) -> None:
        result = sight.segmentation
        instance = _instance_at(result.litter, x, y)
        if instance:
            box = instance.region.box
            inside = Box(1, 1, result.width - 2, result.height - 2).intersection(box) == box
            merit = True, instance.score * instance.region.area * (1 if inside else CUT_OFF_PENALTY)
        else:
            side_px = max(result.width, result.height) // 10
            box = Box(x - side_px // 2, y - side_px // 2, side_px, side_px)
            merit = False, -float(np.hypot(x - result.width / 2, y - result.height / 2))
        if merit > self._merits[key] if key in self._merits else len(self._merits) < MAX_PORTRAITS:
            outline = instance and (instance.region, label_colour_bgr(result.label(instance)))
            self._merits[key] = merit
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


def _instance_at(instances: Sequence[Instance], x: int, y: int) -> Instance | None:
    """By box and not by mask, since a tire's centre is in its hole."""
    near = Box(x - SLACK_PX, y - SLACK_PX, 2 * SLACK_PX, 2 * SLACK_PX)

    def off_centre_px(instance: Instance) -> float:
        box = instance.region.box
        return float(np.hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y))

    around = [instance for instance in instances if instance.region.box.intersection(near)]
    return min(around, key=off_centre_px, default=None)
