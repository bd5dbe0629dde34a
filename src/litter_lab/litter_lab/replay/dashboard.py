"""One picture of a moment of the dive: camera, sonar and map side by side."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from litter_lab.survey.earth import from_above
from litter_lab.survey.model import Point
from litter_perception.arrays import Array, Floats, Pixels
from litter_perception.drawing import draw_overlay, target_colour_bgr
from litter_perception.fusion.target import Target, TargetList
from litter_perception.segmentation import Box, Region, Segmentation
from litter_perception.sonar.top_view import as_fan

HEIGHT_PX, TITLE_PX = 432, 28
WIDTHS_PX = {"camera": 768, "sonar": 288, "map": 384}
MAP_PX_PER_M = 50
BACKDROP_BGR, GRID_BGR, INK_BGR = (38, 28, 16), (66, 52, 36), (240, 232, 222)
FONT = cv2.FONT_HERSHEY_SIMPLEX


@dataclass(frozen=True, eq=False)
class Observation:
    """A frame or ping, and what was found in it."""

    image: Pixels
    segmentation: Segmentation

    def viewable(self) -> "Observation":
        """In BGR; a ping as a fan."""
        return self if self.image.ndim == 3 else self._fan

    def reduced(self) -> "Observation":
        """With no more of a camera's picture than its panel shows. The masks keep their size."""
        if self.image.ndim == 2 or self.image.shape[1] <= WIDTHS_PX["camera"]:
            return self
        size = _fitted_size(self.segmentation, WIDTHS_PX["camera"])
        return Observation(cv2.resize(self.image, size), self.segmentation)

    @cached_property
    def _fan(self) -> "Observation":
        return Observation(*as_fan(self.image, self.segmentation))


@dataclass(frozen=True, eq=False)
class MapView:
    path_m: Sequence[Point]
    frame_tform_vehicle: Floats | None
    z_down: bool


@dataclass(frozen=True, eq=False)
class Moment:
    time_s: float
    observations: Mapping[str, Observation | None]
    """A key for each sensor of the dive, so that all its pictures are one size."""
    targets: TargetList | None
    map: MapView | None


Shown = Mapping[str, Sequence[Target | None]]
"""For each sensor, the target of each instance of its viewable observation."""


def draw_dashboard(moment: Moment, shown: Shown) -> Pixels:
    targets, clock = moment.targets, f"{moment.time_s:.1f} s   "
    panels: list[Pixels] = []
    for sensor, observation in moment.observations.items():
        state = getattr(targets, sensor).state if targets else "waiting"
        panels.append(_panel(WIDTHS_PX[sensor], f"{'' if panels else clock}{sensor}: {state}"))
        if observation:
            _paste_fitted(panels[-1][TITLE_PX:], observation.viewable(), shown[sensor])
    if moment.map:
        listed = targets.targets if targets else ()
        panels.append(_panel(WIDTHS_PX["map"], f"targets: {len(listed)}   grid: 1 m"))
        _draw_map(panels[-1][TITLE_PX:], listed, moment.map)
    return cv2.hconcat(panels)


def _panel(width_px: int, title: str) -> Pixels:
    panel = np.empty((TITLE_PX + HEIGHT_PX, width_px, 3), np.uint8)
    cv2.rectangle(panel, (0, 0), panel.shape[1::-1], BACKDROP_BGR, cv2.FILLED)
    cv2.putText(panel, title, (8, 19), FONT, 0.5, INK_BGR, 1, cv2.LINE_AA)
    return panel


def _fitted_size(source: Segmentation, width_px: int) -> tuple[int, int]:
    scale = min(width_px / source.width, HEIGHT_PX / source.height)
    return max(1, int(source.width * scale)), max(1, int(source.height * scale))


def _paste_fitted(canvas: Pixels, observation: Observation, shown: Sequence[Target | None]) -> None:
    """Scales before it draws, so that captions are legible whatever the input's size."""
    source = observation.segmentation
    width, height = _fitted_size(source, canvas.shape[1])
    scaled = {
        replace(instance, region=region): target
        for instance, target in zip(source.instances, shown, strict=True)
        if (region := _scaled(instance.region, width / source.width, height / source.height))
    }
    picture = draw_overlay(
        cv2.resize(observation.image, (width, height)),
        replace(source, width=width, height=height, instances=tuple(scaled)),
        list(scaled.values()),
    )
    x, y = (canvas.shape[1] - width) // 2, (canvas.shape[0] - height) // 2
    canvas[y : y + height, x : x + width] = picture


def _scaled(region: Region, x_scale: float, y_scale: float) -> Region | None:
    x, y, width, height = region.box
    left, top = int(x * x_scale), int(y * y_scale)
    size = max(1, int((x + width) * x_scale) - left), max(1, int((y + height) * y_scale) - top)
    return Region.from_mask(cv2.resize(region.mask.astype(np.uint8), size) > 0, left, top)


def _draw_map(canvas: Pixels, targets: Sequence[Target], view: MapView) -> None:
    """From above, and centred on the vehicle."""
    pose = np.eye(4) if view.frame_tform_vehicle is None else view.frame_tform_vehicle
    place_m, forward = pose[:2, 3], pose[:2, 0]
    size_px = np.array(canvas.shape[1::-1])

    def pixels(points_m: ArrayLike) -> Array:
        offsets_m = from_above(np.reshape(points_m, (-1, 2)) - place_m, view.z_down)
        offsets_px = offsets_m * [MAP_PX_PER_M, -MAP_PX_PER_M]
        return (size_px / 2 + offsets_px.clip(-1e4, 1e4)).round().astype(np.int32)

    ((grid_x, grid_y),) = pixels(np.floor(place_m))
    canvas[:, grid_x % MAP_PX_PER_M :: MAP_PX_PER_M] = GRID_BGR
    canvas[grid_y % MAP_PX_PER_M :: MAP_PX_PER_M] = GRID_BGR
    if view.path_m:
        cv2.polylines(canvas, [pixels(view.path_m)], False, (190, 160, 110), 1, cv2.LINE_AA)
    if view.frame_tform_vehicle is not None:
        abeam = np.array([-forward[1], forward[0]])
        hull_m = place_m + np.array([[0.3, 0], [-0.15, 0.14], [-0.15, -0.14]]) @ [forward, abeam]
        cv2.fillPoly(canvas, [pixels(hull_m)], INK_BGR, cv2.LINE_AA)
    named: list[Box] = []
    reach_m = size_px.max() / MAP_PX_PER_M * 0.75
    # An unknown range is NaN, which is never within reach.
    near = [one for one in targets if math.dist(one.position_m[:2], place_m) < reach_m]
    places_px = pixels([one.position_m[:2] for one in near]).tolist()
    for target, (x, y) in zip(near, places_px, strict=True):
        cv2.circle(canvas, (x, y), 4, target_colour_bgr(target), cv2.FILLED, cv2.LINE_AA)
        text = f"{target.id} {target.label}"
        room = Box(x, y, cv2.getTextSize(text, FONT, 0.36, 1)[0][0] + 7, 11)
        if not any(map(room.intersection, named)):
            named.append(room)
            cv2.putText(canvas, text, (x + 7, y + 4), FONT, 0.36, INK_BGR, 1, cv2.LINE_AA)
