"""A preview as the page shows it."""

import time
from collections.abc import Sequence

import cv2

from litter_console.board import Picture, Shape
from litter_perception.drawing import Tag, tag_instances
from litter_perception.fusion.target import Target
from litter_perception.segmentation import Segmentation

OUTLINE_ERROR_SHARE = 0.0015
"""Of the picture's longer side: about a pixel on a screen."""


def picture_of(jpeg: bytes, result: Segmentation, targets: Sequence[Target | None]) -> Picture:
    error_px = OUTLINE_ERROR_SHARE * max(result.width, result.height)
    shapes = [_shape(tag, error_px) for tag in tag_instances(result, targets)]
    return Picture(jpeg, result.width, result.height, result.stamp_ns, shapes, time.monotonic())


def _shape(tag: Tag, error_px: float) -> Shape:
    outlines = (cv2.approxPolyDP(one, error_px, closed=True) for one in tag.outlines())
    return Shape(
        outlines=[one.ravel().tolist() for one in outlines if len(one) > 1],
        box=tag.region.box,
        caption=tag.caption,
        colour="#" + bytes(tag.colour_bgr[::-1]).hex(),
        target_id=tag.target.id if tag.target else 0,
        rejected=tag.rejected,
    )
