"""Keeps a video's correction from flickering."""

import math

import cv2
import numpy as np

from litter_perception.arrays import Pixels
from litter_perception.enhance.transform import ColourTransform

SUDDEN_CHANGE_LEVELS = 20


class Smoother:
    """An exponential average of transforms, by their stamps.

    It starts afresh when the stamp does not advance, so stills never colour one another, and when
    the mean colour jumps, as it does when a lamp is switched: the old correction would flash.
    """

    def __init__(self, time_constant_s: float) -> None:
        self._time_constant_s = time_constant_s
        self._transform: ColourTransform | None = None
        self._stamp_ns = 0
        self._colour = np.zeros(3)

    def reset(self) -> None:
        self._transform = None

    def __call__(self, new: ColourTransform, thumbnail: Pixels, stamp_ns: int) -> ColourTransform:
        colour = np.array(cv2.mean(thumbnail)[:3])
        elapsed_s = (stamp_ns - self._stamp_ns) / 1e9
        continuous = elapsed_s > 0 and np.abs(colour - self._colour).max() < SUDDEN_CHANGE_LEVELS
        if self._transform and self._time_constant_s and continuous:
            share = -math.expm1(-elapsed_s / self._time_constant_s)
            new = self._transform.with_detail_of(new).towards(new, share)
        self._transform, self._stamp_ns, self._colour = new, stamp_ns, colour
        return new
