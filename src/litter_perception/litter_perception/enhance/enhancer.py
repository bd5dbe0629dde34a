"""The enhancement stage: looks at a thumbnail, and corrects the colours of the whole frame."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from litter_perception.arrays import Pixels
from litter_perception.enhance.classical import classical_correction
from litter_perception.enhance.learned import LearnedCorrection
from litter_perception.enhance.settings import EnhancerSettings
from litter_perception.enhance.transform import THUMBNAIL_PX, ColourTransform
from litter_perception.frame import Frame

FEATURELESS_LEVELS = (4, 12)
"""Contrast below the first is left alone, and above the second corrected in full."""


class Enhancer:
    """Gives each frame's picture with the water's cast and haze reduced, at the same size."""

    def __init__(self, settings: EnhancerSettings, *, prepare: bool = False) -> None:
        self.device = "cpu"
        self._smoothing_s = settings.smoothing_s
        self._estimate: Callable[[Pixels], ColourTransform] | None = None
        if settings.model == "classical":
            self._estimate = classical_correction
        elif settings.model != "none":
            self._estimate = LearnedCorrection(settings, prepare=prepare)
            self.device = self._estimate.device
        self.reset()

    def reset(self) -> None:
        """Forgets earlier frames."""
        self._previous: tuple[int, ColourTransform] | None = None

    def __call__(self, frame: Frame) -> Pixels:
        if self._estimate is None:
            return frame.image_bgr
        thumbnail = cv2.resize(frame.image_bgr, (THUMBNAIL_PX, THUMBNAIL_PX))
        strength = _strength(thumbnail)
        if strength == 0:
            return frame.image_bgr
        transform = self._smooth(self._estimate(thumbnail), frame.stamp_ns)
        return ColourTransform().towards(transform, strength).apply(frame.image_bgr)

    def _smooth(self, transform: ColourTransform, stamp_ns: int) -> ColourTransform:
        """A stamp that does not advance starts afresh, so stills never colour one another."""
        if self._previous and self._smoothing_s:
            previous_ns, previous = self._previous
            if stamp_ns > previous_ns:
                elapsed_s = (stamp_ns - previous_ns) / 1e9
                share = -math.expm1(-elapsed_s / self._smoothing_s)
                transform = previous.with_detail_of(transform).towards(transform, share)
        self._previous = stamp_ns, transform
        return transform


def _strength(thumbnail_bgr: Pixels) -> float:
    """Fades to 0 for a black, blown-out or empty view, where there is only noise to amplify."""
    cells = cv2.resize(thumbnail_bgr, (16, 16), interpolation=cv2.INTER_AREA).reshape(-1, 3)
    # Not the extremes: a burnt-in clock on a black frame is no scene.
    low, high = np.percentile(cells, (5, 95), axis=0)
    return float(np.interp((high - low).max(), FEATURELESS_LEVELS, (0, 1)))
