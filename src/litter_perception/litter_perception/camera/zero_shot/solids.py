"""Masks with their holes filled, and without the stray pieces that would blow up their boxes."""

import cv2
import numpy as np

from litter_perception.arrays import Mask, Pixels
from litter_perception.camera.regions import filled
from litter_perception.segmentation import Box

MIN_PIECE_SHARE = 0.1
"""Of the pixels of a mask's largest piece."""


def solids_of(masks: Mask) -> Pixels:
    solids = np.zeros(masks.shape, np.uint8)
    for whole, whole_solid in zip(masks.view(np.uint8), solids, strict=True):
        box = Box(*cv2.boundingRect(whole))
        if box.width:
            whole_solid[box.slices] = _solid(whole[box.slices])
    return solids


def _solid(mask: Pixels) -> Pixels:
    count, pieces = cv2.connectedComponents(mask)
    if count == 2:
        return filled(mask)
    inside = mask.view(bool)
    piece_of_pixel = pieces[inside]
    areas = np.bincount(piece_of_pixel)
    is_kept = (areas >= MIN_PIECE_SHARE * areas.max())[piece_of_pixel]
    kept = np.zeros_like(mask)
    kept[inside] = is_kept
    solid = filled(kept)
    # Strays that lie in a hole have just been painted over.
    solid[inside] = is_kept
    return solid
