"""The enhancement stage: looks at a thumbnail, and corrects the colours of the whole frame."""

from collections.abc import Callable

import cv2
import numpy as np

from litter_perception.arrays import Pixels
from litter_perception.enhance.classical import classical_correction
from litter_perception.enhance.learned import LearnedCorrection
from litter_perception.enhance.settings import EnhancerSettings
from litter_perception.enhance.smoothing import Smoother
from litter_perception.enhance.transform import THUMBNAIL_PX, ColourTransform
from litter_perception.frame import Frame

FEATURELESS_LEVELS = (4, 12)
"""Contrast below the first is left alone, and above the second corrected in full."""


class Enhancer:
    """Gives each frame's picture with the water's cast and haze reduced, at the same size."""

    def __init__(self, settings: EnhancerSettings, *, prepare: bool = False) -> None:
        self.device = "cpu"
        self._smooth = Smoother(settings.smoothing_s)
        self._estimate: Callable[[Pixels], ColourTransform] | None = None
        if settings.model == "classical":
            self._estimate = classical_correction
        elif settings.model != "none":
            self._estimate = LearnedCorrection(settings, prepare=prepare)
            self.device = self._estimate.device

    def reset(self) -> None:
        """Forgets earlier frames."""
        self._smooth.reset()

    def __call__(self, frame: Frame) -> Pixels:
        if self._estimate is None:
            return frame.image_bgr
        thumbnail = cv2.resize(frame.image_bgr, (THUMBNAIL_PX, THUMBNAIL_PX))
        strength = _strength(thumbnail)
        if strength == 0:
            return frame.image_bgr
        transform = self._smooth(self._estimate(thumbnail), thumbnail, frame.stamp_ns)
        return ColourTransform().towards(transform, strength).apply(frame.image_bgr)


def _strength(thumbnail_bgr: Pixels) -> float:
    """Fades to 0 for a black, blown-out or empty view, where there is only noise to amplify."""
    cells = cv2.resize(thumbnail_bgr, (16, 16), interpolation=cv2.INTER_AREA).reshape(-1, 3)
    # Not the extremes: a burnt-in clock on a black frame is no scene.
    low, high = np.percentile(cells, (5, 95), axis=0)
    return float(np.interp((high - low).max(), FEATURELESS_LEVELS, (0, 1)))
