"""Times fusion on a hovering vehicle that has a field of small objects in view of both sensors."""

import itertools
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from litter_lab.bench.timing import Row
from litter_lab.simulator.messages import (
    ALTIMETER_FRAME,
    BASE_FRAME,
    CAMERA_FRAME,
    MOUNTINGS,
    ODOM_FRAME,
    SONAR_FRAME,
)
from litter_perception.arrays import Floats
from litter_perception.fusion.geometry.viewpoint import to_spherical
from litter_perception.fusion.settings import FusionSettings
from litter_perception.fusion.stage import Fusion
from litter_perception.geometry.altitude import Altitude
from litter_perception.geometry.lens import Lens
from litter_perception.geometry.sonar import PolarGrid, SonarView
from litter_perception.geometry.transforms import Transform, apply, invert
from litter_perception.segmentation import BACKGROUND, Box, Instance, Region, Segmentation
from litter_perception.stamps import NS_PER_S

COUNTS = (0, 10, 50, 100)
CAMERA = Lens(1280, 720, np.array([[1000, 0, 639.5], [0, 1000, 359.5], [0, 0, 1]]))
GRID = PolarGrid(np.linspace(0.7, 5, 512), np.radians(np.linspace(-15, 15, 128)))
ALTITUDE_M, OBJECT_M = 0.9, 0.05
STEP_NS = NS_PER_S // 4
WARM_UP_STEPS = 30


def time_fusion(settings: FusionSettings, budget_s: float) -> Iterator[Row]:
    for count in COUNTS:
        # The frames are this scene's, whatever the user's vehicle calls its own.
        fusion = Fusion(FusionSettings(label_table=settings.label_table))
        seconds = _time_steps(fusion, _field_m(count), budget_s / len(COUNTS))
        found = len(fusion.targets(fusion.now_ns).targets)
        for case, durations_s in seconds.items():
            yield Row.of(f"{case}, {count} in view", durations_s[WARM_UP_STEPS:], targets=found)


def _time_steps(fusion: Fusion, field_m: Floats, budget_s: float) -> dict[str, list[float]]:
    mountings = [Transform.from_matrix(BASE_FRAME, *mounting) for mounting in MOUNTINGS.items()]
    fusion.add_transforms(mountings, static=True)
    fusion.add_camera_info(CAMERA)
    ping, frame = _ping(field_m), _frame(field_m)
    seconds = defaultdict[str, list[float]](list)
    deadline_s = time.perf_counter() + budget_s
    for step in itertools.count(1):
        stamp_ns = step * STEP_NS
        fusion.add_transforms([Transform.from_matrix(ODOM_FRAME, BASE_FRAME, np.eye(4), stamp_ns)])
        fusion.add_altitude(Altitude(ALTITUDE_M, stamp_ns, ALTIMETER_FRAME))
        calls: tuple[tuple[str, Callable[[Any], object], object], ...] = (
            ("ping", fusion.add_sonar, replace(ping, stamp_ns=stamp_ns)),
            ("keyframe", fusion.add_camera, replace(frame, stamp_ns=stamp_ns)),
            ("list of targets", fusion.targets, stamp_ns),
        )
        for case, call, argument in calls:
            start_s = time.perf_counter()
            call(argument)
            seconds[case].append(time.perf_counter() - start_s)
        if step >= 2 * WARM_UP_STEPS and time.perf_counter() > deadline_s:
            break
    return seconds


def _field_m(count: int) -> Floats:
    ahead_m, slant = np.meshgrid(np.linspace(2.1, 3.9, 10), np.linspace(-0.22, 0.15, 10))
    points_m = np.dstack([ahead_m, slant * ahead_m, np.full_like(slant, OBJECT_M / 2 - ALTITUDE_M)])
    return np.random.default_rng(0).permutation(points_m.reshape(-1, 3))[:count]


def _frame(field_m: Floats) -> Segmentation:
    points_m = apply(invert(MOUNTINGS[CAMERA_FRAME]), field_m)
    sides_px = OBJECT_M / points_m[:, 2:] / CAMERA.pixel_rad * [1, 1]
    instances = _discs(CAMERA.project(points_m), sides_px)
    classes = (BACKGROUND, "metal")
    return Segmentation(CAMERA.width, CAMERA.height, classes, instances, frame_id=CAMERA_FRAME)


def _ping(field_m: Floats) -> Segmentation:
    range_m, bearing_rad, _ = to_spherical(apply(invert(MOUNTINGS[SONAR_FRAME]), field_m)).T
    axes = GRID.bearings_rad, GRID.ranges_m
    first, steps = np.array([(axis[0], axis[1] - axis[0]) for axis in axes]).T
    sides = np.column_stack([OBJECT_M / range_m, np.full_like(range_m, OBJECT_M)])
    instances = _discs((np.column_stack([bearing_rad, range_m]) - first) / steps, sides / steps)
    echoes = np.random.default_rng(0).integers(50, 70, (256, 64), np.uint8)
    bearing_limits_rad, range_limits_m = ((axis[0], axis[-1]) for axis in axes)
    view = SonarView(GRID, "x_forward", np.radians(14), echoes, range_limits_m, bearing_limits_rad)
    return Segmentation(128, 512, (BACKGROUND, "can"), instances, frame_id=SONAR_FRAME, sonar=view)


def _discs(centres_xy: Floats, sides_px: Floats) -> tuple[Instance, ...]:
    instances = []
    for x, y, width, height in (
        np.rint(np.hstack([centres_xy - sides_px / 2, sides_px])).astype(int).tolist()
    ):
        mask = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, height)) > 0
        instances.append(Instance(Region(Box(x, y, width, height), mask), 1, 0.9, np.eye(2)[1]))
    return tuple(instances)
