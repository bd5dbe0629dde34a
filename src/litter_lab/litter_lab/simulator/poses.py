"""Rigid transforms as 4x4 matrices. Nothing here is shared with fusion, which they judge."""

import math

import numpy as np
from numpy.typing import ArrayLike

from litter_perception.arrays import Floats


def pose(
    position_m: ArrayLike = (0, 0, 0), roll: float = 0, pitch: float = 0, yaw: float = 0
) -> Floats:
    """Axes are forward, port and up, so a positive pitch looks down. Angles are in radians."""
    (sr, cr), (sp, cp), (sy, cy) = ((math.sin(a), math.cos(a)) for a in (roll, pitch, yaw))
    matrix = np.eye(4)
    # Written out, since SciPy takes ten times as long and a dive needs many thousands.
    matrix[:3, :3] = (
        (cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr),
        (sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr),
        (-sp, cp * sr, cp * cr),
    )
    matrix[:3, 3] = position_m
    return matrix


def transform(a_tform_b: Floats, points_in_b: Floats) -> Floats:
    return rotate(a_tform_b, points_in_b) + a_tform_b[:3, 3].astype(points_in_b.dtype)


def rotate(a_tform_b: Floats, vectors_in_b: Floats) -> Floats:
    rotated = vectors_in_b.reshape(-1, 3) @ a_tform_b[:3, :3].T.astype(vectors_in_b.dtype)
    return rotated.reshape(vectors_in_b.shape)
