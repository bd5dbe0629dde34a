"""White balance and contrast by stretching each channel, with no network."""

import numpy as np

from litter_perception.arrays import Pixels
from litter_perception.enhance.transform import ColourTransform

CLIPPED_SHARE = 0.005
MIN_SPAN = 0.2
"""A channel is stretched as if it spanned at least this, which limits the gain on its noise."""

# A bare stretch is harsh, and invents colour where a channel is weak. These temper it.
MID_GREY = 0.45
GREY_WORLD_SHARE = 0.25
UNCHANGED_SHARE = 0.12
DESATURATION = 0.22


def classical_correction(thumbnail_bgr: Pixels) -> ColourTransform:
    """Stretches each channel from black to white, then bends its mean towards mid-grey."""
    channels = thumbnail_bgr.reshape(-1, 3).T
    shares = np.stack([np.bincount(one, minlength=256) / len(one) for one in channels], axis=1)
    share_up_to = shares.cumsum(axis=0)
    low = (share_up_to > CLIPPED_SHARE).argmax(axis=0) / 255
    high = (share_up_to >= 1 - CLIPPED_SHARE).argmax(axis=0) / 255

    levels = np.linspace(0, 1, 256)[:, None]
    stretched = (0.5 + (levels - (low + high) / 2) / np.maximum(high - low, MIN_SPAN)).clip(0, 1)
    mean = (shares * stretched).sum(axis=0).clip(0.1, 0.9)
    balanced = stretched ** ((np.log(MID_GREY) / np.log(mean)) ** GREY_WORLD_SHARE)
    return ColourTransform(
        curves=balanced + UNCHANGED_SHARE * (levels - balanced),
        mix=(1 - DESATURATION) * np.eye(3, 4) + DESATURATION * np.array([1, 1, 1, 0]) / 3,
    )
