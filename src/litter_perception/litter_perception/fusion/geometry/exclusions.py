"""Boxes on the vehicle, such as its gripper and basket, in which nothing is a target."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from litter_perception.arrays import Floats, Mask
from litter_perception.geometry.transforms import apply


@dataclass(frozen=True, eq=False)
class Volume:
    """A box where it was at one moment."""

    box_tform_world: Floats
    half_size_m: Floats


def contained(volumes: Sequence[Volume], points_m: Floats) -> Mask:
    inside = np.zeros(len(points_m), bool)
    for volume in volumes:
        inside |= (np.abs(apply(volume.box_tform_world, points_m)) <= volume.half_size_m).all(1)
    return inside


def crossed(volumes: Sequence[Volume], origin_m: Floats, points_m: Floats) -> Mask:
    """Whether the line of sight to each point meets a box."""
    met = np.zeros(len(points_m), bool)
    for volume in volumes:
        start_m = apply(volume.box_tform_world, origin_m)
        steps_m = apply(volume.box_tform_world, points_m) - start_m
        steps_m[steps_m == 0] = 1e-12
        faces = np.array([(side * volume.half_size_m - start_m) / steps_m for side in (-1, 1)])
        met |= faces.min(axis=0).max(axis=1).clip(0) <= faces.max(axis=0).min(axis=1).clip(max=1)
    return met
