"""An object's extent, main axis and grasp, from one mask and the object's position.

The object is taken for a level footprint with a round cross-section, like a bottle, rope or tire.
Seen at a slant, its thickness smears the footprint away from the camera, so that is taken out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from litter_perception.arrays import Array, Floats, Mask
from litter_perception.fusion.sightings import CAMERA, Look, Sightings
from litter_perception.fusion.silhouettes import lay_flat, map_rays
from litter_perception.fusion.target import Grasp
from litter_perception.geometry.lens import Lens
from litter_perception.segmentation import Instance, Region

SHAPES_PER_LOOK = 4
"""Bounds the cost of a keyframe, however many targets are in view."""
CUT_QUALITY = 0.02
QUALITY_KEPT = 0.9
"""An old view loses this much with each new one, so that a shape follows an object that turns."""
WORKING_SIDE_PX = 128
SAMPLES = 300
GRASP_REACH = 3.0
"""The material within this many of its own radii decides the grasp's direction."""
TUBE_AREA = 4.0
"""A mask this many times its largest inscribed circle is a tube or ring, and not a sheet."""
SHEET_HALF_HEIGHT_M = 0.03


@dataclass(frozen=True, eq=False)
class Shape:
    extent_m: Floats
    axis: Floats
    grasp: Grasp
    """Its position is relative to the object's centre, so that it follows the track."""


def update_shapes(
    tracks: Array,
    rows: Array,
    instances: Sequence[Instance],
    sightings: Sightings,
    camera: Lens,
) -> None:
    """Measures again the tracks that this keyframe shows at least about as well as any before.

    `rows` holds each instance's track, or -1.
    """
    columns = np.flatnonzero(rows >= 0)
    columns = columns[tracks["ranged"][rows[columns]]]
    seen, look = tracks[rows[columns]], sightings.look
    sight_m = seen["position_m"] - look.origin_m
    range_m = np.linalg.norm(sight_m, axis=1).clip(0.05)
    shown = (sightings.size_rad[columns] * range_m / seen["size_m"][:, CAMERA]).clip(max=1)
    steepness = 0.2 + np.abs(sight_m[:, 2]) / range_m
    quality = steepness / range_m * shown**2 * np.where(sightings.cut[columns], CUT_QUALITY, 1)
    for notes in seen["notes"][~sightings.cut[columns]]:
        notes.shape_quality *= QUALITY_KEPT
    best = np.array([notes.shape_quality for notes in seen["notes"]])
    # Those that gain most go first, and the rest wait for the next keyframe.
    for slot in np.argsort(best / quality - 1e-3 * quality, kind="stable")[:SHAPES_PER_LOOK]:
        if quality[slot] > best[slot]:
            notes, region = seen["notes"][slot], instances[columns[slot]].region
            notes.shape = measure_shape(region, camera, look, seen["position_m"][slot])
            tracks["length_m"][rows[columns[slot]]] = notes.shape.extent_m[0]
            notes.shape_quality = float(quality[slot])


def measure_shape(region: Region, camera: Lens, look: Look, centre_m: Floats) -> Shape:
    mask, step_px = _working_mask(region.mask)
    depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
    material = cv2.findNonZero(mask).reshape(-1, 2)
    grip = _grip_pixel(depth, material.mean(axis=0))
    radius = max(float(depth[grip[1], grip[0]]) - 0.3, 0.5)
    near_grip = material[np.hypot(*(material - grip).T) <= GRASP_REACH * radius + 2]
    groups = [grip + np.eye(3, 2, -1), _thin_out(material), _thin_out(near_grip)]
    pixels_xy = (np.concatenate(groups) - 0.5) * step_px - 0.5 + region.box[:2]

    flat = lay_flat(map_rays(camera, look, pixels_xy)[None])[0]
    sight_m = centre_m - look.origin_m
    normal = np.cross(flat[1] - flat[0], flat[2] - flat[0])
    normal *= np.sign(normal @ flat[0]) / np.linalg.norm(normal)
    points_m = flat * max(sight_m @ normal, 0.01) / (flat[0] @ normal)
    (grip_m, *steps_m), whole_m, local_m = np.split(points_m, [3, 3 + len(groups[1])])

    smear_m = (np.array(steps_m) - grip_m) * radius
    radius_m = radius * step_px * camera.pixel_rad * float(np.linalg.norm(grip_m))
    axis, along = (_main_axis(group_m, smear_m, normal) for group_m in (whole_m, local_m))
    sides = np.array([axis, np.cross(normal, axis)])
    excess_m = 2 * (np.linalg.norm(smear_m @ sides.T, axis=0) - radius_m)
    extent_m = np.maximum(np.ptp(whole_m @ sides.T, axis=0) - excess_m, 2 * radius_m)
    is_tube = len(material) > TUBE_AREA * np.pi * float(depth.max()) ** 2
    half_height_m = radius_m if is_tube else min(radius_m, SHEET_HALF_HEIGHT_M)
    grasp = Grasp(
        grip_m - half_height_m * normal - sight_m,
        np.column_stack([along, np.cross(normal, along), normal]),
        2 * radius_m,
    )
    return Shape(np.append(extent_m, 2 * half_height_m), axis, grasp)


def _working_mask(mask: Mask) -> tuple[Array, int]:
    """The mask with an empty border, at a size that bounds the work, and its pixels' size."""
    step_px = -(-max(mask.shape) // WORKING_SIDE_PX)
    padded = cv2.copyMakeBorder(mask * np.uint8(255), *[step_px, 2 * step_px] * 2, 0, value=0)
    height, width = (side // step_px for side in padded.shape)
    whole_cells = padded[: height * step_px, : width * step_px]
    small = cv2.resize(whole_cells, (width, height), interpolation=cv2.INTER_AREA)
    return (small >= (small.max() + 1.0) // 2).astype(np.uint8), step_px


def _grip_pixel(depth: Floats, middle_xy: Floats) -> Array:
    """The point of the material's midline that is nearest to the middle, and not on a frill."""
    crest = cv2.dilate(depth, np.ones((3, 3), np.uint8))
    midline = (depth >= crest - 0.4) & (depth >= 0.6 * depth.max())
    pixels_xy = np.argwhere(midline)[:, ::-1]
    return pixels_xy[np.hypot(*(pixels_xy - middle_xy).T).argmin()]


def _thin_out(pixels_xy: Array) -> Array:
    # Golden-ratio steps cannot fall in with the mask's rows, as even ones may.
    if len(pixels_xy) <= SAMPLES:
        return pixels_xy
    return pixels_xy[(np.arange(SAMPLES) * 0.618034 % 1 * len(pixels_xy)).astype(int)]


def _main_axis(points_m: Floats, smear_m: Floats, normal: Floats) -> Floats:
    offsets_m = points_m - points_m.mean(axis=0)
    spread_m2 = offsets_m.T @ offsets_m / len(points_m) - smear_m.T @ smear_m / 3
    axis = np.linalg.eigh(spread_m2 - np.outer(normal, normal))[1][:, -1]
    return axis * np.copysign(1, axis[np.abs(axis).argmax()])
