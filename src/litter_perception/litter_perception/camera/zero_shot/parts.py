"""Drops what is only a piece of a larger find, or the seabed seen through it."""

import math
import statistics
from functools import cache

import cv2
import numpy as np

from litter_perception.arrays import Array
from litter_perception.camera.regions import grown_box
from litter_perception.segmentation import Instance, Region

REACH = 0.25
"""How far outside an object's convex hull its parts may lie, in units of its size."""
HULL_SAMPLES = 16


def without_parts(candidates: list[Instance], threshold: float) -> tuple[Instance, ...]:
    """A tire's hole reads as rubber and a bottle's cap as plastic, but a can in a tire is kept."""
    wholes = [one for one in candidates if one.score >= threshold]
    hull_of, samples_of = cache(_hull), cache(_samples)

    def encloses(whole: Region, part: Region) -> bool:
        if part.mask.size >= whole.mask.size / 2:
            return False
        reach_px = REACH * math.sqrt(whole.area)
        if not grown_box(whole.box, math.ceil(reach_px)).intersection(part.box):
            return False
        depths_px = [cv2.pointPolygonTest(hull_of(whole), one, True) for one in samples_of(part)]
        return statistics.median(depths_px) > -reach_px

    return tuple(
        part
        for part in candidates
        if not any(
            whole.class_index == part.class_index and encloses(whole.region, part.region)
            for whole in wholes
            if whole is not part
        )
    )


def _hull(region: Region) -> Array:
    contours, _ = cv2.findContours(
        region.mask.view(np.uint8),
        cv2.RETR_EXTERNAL,
        cv2.CHAIN_APPROX_SIMPLE,
        offset=region.box[:2],
    )
    return cv2.convexHull(np.vstack(contours))


def _samples(region: Region) -> list[tuple[float, float]]:
    """A few pixels from all over a region, as (x, y)."""
    pixels, box = np.flatnonzero(region.mask), region.box
    chosen = pixels[:: max(1, len(pixels) // HULL_SAMPLES)].tolist()
    return [(float(box.x + one % box.width), float(box.y + one // box.width)) for one in chosen]
