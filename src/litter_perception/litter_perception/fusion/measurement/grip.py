"""Where to hold a strand or a ring, such as a rope or a tire, whose middle is not on it."""

from dataclasses import dataclass

import cv2
import numpy as np

from litter_perception.arrays import Array, Floats, Mask
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.fields_of_view import Frustum
from litter_perception.fusion.geometry.rig import world_rays
from litter_perception.segmentation import Region

WORKING_SIDE_PX = 128
UPWARD_COST = 4.0
REACH_RADII = 3.0
"""The material within this many of its own radii decides the strand's direction."""


@dataclass(frozen=True, eq=False)
class Strand:
    """A point on the material's midline, as rays, so that it holds at any range."""

    origin_m: Floats
    rays: Floats
    """To that point, and to one a little farther along the material."""
    width_rad: float


def find_strand(region: Region, frustum: Frustum) -> Strand | None:
    """None for a solid object."""
    mask, step_px = _working_mask(region.mask)
    material = cv2.findNonZero(mask).reshape(-1, 2)
    depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
    hull = np.zeros_like(mask)
    cv2.fillConvexPoly(hull, cv2.convexHull(material), 1)
    middle_xy = material.mean(axis=0)
    column, row = np.rint(middle_xy).astype(int)
    fills_hull = len(material) > tuning.STRAND_SOLIDITY * np.count_nonzero(hull)
    is_blob = len(material) < tuning.STRAND_CIRCLES * np.pi * float(depth.max()) ** 2
    if (fills_hull or is_blob) and depth[row, column] >= depth.max() / 2:
        return None
    grip_xy = _midline_pixel(depth, middle_xy)
    radius = max(float(depth[grip_xy[1], grip_xy[0]]) - 0.3, 0.5)
    near = material[np.hypot(*(material - grip_xy).T) <= REACH_RADII * radius + 2]
    offsets = near - near.mean(axis=0)
    along_xy = np.linalg.eigh(offsets.T @ offsets)[1][:, -1]
    pixels_xy = (np.array([grip_xy, grip_xy + along_xy]) - 0.5) * step_px - 0.5 + region.box[:2]
    rays = world_rays(frustum.lens, frustum.viewpoint, pixels_xy)
    return Strand(frustum.viewpoint.origin_m, rays, 2 * radius * step_px * frustum.lens.pixel_rad)


def _working_mask(mask: Mask) -> tuple[Array, int]:
    """The mask with an empty border, at a size that bounds the work, and its pixels' size."""
    step_px = -(-max(mask.shape) // WORKING_SIDE_PX)
    padded = cv2.copyMakeBorder(mask * np.uint8(255), *[step_px, 2 * step_px] * 2, 0, value=0)
    height, width = (side // step_px for side in padded.shape)
    whole_cells = padded[: height * step_px, : width * step_px]
    small = cv2.resize(whole_cells, (width, height), interpolation=cv2.INTER_AREA)
    return (small >= (small.max() + 1.0) // 2).astype(np.uint8), step_px


def _midline_pixel(depth: Floats, middle_xy: Floats) -> Array:
    """The point of the material's midline that is nearest to the middle, and not on a frill."""
    crest = cv2.dilate(depth, np.ones((3, 3), np.uint8))
    midline = (depth >= crest - 0.4) & (depth >= 0.6 * depth.max())
    pixels_xy = np.argwhere(midline)[:, ::-1]
    # A ring is best held at its left or right, where its height does not blur its outline.
    return pixels_xy[np.hypot(*((pixels_xy - middle_xy) * (1, UPWARD_COST)).T).argmin()]
