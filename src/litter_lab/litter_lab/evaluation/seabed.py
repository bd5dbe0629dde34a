"""Scores a sonar model on real bottoms, whose man-made objects are boxed.

Such sets hold almost no litter, so labelled objects of another set are laid on them as well. That
is done in the ping's own grid and shares no code with training, whose seams a model may know.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from litter_lab.datasets.dataset import Dataset
from litter_perception.arrays import Floats, Mask
from litter_perception.errors import InputError
from litter_perception.segmentation import Box, Region, Segmentation
from litter_perception.sonar.ping import Ping

LAID_A_PING = 3
"""Each on a fresh copy of the ping."""
OBJECT_M_PER_PX = 0.008
"""The tank's frames state no scale. This makes its bottles 0.3 m long."""
SHADOW_PX, MARGIN_PX = 50, 12
FOUND_IOU = 0.25
WHOLE_BOX_IOU = 0.5
PLACES_TRIED = 50


@dataclass(frozen=True, eq=False)
class TankObject:
    """An object and its shadow, which points up."""

    gain: Floats
    """By how much they multiply the echoes of the floor."""
    mask: Mask


def tank_objects(dataset: Dataset, rng: Generator) -> Iterator[TankObject]:
    """The litter of upright fan pictures, drawn at random and without end."""
    objects = [(one, at) for one in dataset.samples for at in range(len(one.truth().litter))]
    if not objects:
        raise InputError("the data set of objects to lay has no labelled litter")
    while True:
        sample, index = objects[rng.integers(len(objects))]
        truth = sample.truth()
        region = truth.litter[index].region
        x, y, width, height = region.box
        window = np.s_[
            max(y - SHADOW_PX, 0) : y + height + MARGIN_PX,
            max(x - MARGIN_PX, 0) : x + width + MARGIN_PX,
        ]
        echoes = sample.image()[window].max(axis=2).astype(np.float32)
        mask = region.full_mask(truth.width, truth.height)[window]
        bare = (truth.class_mask()[window] == 0) & (echoes > 0)
        if not bare.any():
            continue
        contrast = cv2.blur(echoes, (3, 3)) / np.median(echoes[bare])
        sweep = np.ones((SHADOW_PX - MARGIN_PX, 5), np.uint8)
        taken = cv2.dilate(mask.view(np.uint8), sweep, anchor=(2, 2)) * (bare | mask)
        yield TankObject(1 + cv2.blur(taken.astype(np.float32), (5, 5)) * (contrast - 1), mask)


def score_seabed(
    segment: Callable[[Ping], Segmentation],
    pings: Iterable[tuple[Ping, Segmentation]],
    objects: Dataset | None = None,
) -> dict[str, float]:
    """Each ping comes with its labels. A figure with nothing to count is NaN."""
    rng = np.random.default_rng(0)
    stock = tank_objects(objects, rng) if objects else None
    false, blind, touched, whole, laid = [], [], [], [], []
    for ping, truth in pings:
        result, boxes = segment(ping), [one.region.box for one in truth.litter]
        finds = [one.region for one in result.litter]
        blind.append(result.blind)
        false.append(sum(not any(_lies_in(find, box) for box in boxes) for find in finds))
        for box in boxes:
            parts = [find for find in finds if _lies_in(find, box)]
            touched.append(bool(parts))
            whole.append(len(parts) == 1 and _solid(parts[0].box).iou(_solid(box)) >= WHOLE_BOX_IOU)
        if stock:
            for scene, region in _with_objects(ping, boxes, stock, rng):
                ious = [one.region.iou(region) for one in segment(scene).litter]
                laid.append(max(ious, default=0) >= FOUND_IOU)
    counts: dict[str, Sequence[int]] = {
        "false_finds_per_ping": false,
        "boxed_found": touched,
        "boxed_found_whole": whole,
        "laid_found": laid,
        "blind": blind,
    }
    return {name: float(np.mean(one)) if one else math.nan for name, one in counts.items()}


def _with_objects(
    ping: Ping, boxes: list[Box], stock: Iterator[TankObject], rng: Generator
) -> Iterator[tuple[Ping, Region]]:
    """Objects lie on the brighter half of the ping, which is lit bottom, and clear of the boxes."""
    if ping.geometry is None:
        raise InputError("laying objects needs the pings' range; give a profile with max_range_m")
    rows, columns = np.meshgrid(*map(np.arange, ping.echoes.shape), indexing="ij")
    range_m, bearing_rad = ping.geometry.grid.locate(rows, columns)
    covered = ping.geometry.covers(range_m, bearing_rad)
    free = covered.copy()
    for box in boxes:
        free[box.slices] = False
    level = cv2.blur(ping.echoes.astype(np.float32), (21, 21))
    places = np.flatnonzero(free & (level >= np.median(level[covered])))
    for _ in range(LAID_A_PING):
        one = next(stock)
        row, column = np.argwhere(one.mask).mean(axis=0)
        for place in rng.choice(places, PLACES_TRIED):
            turn_rad = bearing_rad - bearing_rad.flat[place]
            behind_m = range_m * np.cos(turn_rad) - range_m.flat[place]
            x = (column - range_m * np.sin(turn_rad) / OBJECT_M_PER_PX).astype(np.float32)
            y = (row - behind_m / OBJECT_M_PER_PX).astype(np.float32)
            mask = cv2.remap(one.mask.view(np.uint8), x, y, cv2.INTER_NEAREST) > 0
            region = Region.from_mask(mask)
            if region and free[mask].all() and not _touches_edge(region.box, mask.shape):
                gain = cv2.remap(one.gain, x, y, cv2.INTER_LINEAR, borderValue=1)
                # The object hides the bottom's own pattern, which its shadow only darkens.
                floor = np.where(mask, level, ping.echoes)
                echoes = (floor * gain).round().clip(max=255).astype(np.uint8)
                yield replace(ping, echoes=echoes), region
                break


def _touches_edge(box: Box, shape: tuple[int, ...]) -> bool:
    return Box(1, 1, shape[1] - 2, shape[0] - 2).intersection(box) != box


def _lies_in(find: Region, box: Box) -> bool:
    return 2 * find.overlap(_solid(box)) >= find.area


def _solid(box: Box) -> Region:
    return Region(box, np.ones((box.height, box.width), bool))
