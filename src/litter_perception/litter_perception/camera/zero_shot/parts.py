"""Drops what is only a piece of a larger find, or the seabed seen through it."""

import math

import cv2
import numpy as np

from litter_perception.camera.regions import grown_box
from litter_perception.segmentation import Instance, Region

REACH = 0.25
"""How far outside an object's convex hull its parts may lie, in units of its size."""
HULL_SAMPLES = 16


def without_parts(candidates: list[Instance], threshold: float) -> tuple[Instance, ...]:
    """A tire's hole reads as rubber and a bottle's cap as plastic, but a can in a tire is kept."""
    wholes = [one for one in candidates if one.score >= threshold]
    return tuple(
        part
        for part in candidates
        if not any(
            whole.class_index == part.class_index and _encloses(whole.region, part.region)
            for whole in wholes
            if whole is not part
        )
    )


def _encloses(whole: Region, part: Region) -> bool:
    reach_px = REACH * math.sqrt(whole.area)
    is_near = grown_box(whole.box, math.ceil(reach_px)).intersection(part.box)
    if not is_near or part.mask.size >= whole.mask.size / 2:
        return False
    contours, _ = cv2.findContours(
        whole.mask.astype(np.uint8),
        cv2.RETR_EXTERNAL,
        cv2.CHAIN_APPROX_SIMPLE,
        offset=whole.box[:2],
    )
    hull = cv2.convexHull(np.vstack(contours))
    rows, columns = part.pixels()
    samples = np.column_stack([columns, rows])[:: max(1, len(rows) // HULL_SAMPLES)]
    depths = [cv2.pointPolygonTest(hull, point, True) for point in samples.astype(float).tolist()]
    return bool(np.median(depths) > -reach_px)
