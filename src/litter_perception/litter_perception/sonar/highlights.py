"""An untrained detector: what stands out from the clutter around it and casts a shadow."""

import cv2
import numpy as np

from litter_perception.arrays import Floats, Mask, Pixels
from litter_perception.segmentation import BACKGROUND
from litter_perception.sonar.instances import UNKNOWN

# Sizes are in pixels of the half-size tile.
SEABED_WINDOW_PX, CLUTTER_WINDOW_PX = 33, 69
MEDIAN_STEP_PX = 3
SHADOW_WINDOW = (5, 5)
SHADOW_REACH_PX = 24
MIN_DEPTH_PX, MAX_WIDTH_PX = 4, 55
"""Speckle is thinner, and rings and side lobes are wider."""
MEDIAN_TO_DEVIATION = 1.48
WATER_GREY = 22
"""A darker part of a ping is water or shadow, where nothing lies."""
NOISE_GREY = 60
"""Keeps the noise of dim seabed from counting as contrast."""
MIN_CLUTTER = 0.04
"""As a share of the seabed's echo. Even the smoothest floor asks for some contrast."""
OUTLINE, HIGHLIGHT, SHADOW = 2.2, 4.8, 1.1
"""In units of the clutter: the edge of an echo, and the peak and shadow that score 0.7."""


class Highlights:
    classes: tuple[str, ...] = (BACKGROUND, UNKNOWN)
    not_litter: frozenset[str] = frozenset()
    device = "cpu"

    def __call__(self, tile: Pixels) -> Floats:
        """Class probabilities at half the tile's size."""
        contrast = _contrast(tile)
        # An echo ends at half its peak, however much smoothing has spread it.
        edge = np.maximum(OUTLINE, cv2.dilate(contrast, np.ones((5, 5), np.uint8)) / 2)
        count, blobs, boxes, _ = cv2.connectedComponentsWithStats((contrast > edge).view(np.uint8))
        # Shadows point up the tile, so each pixel looks for the darkest patch above it.
        reach = np.ones((SHADOW_REACH_PX, 1), np.uint8)
        behind = cv2.erode(cv2.blur(contrast, SHADOW_WINDOW), reach, anchor=(0, len(reach) - 1))

        lit = np.flatnonzero(blobs)
        owners = blobs.take(lit)
        areas, depths = boxes[:, cv2.CC_STAT_AREA], boxes[:, cv2.CC_STAT_HEIGHT]
        fits = (depths >= MIN_DEPTH_PX) & (boxes[:, cv2.CC_STAT_WIDTH] <= MAX_WIDTH_PX)
        peaks = np.zeros(count)
        np.maximum.at(peaks, owners, contrast.take(lit))
        shadows = -np.bincount(owners, behind.take(lit), count) / np.maximum(areas, 1)
        strength = np.minimum(peaks / HIGHLIGHT, shadows / SHADOW) * fits
        unknown = np.interp(strength, [0, 1, 2], [0.2, 0.71, 0.99]).astype(np.float32)[blobs]
        return np.stack([1 - unknown, unknown])


def _contrast(tile: Pixels) -> Floats:
    """How far each echo is above the seabed around it, in units of that seabed's own spread."""
    echoes = cv2.pyrDown(tile).astype(np.float32)
    heard = cv2.erode((tile[::2, ::2] > 0).view(np.uint8), np.ones((3, 3), np.uint8))
    # Silence between echoes is shadow, and inside the fan.
    in_fan = (heard.cumsum(1) > 0) & (heard[:, ::-1].cumsum(1) > 0)[:, ::-1]
    smooth = cv2.GaussianBlur(echoes, (7, 7), 1.2)
    seabed = _local_median(smooth, in_fan, SEABED_WINDOW_PX)
    excess = (smooth - seabed) / (seabed + NOISE_GREY) * in_fan
    spread = _local_median(np.abs(excess) * 255, in_fan, CLUTTER_WINDOW_PX) / 255
    return excess / np.maximum(MEDIAN_TO_DEVIATION * spread, MIN_CLUTTER) * (seabed > WATER_GREY)


def _local_median(values: Floats, in_fan: Mask, window_px: int) -> Floats:
    """Unlike a mean, it is not raised by the object itself, nor by a wall beside it."""
    coarse = cv2.convertScaleAbs(values[1::MEDIAN_STEP_PX, 1::MEDIAN_STEP_PX])
    # A chequer of extremes outside the fan leaves the median to what is inside.
    chequer = (np.indices(coarse.shape).sum(axis=0) % 2 * 255).astype(np.uint8)
    coarse = np.where(in_fan[1::MEDIAN_STEP_PX, 1::MEDIAN_STEP_PX], coarse, chequer)
    median = cv2.medianBlur(coarse, window_px // MEDIAN_STEP_PX)
    return cv2.resize(median.astype(np.float32), values.shape[::-1])
