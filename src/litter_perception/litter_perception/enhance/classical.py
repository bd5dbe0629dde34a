"""White balance and contrast by stretching each channel, with no network."""

import numpy as np

from litter_perception.arrays import Pixels
from litter_perception.enhance.transform import ColourTransform

CLIPPED_SHARE = 0.005
MIN_SPAN = 0.2
"""A channel is stretched as if it spanned at least this, which caps the gain on its noise at 5."""


def stretch_channels(thumbnail_bgr: Pixels) -> ColourTransform:
    """Maps the darkest and brightest of each channel to black and white."""
    ordered = np.sort(thumbnail_bgr.reshape(-1, 3), axis=0, kind="stable")
    clipped = int(CLIPPED_SHARE * len(ordered))
    low, high = ordered[clipped] / 255, ordered[-1 - clipped] / 255
    levels = np.linspace(0, 1, 256)[:, None]
    curves = 0.5 + (levels - (low + high) / 2) / np.maximum(high - low, MIN_SPAN)
    return ColourTransform(curves.clip(0, 1))
