"""Geometry on masks that are cut to their boxes."""

import cv2
import numpy as np

from litter_perception.arrays import Floats, Pixels
from litter_perception.camera.grids import cell_shares
from litter_perception.segmentation import Box, Region


def region_from_logits(logits: Floats, width: int, height: int) -> Region | None:
    """Where a coarse map that spans the frame is positive. Only that box is ever enlarged."""
    box = Box(*cv2.boundingRect((logits > 0).view(np.uint8)))
    if box.width == 0:
        return None
    scale = np.array([width / logits.shape[1], height / logits.shape[0]])
    frame_tform_map = np.column_stack([np.diag(scale), (scale - 1) / 2])
    return warp_positive(logits, box, frame_tform_map, width, height)


def warp_positive(
    values: Floats, box: Box, frame_tform_map: Floats, width: int, height: int
) -> Region | None:
    """The frame's pixels at which `values`, positive only inside `box`, warp to above zero."""
    xs, ys = (box.x - 1, box.x + box.width), (box.y - 1, box.y + box.height)
    corners = np.array([(x, y, 1) for x in xs for y in ys]) @ frame_tform_map.T
    low = np.floor(corners.min(axis=0)).clip(0, (width, height)).astype(int)
    high = np.ceil(corners.max(axis=0) + 1).clip(0, (width, height)).astype(int)
    if (high <= low).any():
        return None
    patch_tform_map = np.column_stack([frame_tform_map[:, :2], frame_tform_map[:, 2] - low])
    patch = cv2.warpAffine(
        values, patch_tform_map, (high - low).tolist(), borderMode=cv2.BORDER_REPLICATE
    )
    return Region.from_mask(patch > 0, *low.tolist())


def cell_cover(region: Region, width: int, height: int, rows: int, columns: int) -> Floats:
    """The share that a region fills of each cell of a grid that spans the frame."""
    box = region.box
    down = cell_shares(region.mask, rows, box.height, -box.y, height)
    across = cell_shares(region.mask, columns, box.width, -box.x, width)
    return down @ region.mask.astype(np.float32) @ across.T


def filled(mask: Pixels) -> Pixels:
    """Without its holes."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(mask.copy(), contours, -1, 1, cv2.FILLED)


def grown_box(box: Box, margin_px: int) -> Box:
    x, y, width, height = box
    return Box(x - margin_px, y - margin_px, width + 2 * margin_px, height + 2 * margin_px)


def moved(region: Region, right: int, down: int) -> Region:
    box = region.box
    return Region(box._replace(x=box.x + right, y=box.y + down), region.mask)


def share_inside(part: Region, whole: Region) -> float:
    return part.overlap(whole) / part.area


def union(first: Region, second: Region) -> Region:
    x, y = min(first.box.x, second.box.x), min(first.box.y, second.box.y)
    parts = [moved(one, -x, -y) for one in (first, second)]
    width = max(part.box.x + part.box.width for part in parts)
    height = max(part.box.y + part.box.height for part in parts)
    mask = parts[0].full_mask(width, height) | parts[1].full_mask(width, height)
    return Region(Box(x, y, width, height), mask)
