"""The correction that every enhancer produces. It changes colours and never moves a pixel."""

from dataclasses import dataclass, field, fields, replace

import cv2
import numpy as np

from litter_perception.arrays import Floats, Pixels

THUMBNAIL_PX = 128
"""Transforms are estimated from a square thumbnail of this side."""
MAX_GAIN = 2.0
MAX_OFFSET = 0.5
COARSE_CELLS = 8


@dataclass(frozen=True, eq=False)
class ColourTransform:
    """Curves, then a mix of channels, then a gain and an offset that vary over the picture.

    Channels are in BGR order and 1 is full scale. The defaults change nothing.
    """

    curves: Floats = field(default_factory=lambda: np.linspace([0.0] * 3, [1.0] * 3, 256))
    """(256, 3): what each level of each channel becomes."""
    mix: Floats = field(default_factory=lambda: np.eye(3, 4))
    """(3, 4): an affine map of colours."""
    gain: Floats = field(default_factory=lambda: np.ones((1, 1, 3)))
    """(rows, columns, 3), stretched over the picture; up to `MAX_GAIN`."""
    offset: Floats = field(default_factory=lambda: np.zeros((1, 1, 3)))
    """As `gain`; within `MAX_OFFSET` of zero."""

    def towards(self, other: "ColourTransform", share: float) -> "ColourTransform":
        """The transform `share` of the way from this one to `other`."""
        parts = ((getattr(self, one.name), getattr(other, one.name)) for one in fields(self))
        return ColourTransform(*(own + share * (others - own) for own, others in parts))

    def with_detail_of(self, newer: "ColourTransform") -> "ColourTransform":
        """Keeps only the coarse part of this shading; old detail would trail moving objects."""
        if len(newer.gain) <= COARSE_CELLS:
            return self
        return replace(
            self,
            gain=newer.gain + _coarse(self.gain - newer.gain),
            offset=newer.offset + _coarse(self.offset - newer.offset),
        )

    def apply(self, image_bgr: Pixels) -> Pixels:
        # All in 8 bits and in place: at video sizes the cost is memory traffic.
        result = cv2.LUT(image_bgr, _to_bytes(255 * self.curves[None]))
        cv2.transform(result, self.mix * (1, 1, 1, 255), dst=result)
        if np.any(self.gain != 1) or np.any(self.offset != 0):
            size = result.shape[1::-1]
            gain_step = MAX_GAIN / 256
            shading = cv2.resize(_to_bytes(self.gain / gain_step), size)
            cv2.multiply(result, shading, dst=result, scale=gain_step)
            cv2.resize(_to_bytes(255 * self.offset + 128), size, dst=shading)
            cv2.addWeighted(result, 1, shading, 1, -128, dst=result)
        return result


def _coarse(shading: Floats) -> Floats:
    cells = cv2.resize(shading, (COARSE_CELLS, COARSE_CELLS), interpolation=cv2.INTER_AREA)
    return cv2.resize(cells, shading.shape[1::-1])


def _to_bytes(levels: Floats) -> Pixels:
    return np.ascontiguousarray(levels.round().clip(0, 255), np.uint8)
