"""The part of the picture in which the vehicle sees itself."""

from pathlib import Path

import cv2
import numpy as np

from litter_perception.arrays import Mask
from litter_perception.errors import InputError, SettingsError
from litter_perception.image_codec import decode_image
from litter_perception.segmentation import Region


class IgnoreMask:
    """A picture that is white where nothing is to be reported. It stretches to fit any frame."""

    def __init__(self, path: Path) -> None:
        try:
            pixels = np.atleast_3d(decode_image(path.expanduser().read_bytes()))
        except OSError as error:
            raise SettingsError(f"cannot read ignore_mask {path}: {error.strerror}") from None
        except InputError as error:
            raise SettingsError(f"ignore_mask {path}: {error}") from None
        # Half of the brightest value suits masks of 0 and 1, 16 bits and JPEG's ringing alike.
        brightness = pixels[..., :3].max(axis=2)
        self._drawn = brightness > brightness.max() / 2
        if pixels.shape[2] == 4:
            self._drawn &= pixels[..., 3] > 0
        if self._drawn.all():
            raise SettingsError(f"ignore_mask {path} covers all; make it black where to look")
        self._fitted = self._drawn

    def fitted(self, width: int, height: int) -> Mask:
        fitted = self._fitted
        if fitted.shape != (height, width):
            drawn = self._drawn.view(np.uint8)
            fitted = cv2.resize(drawn, (width, height), interpolation=cv2.INTER_NEAREST_EXACT) > 0
            self._fitted = fitted
        return fitted

    def trim(self, region: Region, width: int, height: int) -> Region | None:
        """What is left of a region outside the mask; None if most of it lies inside."""
        left = region.mask & ~self.fitted(width, height)[region.box.slices]
        if 2 * np.count_nonzero(left) < region.area:
            return None
        return Region.from_mask(left, region.box.x, region.box.y)
