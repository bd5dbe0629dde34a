"""A frame's instances as directions in space."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from litter_perception.arrays import Floats, Mask
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.rig import world_rays
from litter_perception.fusion.geometry.viewpoint import Viewpoint, dot, unit
from litter_perception.fusion.measurement.detections import width_normals
from litter_perception.fusion.measurement.outlines import outline_pixels
from litter_perception.geometry.lens import Lens
from litter_perception.segmentation import Region


@dataclass(frozen=True, eq=False)
class Silhouettes:
    """A row for each instance. Directions are unit vectors in the world."""

    viewpoint: Viewpoint
    outlines: Floats
    """`[instance][point]`, the rays along each mask's edge."""
    centres: Floats
    """The rays to the centres of the objects' boxes."""
    widths_rad: Floats
    """Along each of `width_normals`."""
    spans_rad: Floats
    """The width and height of each mask."""
    depth: Floats
    """The most that each object can reach along the line of sight, for each metre of range."""
    cut: Mask
    beyond: Floats
    """Where the rest of a cut object lies, along the first and the third of `width_normals`."""

    @property
    def size_rad(self) -> Floats:
        return np.hypot(*self.spans_rad.T)


def trace_silhouettes(regions: Sequence[Region], lens: Lens, viewpoint: Viewpoint) -> Silhouettes:
    outlines = world_rays(lens, viewpoint, outline_pixels(regions))
    flat = _lay_flat(outlines)
    offsets = flat - flat.mean(axis=1, keepdims=True)
    axes = np.linalg.eigh(offsets.transpose(0, 2, 1) @ offsets)[1]
    along = axes.transpose(0, 2, 1) @ flat.transpose(0, 2, 1)
    centres = (axes @ ((along.min(axis=2) + along.max(axis=2)) / 2)[..., None])[..., 0]
    distance = np.linalg.norm(centres, axis=1)
    centres /= distance[:, None]

    boxes = np.array([region.box for region in regions]).reshape(-1, 4)
    spans_rad = boxes[:, 2:] * lens.pixel_rad
    boxes[:, 2:] += boxes[:, :2]
    gaps_px = np.hstack([boxes[:, :2], (lens.width, lens.height) - boxes[:, 2:]])
    normals = width_normals(centres)
    sides = normals @ outlines.transpose(0, 2, 1)
    low, high = sides.min(axis=2), sides.max(axis=2)
    widths_rad = high - low + lens.pixel_rad
    # What stands higher in the picture than it is wide does not lie flat, and has its centre
    # in the middle of its outline.
    upright = (widths_rad[:, 2] / widths_rad[:, 0] - tuning.FLAT_ASPECT).clip(0, 1)[:, None]
    centres = unit(centres + np.einsum("nk,nki->ni", (low + high) / 4 * upright, normals))
    # At the left and the top, the rest of the object lies to port and upward.
    at_edge = (gaps_px <= tuning.FRAME_EDGE * lens.height) * 1.0
    outward = (at_edge[:, :2] - at_edge[:, 2:]) @ viewpoint.rotation[:, 1:].T
    return Silhouettes(
        viewpoint,
        outlines,
        centres,
        widths_rad,
        spans_rad,
        depth=np.ptp((flat @ centres[..., None])[..., 0], axis=1) / distance,
        cut=at_edge.sum(axis=1) > 0,
        beyond=dot(normals[:, ::2], outward[:, None]),
    )


def _lay_flat(rays: Floats) -> Floats:
    """Where each object's rays meet a level plane about one metre away.

    Most litter lies flat, so perspective enlarges its near half. Seen edge-on, a plane that faces
    the camera serves instead.
    """
    middle = unit(rays.mean(axis=1))
    level = (rays[..., 2] * np.sign(middle[:, 2:])).min(axis=1) > tuning.MIN_DEPRESSION_SINE
    normal = np.where(level[:, None], np.sign(middle[:, 2:]) * [0, 0, 1], middle)
    reach = (rays @ normal[..., None]).clip(tuning.MIN_DEPRESSION_SINE)
    return rays * (dot(middle, normal)[:, None, None] / reach)
