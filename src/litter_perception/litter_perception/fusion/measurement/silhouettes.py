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
    widths_rad = np.ptp(width_normals(centres) @ outlines.transpose(0, 2, 1), axis=2)
    return Silhouettes(
        viewpoint,
        outlines,
        centres,
        widths_rad + lens.pixel_rad,
        spans_rad,
        depth=np.ptp((flat @ centres[..., None])[..., 0], axis=1) / distance,
        cut=gaps_px.min(axis=1) <= tuning.FRAME_EDGE * lens.height,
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
