"""The ways in which a mask goes wrong. `size` is the frame's width and height."""

import cv2
import numpy as np
from numpy.random import Generator

from litter_perception.arrays import Floats, Mask
from litter_perception.segmentation import Box, Region

PART_SHARE = 0.35
ROUGHNESS = 0.1
"""As a share of a mask's thickness. It leaves a median IoU of 0.83, as real masks have."""


def roughen(region: Region, size: tuple[int, int], rng: Generator) -> Region | None:
    """Shifts a mask, and makes its edge wander."""
    mask = region.mask
    edge_px = sum(np.count_nonzero(np.diff(mask, axis=a, prepend=0, append=0)) for a in (0, 1))
    sigma_px = max(ROUGHNESS * 4 * region.area / edge_px, 0.7)
    margin = int(2 * sigma_px) + 2
    soft = cv2.GaussianBlur(np.pad(mask, margin).astype(np.float32), (0, 0), sigma_px)
    level = rng.uniform(0.3, 0.6) + cv2.resize(rng.normal(0, 0.15, (4, 4)), soft.shape[::-1])
    x, y = (np.rint(rng.normal(region.box[:2], 0.7 * sigma_px)).astype(int) - margin).tolist()
    return _placed(soft > level.clip(0.05), x, y, size)


def part(region: Region, side_rad: float) -> Region | None:
    rows, columns = np.indices(region.mask.shape)
    along = columns * np.cos(side_rad) + rows * np.sin(side_rad)
    kept = along <= np.quantile(along[region.mask], PART_SHARE)
    return Region.from_mask(region.mask & kept, *region.box[:2])


def bloat(region: Region, size: tuple[int, int]) -> Region | None:
    """Takes in the seabed around it, to about three times its area."""
    x, y, width, height = region.box
    return ellipse(np.array([x + width / 2, y + height / 2]), 1.6 * np.array([width, height]), size)


def ellipse(centre_px: Floats, axes_px: Floats, size: tuple[int, int]) -> Region | None:
    width, height = np.ceil(axes_px).astype(int).tolist()
    x, y = np.rint(centre_px - axes_px / 2).astype(int).tolist()
    return _placed(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, height)) > 0, x, y, size)


def _placed(mask: Mask, x: int, y: int, size: tuple[int, int]) -> Region | None:
    box = Box(x, y, *mask.shape[::-1]).intersection(Box(0, 0, *size))
    if box is None:
        return None
    return Region.from_mask(mask[box._replace(x=box.x - x, y=box.y - y).slices], box.x, box.y)
