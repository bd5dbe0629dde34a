"""Masks as equally long lists of outline pixels, so that all instances are measured at once."""

from collections.abc import Sequence

import cv2
import numpy as np

from litter_perception.arrays import Array
from litter_perception.segmentation import Region

OUTLINE_POINTS = 48


def outline_pixels(regions: Sequence[Region]) -> Array:
    """`[region][point][x, y]`, spread evenly along the outer edge of all of a region's parts."""
    if not regions:
        return np.empty((0, OUTLINE_POINTS, 2), np.int32)
    outlines = [_outline(region) for region in regions]
    lengths = np.array([len(outline) for outline in outlines])[:, None]
    starts = np.cumsum(lengths, axis=0) - lengths
    return np.concatenate(outlines)[
        starts + np.arange(OUTLINE_POINTS) * lengths // OUTLINE_POINTS, 0
    ]


def _outline(region: Region) -> Array:
    parts, _ = cv2.findContours(
        region.mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE, offset=region.box[:2]
    )
    if len(parts) == 1:
        return parts[0]
    return np.concatenate(parts) if parts else np.array([[region.box[:2]]], np.int32)
