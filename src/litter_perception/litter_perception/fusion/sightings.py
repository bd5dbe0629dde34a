"""What one look of either sensor measured, in the one form that the tracker takes.

Both sensors are given forward-port-up axes and measure range, bearing and elevation in them.
Each lacks one of the three: a camera the range, and a sonar the elevation.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from litter_perception.arrays import Array, Floats, Mask

CAMERA, SONAR = 0, 1
RANGE, BEARING, ELEVATION = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Look:
    """When, and from where, a frame or ping was taken."""

    stamp_ns: int
    map_tform_sensor: Floats
    map_tform_vehicle: Floats
    travelled_m: float

    @property
    def origin_m(self) -> Floats:
        return self.map_tform_sensor[:3, 3]

    @property
    def rotation(self) -> Floats:
        return self.map_tform_sensor[:3, :3]

    def to_sensor(self, points_m: Floats) -> Floats:
        return (points_m - self.origin_m) @ self.rotation

    def to_map(self, spherical: Floats) -> Floats:
        return to_cartesian(spherical) @ self.rotation.T + self.origin_m


@dataclass(frozen=True, eq=False)
class Sightings:
    """A row for each instance."""

    sensor: int
    look: Look
    spherical: Floats
    """Range, bearing and elevation of the object's centre."""
    sigma: Floats
    """Their standard deviations, in metres and radians."""
    assumed: Mask
    """Which of them the sensor did not measure. Those start a track, but never refine one."""
    ranged: Mask
    """False where the range is a mere placeholder, with not even the seabed behind it."""
    spans: Floats
    """How far the mask reaches in each of them."""
    size_rad: Floats
    cut: Mask
    """Whether the object runs past the edge of the view, so that its centre is elsewhere."""
    scores: Floats
    labels: list[dict[str, float]]
    litter: Mask
    may_start: Mask
    """False where the object may be a part of the vehicle."""
    in_view: Callable[[Floats, Floats], Mask]
    """Whether points in the sensor's axes, each give or take a margin in metres, would show."""
    aperture_rad: float = np.pi

    def __len__(self) -> int:
        return len(self.spherical)


def to_spherical(points: Floats) -> Floats:
    x, y, z = points[..., 0], points[..., 1], points[..., 2]
    level = np.sqrt(x * x + y * y)
    return np.stack([np.sqrt(level * level + z * z), np.arctan2(y, x), np.arctan2(z, level)], -1)


def to_cartesian(spherical: Floats) -> Floats:
    return spherical[:, RANGE, None] * spherical_axes(spherical)[:, RANGE]


def metres_per_unit(spherical: Floats) -> Floats:
    """What a small step of range, bearing and elevation is in metres, at each point."""
    return np.where(np.arange(3) == RANGE, 1.0, spherical[:, :1].clip(1e-3))


def spherical_axes(spherical: Floats) -> Floats:
    """For each point, the unit vectors along which range, bearing and elevation grow, as rows."""
    (cos_b, cos_e), (sin_b, sin_e) = np.cos(spherical[:, 1:]).T, np.sin(spherical[:, 1:]).T
    rows = [
        [cos_e * cos_b, cos_e * sin_b, sin_e],
        [-sin_b, cos_b, np.zeros_like(sin_b)],
        [-sin_e * cos_b, -sin_e * sin_b, cos_e],
    ]
    return np.array(rows).transpose(2, 0, 1)


def assign(rows: Array, columns: Array, gains: Floats) -> Array:
    """Of candidate pairs with positive gains, the one-to-one choice that gains most."""
    (_, row_slots), (_, column_slots) = (
        np.unique(side, return_inverse=True) for side in (rows, columns)
    )
    shape = row_slots.max(initial=-1) + 1, column_slots.max(initial=-1) + 1
    table, pairs = np.zeros(shape), np.full(shape, -1)
    table[row_slots, column_slots], pairs[row_slots, column_slots] = gains, np.arange(len(gains))
    chosen = pairs[linear_sum_assignment(table, maximize=True)]
    return chosen[chosen >= 0]
