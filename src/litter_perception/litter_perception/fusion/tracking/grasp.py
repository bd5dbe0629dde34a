"""Where a gripper with two jaws closes on an object, and how far it may advance."""

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.viewpoint import unit, variance_along
from litter_perception.fusion.measurement.grip import Strand
from litter_perception.fusion.target import Grasp
from litter_perception.fusion.tracking.track import Shape, Track

ROUND = 1.2
"""A footprint no longer than this many widths can be held from any side."""


def plan_grasp(track: Track, shape: Shape, pitch_rad: float) -> Grasp | None:
    """None while the position is too vague. The jaws close level, across the material."""
    up = np.array([0.0, 0.0, np.copysign(1, shape.up[2])])
    length_m, width_m, height_m = shape.extent_m.tolist()
    middle_m, along, sight = track.position_m, shape.axis, track.last_seen.bearing
    if track.strand:
        middle_m, along, width_m, height_m = _on_strand(track.strand, track.position_m, shape)
        length_m = width_m
    elif length_m < ROUND * width_m and pitch_rad < np.pi / 2:
        along, width_m = sight, length_m
    along = unit(along * [1, 1, 0] + [1e-9, 0, 0])
    along *= np.copysign(1, along @ sight)
    cosine, sine = np.cos(pitch_rad), np.sin(pitch_rad)
    approach, closing = cosine * along - sine * up, np.array([along[1], -along[0], 0.0]) * up[2]

    entry_m = min(length_m / max(cosine, 1e-9), height_m / max(sine, 1e-9)) / 2
    if not track.strand:
        entry_m -= min(tuning.INSET_SHARE * entry_m, tuning.INSET_M)
    rotation = np.column_stack([cosine * up + sine * along, closing, approach])
    # The jaws end a little past the material's middle, which holds and still clears the seabed.
    depth_m = min(entry_m + tuning.PAST_MIDDLE * min(height_m, width_m), width_m)
    grasp = Grasp(middle_m - entry_m * approach, rotation, width_m, depth_m)
    sides = np.array([along, closing, up])
    sigma_m = np.sqrt(variance_along(sides, track.estimate.covariance_m2))
    allowed_m = tuning.GRASP_SIGMA_M + tuning.GRASP_SIGMA_SHARE * np.array(
        [length_m, width_m, height_m]
    )
    allowed_m *= tuning.GRASP_HYSTERESIS if track.had_grasp else 1
    return grasp if (sigma_m < allowed_m).all() else None


def _on_strand(
    strand: Strand, centre_m: Floats, shape: Shape
) -> tuple[Floats, Floats, float, float]:
    """The grip, the material's direction there, its width and its height."""
    sight_m, ray = centre_m - strand.origin_m, strand.rays[0]
    plane = shape.up if abs(ray @ shape.up) > tuning.MIN_DEPRESSION_SINE else ray
    grip_m, next_m = strand.rays * ((sight_m @ plane) / (strand.rays @ plane))[:, None]
    along = unit(next_m - grip_m)
    seen_m, height_m = strand.width_rad * float(np.linalg.norm(grip_m)), float(shape.extent_m[2])
    if height_m > tuning.RIBBON * seen_m:
        # It is about round; a tire's wall is a little higher than it is wide.
        return (
            strand.origin_m + grip_m,
            along,
            seen_m,
            min(max((seen_m + height_m) / 2, seen_m), tuning.TALL_STRAND * seen_m),
        )
    # It is flat, and so foreshortened.
    rise = float(unit(np.cross(ray, along)) @ shape.up)
    width_m = seen_m / np.sqrt(max(1 - rise**2, tuning.MIN_DEPRESSION_SINE**2))
    return strand.origin_m + grip_m, along, float(min(width_m, shape.extent_m[1])), height_m
