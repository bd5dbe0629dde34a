"""The places in a scene that may hold litter."""

import cv2
import numpy as np

from litter_perception.arrays import Floats, Mask
from litter_perception.camera.zero_shot.scene import SUBCELLS, Scene

SAME_OBJECT_LIKENESS = 0.35
SAME_OBJECT_PATCHES = 4

_OFFSETS = np.arange(-SAME_OBJECT_PATCHES, SAME_OBJECT_PATCHES + 1)
_DISTANCES = np.hypot(_OFFSETS[:, None], _OFFSETS)
_LEAST_LIKENESS = np.select(
    [_DISTANCES < 1.5, _DISTANCES < SAME_OBJECT_PATCHES], [-np.inf, SAME_OBJECT_LIKENESS], np.inf
)
"""Around a peak, how alike a patch must be to belong to the same object."""


def find_peaks(scene: Scene, ignored: Mask | None, count: int) -> Floats:
    """Up to `count` points as (x, y) from 0 to 1, about one on each suspect object."""
    left, residuals = scene.suspicion.copy(), np.asarray(scene.residuals)
    rows, columns = left.shape
    if ignored is not None:
        left[cv2.resize(ignored.view(np.uint8), (columns, rows)) > 0] = -np.inf
    points: list[tuple[float, float]] = []
    for _ in range(count):
        row, column = peak = divmod(int(left.argmax()), columns)
        if left[peak] == -np.inf:
            break
        down, right = divmod(int(scene.contrast[peak].argmax()), SUBCELLS)
        points.append((column + (right + 0.5) / SUBCELLS, row + (down + 0.5) / SUBCELLS))
        near, within = zip(_window(row, rows), _window(column, columns), strict=True)
        likeness = residuals[near] @ residuals[peak]
        left[near][likeness > _LEAST_LIKENESS[within]] = -np.inf
    return np.reshape(points, (-1, 2)) / (columns, rows)


def _window(centre: int, size: int) -> tuple[slice, slice]:
    """The surroundings of a row or column, as a slice of the grid and of `_LEAST_LIKENESS`."""
    first = centre - SAME_OBJECT_PATCHES
    start, stop = max(first, 0), min(first + len(_OFFSETS), size)
    return slice(start, stop), slice(start - first, stop - first)
