"""Convex outlines in widths of the frame, which may reach beyond its edges."""

import cv2
import numpy as np
import shapely

from litter_perception.arrays import Floats
from litter_perception.segmentation import Region

EDGE_SHARE = 0.01
HIDDEN_SHARE = 0.6
"""How far an object that the frame cuts off is taken to go on, for each unit that shows."""
MIN_DEPTH = 0.05
"""A homography that divides by less has put the point beside or behind the camera."""


def outline_of(region: Region, width_px: int) -> shapely.Polygon:
    contours, _ = cv2.findContours(
        region.mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    corners_px = cv2.convexHull(np.concatenate(contours))[:, 0] + np.add(region.box[:2], 0.5)
    hull = shapely.multipoints(corners_px).convex_hull.buffer(0.5, quad_segs=1).simplify(0.25)
    return shapely.transform(hull, lambda points_px: points_px / width_px)


def with_hidden_part(outline: shapely.Polygon, view: shapely.Polygon) -> shapely.Polygon:
    """Carried on beyond each edge of the frame that it touches."""
    low, high = np.reshape(outline.bounds, (2, 2))
    view_low, view_high = np.reshape(view.bounds, (2, 2))
    outward = (high > view_high - EDGE_SHARE).astype(int) - (low < view_low + EDGE_SHARE)
    corners = shapely.get_coordinates(outline)
    shifts = np.diag(outward * (high - low) * HIDDEN_SHARE)
    return shapely.multipoints(np.vstack([corners, *(corners + shifts[:, None])])).convex_hull


def moved(outline: shapely.Polygon, homography: Floats) -> shapely.Polygon | None:
    """None once the camera has passed it."""
    corners = shapely.get_coordinates(outline)
    points = np.c_[corners, np.ones(len(corners))] @ (homography / homography[2, 2]).T
    if points[:, 2].min() < MIN_DEPTH:
        return None
    hull = shapely.multipoints(points[:, :2] / points[:, 2:]).convex_hull
    return hull if hull.area else None


def iou(one: shapely.Polygon, other: shapely.Polygon) -> float:
    shared = one.intersection(other).area
    return shared / (one.area + other.area - shared) if shared else 0.0


def share_inside(part: shapely.Polygon, whole: shapely.Polygon) -> float:
    return part.intersection(whole).area / part.area
