"""Brings echoes of any depth, scale and gain to the grey levels that models are trained on."""

from typing import Literal

import cv2
import numpy as np

from litter_perception.arrays import Array, Pixels

Intensity = Literal["grey", "amplitude", "decibels"]

SEABED_QUANTILE = 0.75
"""Seabed even when the water column fills half of a ping, and a wall a fifth."""
SEABED_GREY = 85
SEABED_QUARTILE_SPREAD = 28
"""Grey levels between the quartiles of a typical ARIS frame."""
GREY_PER_DB = (2.0, 16.0)
MAX_GAIN = 8.0
STATISTICS_SAMPLES = 8192


def to_grey(samples: Array, intensity: Intensity) -> Pixels:
    """Eight-bit echoes. What is not a finite number counts as silence."""
    if samples.dtype == np.uint8 and intensity == "grey":
        return samples
    with np.errstate(all="ignore"):
        values = samples.astype(np.float32)
        if intensity == "amplitude":
            values = 20 * np.log10(values)
        heard = np.isfinite(values)
        if intensity == "grey":
            heard &= values > 0
        typical = _thinned(values[heard])
        if typical.size == 0:
            return np.zeros(samples.shape, np.uint8)
        low, seabed = np.quantile(typical, [1 - SEABED_QUANTILE, SEABED_QUANTILE])
        if intensity == "grey":
            grey = values / seabed * SEABED_GREY
        else:
            slope = np.clip(SEABED_QUARTILE_SPREAD / (seabed - low), *GREY_PER_DB)
            grey = SEABED_GREY + (values - seabed) * slope
        return np.where(heard & (grey > 0), np.minimum(grey + 0.5, 255), 0).astype(np.uint8)


def level_gain(view: Pixels) -> Pixels:
    """Undoes the operator's gain, by giving the seabed the same grey in every ping."""
    counts = np.bincount(_thinned(view.ravel()), minlength=256)
    heard = np.cumsum(counts[1:])
    seabed = 1 + int(np.searchsorted(heard, SEABED_QUANTILE * heard[-1]))
    return cv2.convertScaleAbs(view, alpha=min(SEABED_GREY / seabed, MAX_GAIN))


def _thinned(values: Array) -> Array:
    # An odd step does not keep to a few of the beams, whose number is even.
    return values[:: values.size // STATISTICS_SAMPLES | 1]
