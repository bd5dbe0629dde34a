"""Small pictures of single objects."""

import cv2
import numpy as np

from litter_perception.arrays import Pixels
from litter_perception.image_codec import encode_image
from litter_perception.segmentation import Box, Region

CONTEXT = 1.6
MIN_SIDE_PX = 48


def crop_around(
    image_bgr: Pixels,
    box: Box,
    side_px: int,
    outline: tuple[Region, tuple[int, int, int]] | None = None,
) -> Pixels:
    """A square around a box. `outline` is a region to draw on it, and a BGR colour."""
    window_px = max(MIN_SIDE_PX, CONTEXT * max(box.width, box.height))
    window_px = min(window_px, max(image_bgr.shape[:2]))
    centre = np.array([box.x + box.width / 2, box.y + box.height / 2])
    # The window slides to stay inside the picture, or is centred on one that is too narrow.
    slack = np.array(image_bgr.shape[1::-1]) - window_px
    corner = np.where(slack < 0, slack / 2, np.clip(centre - window_px / 2, 0, np.abs(slack)))
    scale = side_px / window_px
    shift = (0.5 - corner) * scale - 0.5
    crop = cv2.warpAffine(image_bgr, np.c_[np.eye(2) * scale, shift], (side_px, side_px))
    if outline is None:
        return crop
    region, colour_bgr = outline
    contours, _ = cv2.findContours(
        region.mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=region.box[:2]
    )
    scaled = [(contour * scale + shift).round().astype(np.int32) for contour in contours]
    return cv2.polylines(crop, scaled, True, colour_bgr, 1, cv2.LINE_AA)


def as_jpeg(image_bgr: Pixels) -> bytes:
    return encode_image(image_bgr, ".jpg", (cv2.IMWRITE_JPEG_QUALITY, 85))
