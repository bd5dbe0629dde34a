"""Tells a ping that shows something from one of noise alone: open water, bubbles, a fouled head.

Noise may be loud or faint, and differ from beam to beam, but it changes only slowly with range.
A bottom's near edge, its texture or an object all bend the echoes by more than speckle explains.
"""

import cv2
import numpy as np

from litter_perception.arrays import Floats, Pixels

FINE_CELLS = (32, 128)
"""Bearings and ranges, at which speckle is measured."""
COARSE_CELLS = ((16, 32), (8, 16), (1, 16))
"""Those at which an object, a patch of bottom and its edge show best."""
SIGNIFICANT = 7
"""In standard deviations. Real noise reaches 5, and the plainest bottom 9."""


def is_blind(echoes: Pixels) -> bool:
    """`echoes` is `[range][bearing]`, in either order of each."""
    # The root evens out speckle, which grows with the echo.
    cells = np.sqrt(_pooled(echoes.astype(np.float32), FINE_CELLS))
    speckle = max(float(_bends(cells).std()), 1e-3)
    for size in COARSE_CELLS:
        coarse = _pooled(cells, size)
        if np.abs(_bends(coarse)).max() > SIGNIFICANT * speckle * np.sqrt(coarse.size / cells.size):
            return False
    return True


def _pooled(values: Floats, size: tuple[int, int]) -> Floats:
    return cv2.resize(values, size, interpolation=cv2.INTER_AREA)


def _bends(cells: Floats) -> Floats:
    return np.diff(cells, 2, axis=0)
