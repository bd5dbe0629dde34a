"""One picture of a moment of the dive: camera, sonar and map side by side."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from litter_perception.arrays import Floats, Pixels
from litter_perception.drawing import draw_overlay
from litter_perception.fusion.target import Target, TargetList
from litter_perception.messages.targets import HANDLING_RGB
from litter_perception.segmentation import Box, Region, Segmentation
from litter_perception.sonar.top_view import as_fan

HEIGHT_PX, TITLE_PX = 432, 28
WIDTHS_PX = {"camera": 768, "sonar": 288, "map": 384}
MAP_PX_PER_M = 50
BACKDROP_BGR, GRID_BGR, INK_BGR = (38, 28, 16), (66, 52, 36), (240, 232, 222)
FONT = cv2.FONT_HERSHEY_SIMPLEX


@dataclass(frozen=True, eq=False)
class Sight:
    """A frame or ping, and what was found in it."""

    image: Pixels
    segmentation: Segmentation

    def viewable(self) -> "Sight":
        """In BGR; a ping as a fan."""
        return self if self.image.ndim == 3 else Sight(*as_fan(self.image, self.segmentation))


def draw_dashboard(
    time_s: float,
    sights: dict[str, Sight | None],
    targets: TargetList,
    path_m: Sequence[tuple[float, float]],
    frame_tform_vehicle: Floats | None,
) -> Pixels:
    """`sights` has a key for each sensor of the dive, so that all its pictures are one size."""
    panels = []
    for sensor, sight in sights.items():
        panel = _panel(WIDTHS_PX[sensor], f"{sensor}: {getattr(targets, sensor).state}")
        if sight:
            _paste_fitted(panel[TITLE_PX:], sight.viewable())
        panels.append(panel)
    panel = _panel(
        WIDTHS_PX["map"], f"{time_s:.1f} s   targets: {len(targets.targets)}   grid: 1 m"
    )
    _draw_map(panel[TITLE_PX:], targets.targets, path_m, frame_tform_vehicle)
    return cv2.hconcat([*panels, panel])


def _panel(width_px: int, title: str) -> Pixels:
    panel = np.empty((TITLE_PX + HEIGHT_PX, width_px, 3), np.uint8)
    cv2.rectangle(panel, (0, 0), panel.shape[1::-1], BACKDROP_BGR, cv2.FILLED)
    cv2.putText(panel, title, (8, 19), FONT, 0.5, INK_BGR, 1, cv2.LINE_AA)
    return panel


def _paste_fitted(canvas: Pixels, sight: Sight) -> None:
    """Scales before it draws, so that captions are legible whatever the input's size."""
    source = sight.segmentation
    scale = min(canvas.shape[1] / source.width, canvas.shape[0] / source.height)
    width, height = max(1, int(source.width * scale)), max(1, int(source.height * scale))
    instances = tuple(
        replace(instance, region=region)
        for instance in source.instances
        if (region := _scaled(instance.region, width / source.width, height / source.height))
    )
    picture = draw_overlay(
        cv2.resize(sight.image, (width, height)),
        replace(source, width=width, height=height, instances=instances),
    )
    x, y = (canvas.shape[1] - width) // 2, (canvas.shape[0] - height) // 2
    canvas[y : y + height, x : x + width] = picture


def _scaled(region: Region, x_scale: float, y_scale: float) -> Region | None:
    x, y, width, height = region.box
    left, top = int(x * x_scale), int(y * y_scale)
    size = max(1, int((x + width) * x_scale) - left), max(1, int((y + height) * y_scale) - top)
    return Region.from_mask(cv2.resize(region.mask.astype(np.uint8), size) > 0, left, top)


def _draw_map(
    canvas: Pixels,
    targets: Sequence[Target],
    path_m: Sequence[tuple[float, float]],
    frame_tform_vehicle: Floats | None,
) -> None:
    """Follows the vehicle, with X to the right and Y up."""
    pose = np.eye(4) if frame_tform_vehicle is None else frame_tform_vehicle
    place_m, forward = pose[:2, 3], pose[:2, 0]
    size_px = np.array(canvas.shape[1::-1])

    def pixels(points_m: ArrayLike) -> list[list[int]]:
        offsets_px = (np.reshape(points_m, (-1, 2)) - place_m) * [MAP_PX_PER_M, -MAP_PX_PER_M]
        return (size_px / 2 + offsets_px.clip(-1e4, 1e4)).round().astype(int).tolist()

    ((grid_x, grid_y),) = pixels(np.floor(place_m))
    canvas[:, grid_x % MAP_PX_PER_M :: MAP_PX_PER_M] = GRID_BGR
    canvas[grid_y % MAP_PX_PER_M :: MAP_PX_PER_M] = GRID_BGR
    if path_m:
        cv2.polylines(
            canvas, [np.array(pixels(path_m), np.int32)], False, (190, 160, 110), 1, cv2.LINE_AA
        )
    if frame_tform_vehicle is not None:
        port = np.array([-forward[1], forward[0]])
        hull_m = place_m + np.array([[0.3, 0], [-0.15, 0.14], [-0.15, -0.14]]) @ [forward, port]
        cv2.fillPoly(canvas, [np.array(pixels(hull_m), np.int32)], INK_BGR, cv2.LINE_AA)
    named: list[Box] = []
    reach_m = size_px.max() / MAP_PX_PER_M * 0.75
    # An unknown range is NaN, which is never within reach.
    near = [one for one in targets if math.dist(one.position_m[:2], place_m) < reach_m]
    for target, (x, y) in zip(near, pixels([one.position_m[:2] for one in near]), strict=True):
        colour_bgr = [255 * part for part in HANDLING_RGB[target.handling][::-1]]
        cv2.circle(canvas, (x, y), 4, colour_bgr, cv2.FILLED, cv2.LINE_AA)
        text = f"{target.id} {target.label}"
        room = Box(x, y, cv2.getTextSize(text, FONT, 0.36, 1)[0][0] + 7, 11)
        if not any(map(room.intersection, named)):
            named.append(room)
            cv2.putText(canvas, text, (x + 7, y + 4), FONT, 0.36, INK_BGR, 1, cv2.LINE_AA)
