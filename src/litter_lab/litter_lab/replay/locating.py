"""Where in a frame or ping each target lies, and which instance shows it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.errors import InputError
from litter_perception.fusion.stage import Fusion
from litter_perception.fusion.target import Target, TargetList
from litter_perception.geometry.sonar import frame_rot_sonar
from litter_perception.geometry.transforms import apply
from litter_perception.segmentation import Instance, Segmentation
from litter_perception.shown_targets import shown_targets

SLACK_PX = 8
OTHER_LABEL_SHARE = 0.1


class Located(NamedTuple):
    shown: dict[Instance, Target]
    unrecognised: dict[Target, Floats]
    """The pixels of targets that are in view, but that no instance shows."""


def locate(
    sensor: str, result: Segmentation, lists: Sequence[TargetList], fusion: Fusion | None
) -> Located:
    """`lists` are those since the result, the newest first. A camera's ids go before geometry."""
    shown: dict[Instance, Target] = {}
    ids: set[int] = set()

    def claim(pairs: Iterable[tuple[Instance, Target | None]]) -> None:
        for instance, target in pairs:
            if target and target.id not in ids and instance not in shown:
                shown[instance] = target
                ids.add(target.id)

    for targets in lists if sensor == "camera" and result.instances else ():
        claim(zip(result.instances, shown_targets(result, targets, sensor), strict=True))
    if not (fusion and lists):
        return Located(shown, {})
    # The oldest list still has what was collected in the meantime.
    by_id = {target.id: target for targets in (lists[-1], lists[0]) for target in targets.targets}
    pixels_xy = _in_view(sensor, result, [one for one in by_id.values() if one.range_known], fusion)
    fits = {
        (instance, target): _fit(instance, target, result, pixel_xy)
        for target, pixel_xy in pixels_xy.items()
        if (target.seen_by_camera if sensor == "camera" else target.seen_by_sonar)
        for instance in result.litter
    }
    likeliest = sorted(fits, key=fits.__getitem__, reverse=True)
    claim(pair for pair in likeliest if fits[pair])
    return Located(shown, {one: pixel for one, pixel in pixels_xy.items() if one.id not in ids})


def _in_view(
    sensor: str, result: Segmentation, targets: list[Target], fusion: Fusion
) -> dict[Target, Floats]:
    if not targets:
        return {}
    points_m = np.array([target.position_m for target in targets])
    try:
        if sensor == "camera":
            pixels_xy = fusion.project(points_m, result)
        else:
            pixels_xy = _in_fan(points_m, result, fusion)
    except InputError:
        return {}
    inside = ((pixels_xy >= 0) & (pixels_xy < (result.width, result.height))).all(axis=1)
    return {targets[index]: pixels_xy[index] for index in np.flatnonzero(inside)}


def _in_fan(points_m: Floats, result: Segmentation, fusion: Fusion) -> Floats:
    view = result.sonar
    if view is None:
        return np.full((len(points_m), 2), np.nan)
    frames = result.frame_id, fusion.settings.target_frame
    ping_tform_frame = fusion.transforms.lookup(*frames, result.stamp_ns)
    ahead_m, port_m, up_m = (apply(ping_tform_frame, points_m) @ frame_rot_sonar(view.axes)).T
    level_m, bearings_rad = np.hypot(ahead_m, port_m), np.arctan2(port_m, ahead_m)
    lit = np.abs(np.arctan2(up_m, level_m)) < view.aperture_rad * 0.75
    lit &= bearings_rad.clip(*view.bearing_limits_rad) == bearings_rad
    rows, columns = view.grid.pixel(np.where(lit, np.hypot(level_m, up_m), np.nan), bearings_rad)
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
