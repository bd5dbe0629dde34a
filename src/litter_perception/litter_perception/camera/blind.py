"""Tells a frame that shows nothing from one that shows no litter."""

import cv2

from litter_perception.arrays import Pixels
from litter_perception.camera.networks.pixels import network_input

THUMBNAIL_PX = (160, 96)
MIN_CONTRAST_LEVELS = 4


def is_blind(image_bgr: Pixels) -> bool:
    """True in the dark, in glare and in thick silt, where nothing has an edge."""
    # The median removes noise and marine snow, which show even when nothing else does.
    thumbnail = cv2.medianBlur(network_input(image_bgr, *THUMBNAIL_PX)[0], 3)
    contrast = cv2.absdiff(thumbnail, cv2.blur(thumbnail, (9, 9)))
    return bool(contrast.max() < MIN_CONTRAST_LEVELS)
