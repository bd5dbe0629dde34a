"""A frame's instances as directions in space."""

from dataclasses import dataclass

import numpy as np

from litter_perception.arrays import Floats, Mask
from litter_perception.errors import InputError
from litter_perception.fusion.outlines import outline_pixels
from litter_perception.fusion.sightings import Look
from litter_perception.geometry.lens import Lens
from litter_perception.segmentation import Segmentation

OPTICAL_ROT_CAMERA = np.array([[0.0, -1.0, 0.0], [0.0, 0.0, -1.0], [1.0, 0.0, 0.0]])
"""Turns forward-port-up coordinates into optical ones."""
FRAME_ROT_CAMERA = {"optical": OPTICAL_ROT_CAMERA, "flu": np.eye(3), "frd": np.diag([1.0, -1, -1])}
MIN_DEPRESSION_SINE = 0.12
EDGE_SHARE = 0.005


@dataclass(frozen=True, eq=False)
class Silhouettes:
    """A row for each instance. Directions are unit vectors in the map."""

    look: Look
    outlines: Floats
    """`[instance][point]`, the rays along each mask's edge."""
    centres: Floats
    """The rays to the centres of the objects' boxes."""
    spans_rad: Floats
    """The width and height of each mask."""
    depth: Floats
    """The most that each object can reach along the line of sight, for each metre of range."""
    cut: Mask

    @property
    def size_rad(self) -> Floats:
        return np.hypot(*self.spans_rad.T)


def frame_rot_camera(axes: str, frame_id: str, vehicle_rot_frame: Floats) -> Floats:
    """Turns forward-port-up coordinates into those of the image's frame."""
    if axes != "auto":
        return FRAME_ROT_CAMERA[axes]
    # A body frame has Y level. An optical frame has X level, and Y too only if it looks down.
    x_rise, y_rise, _ = np.abs(vehicle_rot_frame[2])
    if "optical" not in frame_id.lower() and y_rise < max(x_rise, 0.3):
        raise InputError(
            f"the image's frame '{frame_id}' may not be optical (Z forward, Y down); stamp images "
            "with the optical frame, or set camera_axes to optical, flu or frd"
        )
    return OPTICAL_ROT_CAMERA


def map_rays(camera: Lens, look: Look, pixels_xy: Floats) -> Floats:
    return camera.rays(pixels_xy) @ (OPTICAL_ROT_CAMERA @ look.rotation.T)


def lay_flat(rays: Floats) -> Floats:
    """Where each object's rays meet the plane that it lies in, if it is about one metre away.

    Litter lies level. Seen edge-on, a level plane says nothing, and one facing the camera serves.
    """
    middle = rays.mean(axis=1)
    middle /= np.linalg.norm(middle, axis=1, keepdims=True)
    level = (rays[..., 2] * np.sign(middle[:, 2:])).min(axis=1) > MIN_DEPRESSION_SINE
    normal = np.where(level[:, None], np.sign(middle[:, 2:]) * [0, 0, 1], middle)
    reach = (rays @ normal[..., None]).clip(MIN_DEPRESSION_SINE)
    return rays * ((middle * normal).sum(axis=1)[:, None, None] / reach)


def trace_silhouettes(segmentation: Segmentation, camera: Lens, look: Look) -> Silhouettes:
    regions = [instance.region for instance in segmentation.instances]
    outlines = map_rays(camera, look, outline_pixels(regions))
    flat = lay_flat(outlines)
    offsets = flat - flat.mean(axis=1, keepdims=True)
    axes = np.linalg.eigh(offsets.transpose(0, 2, 1) @ offsets)[1]
    along = axes.transpose(0, 2, 1) @ flat.transpose(0, 2, 1)
    centres = (axes @ ((along.min(axis=2) + along.max(axis=2)) / 2)[..., None])[..., 0]
    distance = np.linalg.norm(centres, axis=1)
    centres /= distance[:, None]

    boxes = np.array([region.box for region in regions]).reshape(-1, 4)
    spans_rad = boxes[:, 2:] * camera.pixel_rad
    boxes[:, 2:] += boxes[:, :2]
    gaps_px = np.hstack([boxes[:, :2], (camera.width, camera.height) - boxes[:, 2:]])
    return Silhouettes(
        look,
        outlines,
        centres,
        spans_rad,
        depth=np.ptp((flat @ centres[..., None])[..., 0], axis=1) / distance,
        cut=gaps_px.min(axis=1) <= EDGE_SHARE * camera.height,
    )
