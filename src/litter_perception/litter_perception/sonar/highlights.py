"""An untrained detector: whatever is brighter than the seabed around it and casts a shadow."""

import cv2
import numpy as np

from litter_perception.arrays import Floats, Pixels
from litter_perception.segmentation import BACKGROUND

SEABED_WINDOW = (41, 21)
"""Width and height, in pixels of the half-size tile. Seabed changes fastest with range."""
HIGHLIGHT_RATIO = 1.35
SHADOW_RATIO = 0.86
SHADOW_REACH_PX = 24
MIN_AREA_PX = 6


class Highlights:
    classes: tuple[str, ...] = (BACKGROUND, "unknown")
    not_litter: frozenset[str] = frozenset()
    device = "cpu"

    def __call__(self, tile: Pixels) -> Floats:
        """Class probabilities at half the tile's size."""
        echoes = cv2.pyrDown(tile).astype(np.float32)
        in_fan = cv2.erode((tile[::2, ::2] > 0).astype(np.uint8), np.ones((3, 3), np.uint8))
        in_fan = cv2.morphologyEx(in_fan, cv2.MORPH_CLOSE, np.ones((1, 41), np.uint8))
        weight = in_fan.astype(np.float32)
        seabed = cv2.blur(echoes * weight, SEABED_WINDOW) / (cv2.blur(weight, SEABED_WINDOW) + 1e-6)
        ratio = np.where(in_fan, cv2.blur(echoes, (3, 3)) / (seabed + 1), 1)

        # Shadows point up the tile, so each pixel looks for the darkest one above it.
        reach = np.ones((SHADOW_REACH_PX, 1), np.uint8)
        darkest_behind = cv2.erode(ratio, reach, anchor=(0, SHADOW_REACH_PX - 1))
        count, blobs = cv2.connectedComponents((ratio > HIGHLIGHT_RATIO).astype(np.uint8))
        areas = np.bincount(blobs.ravel(), minlength=count)
        shadowed = np.bincount(blobs.ravel(), darkest_behind.ravel() < SHADOW_RATIO, count)
        scores = np.where(areas >= MIN_AREA_PX, 0.5 + 0.49 * shadowed / np.maximum(areas, 1), 0)
        scores[0] = 0
        unknown = np.maximum(scores, 0.2)[blobs].astype(np.float32)
        return np.stack([1 - unknown, unknown])
