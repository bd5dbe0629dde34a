"""Boxes on the vehicle, such as its gripper and basket, in which nothing is a target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from litter_perception.arrays import Floats, Mask
from litter_perception.fusion.sightings import CAMERA, RANGE, Sightings
from litter_perception.geometry.transforms import apply


@dataclass(frozen=True, eq=False)
class Volume:
    """A box where it was at one moment."""

    box_tform_map: Floats
    half_size_m: Floats


def contained(volumes: Sequence[Volume], points_m: Floats) -> Mask:
    inside = np.zeros(len(points_m), bool)
    for volume in volumes:
        inside |= (np.abs(apply(volume.box_tform_map, points_m)) <= volume.half_size_m).all(axis=1)
    return inside


def crossed(volumes: Sequence[Volume], origin_m: Floats, points_m: Floats) -> Mask:
    """Whether the line of sight to each point meets a box."""
    met = np.zeros(len(points_m), bool)
    for volume in volumes:
        start_m = apply(volume.box_tform_map, origin_m)
        steps_m = apply(volume.box_tform_map, points_m) - start_m
        steps_m[steps_m == 0] = 1e-12
        faces = np.array([(side * volume.half_size_m - start_m) / steps_m for side in (-1, 1)])
        met |= faces.min(axis=0).max(axis=1).clip(0) <= faces.max(axis=0).min(axis=1).clip(max=1)
    return met


def exclude(sightings: Sightings, volumes: Sequence[Volume]) -> Sightings:
    """Nothing starts a track in a box, and nothing is missed that a box may hide.

    Without a measured range, what the camera sees through a box may as well be inside it.
    """
    if not volumes:
        return sightings
    look = sightings.look
    points_m = look.to_map(sightings.spherical)
    excluded = contained(volumes, points_m)
    if sightings.sensor == CAMERA:
        excluded |= sightings.assumed[:, RANGE] & crossed(volumes, look.origin_m, points_m)

    def in_view(points_m: Floats, margin_m: Floats) -> Mask:
        hidden = crossed(volumes, look.origin_m, apply(look.map_tform_sensor, points_m))
        return sightings.in_view(points_m, margin_m) & ~hidden

    return replace(sightings, may_start=sightings.may_start & ~excluded, in_view=in_view)
