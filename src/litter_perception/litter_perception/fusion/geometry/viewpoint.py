"""Where a frame or ping was taken from.

Both sensors are given forward-port-up axes, and measure range, bearing and elevation in them.
Each lacks one of the three: a camera the range, and a sonar the elevation.
"""

from dataclasses import dataclass

import numpy as np

from litter_perception.arrays import Floats

RANGE, BEARING, ELEVATION = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Viewpoint:
    stamp_ns: int
    world_tform_sensor: Floats
    world_tform_vehicle: Floats
    drift_m: float
    """The odometer's drift so far. Two readings differ by the sigma of the drift between them."""

    @property
    def origin_m(self) -> Floats:
        return self.world_tform_sensor[:3, 3]

    @property
    def rotation(self) -> Floats:
        return self.world_tform_sensor[:3, :3]

    def to_sensor(self, points_m: Floats) -> Floats:
        return (points_m - self.origin_m) @ self.rotation

    def to_world(self, spherical: Floats) -> Floats:
        directions = to_direction(spherical[..., BEARING], spherical[..., ELEVATION])
        return spherical[..., :1] * directions @ self.rotation.T + self.origin_m

    def axes(self, spherical: Floats) -> Floats:
        """`[point][coordinate]`: the directions in which range, bearing and elevation grow."""
        (cos_b, cos_e), (sin_b, sin_e) = np.cos(spherical[:, 1:]).T, np.sin(spherical[:, 1:]).T
        rows = [
            [cos_e * cos_b, cos_e * sin_b, sin_e],
            [-sin_b, cos_b, np.zeros_like(sin_b)],
            [-sin_e * cos_b, -sin_e * sin_b, cos_e],
        ]
        return np.array(rows).transpose(2, 0, 1) @ self.rotation.T


def to_spherical(points: Floats) -> Floats:
    x, y, z = points[..., 0], points[..., 1], points[..., 2]
    level = np.sqrt(x * x + y * y)
    return np.stack([np.sqrt(level * level + z * z), np.arctan2(y, x), np.arctan2(z, level)], -1)


def to_direction(bearing_rad: Floats, elevation_rad: Floats) -> Floats:
    level = np.cos(elevation_rad)
    parts = level * np.cos(bearing_rad), level * np.sin(bearing_rad), np.sin(elevation_rad)
    return np.stack(np.broadcast_arrays(*parts), -1)


def metres_per_unit(spherical: Floats) -> Floats:
    """What a small step of range, bearing and elevation is in metres, at each point."""
    range_m = spherical[:, RANGE].clip(1e-3)
    level_m = range_m * np.cos(spherical[:, ELEVATION])
    return np.column_stack([np.ones_like(range_m), level_m, range_m])


def dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("...i,...i->...", first, second)


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    return vectors / (length(vectors)[..., None] + 1e-12)


def variance_along(directions: Floats, covariances: Floats) -> Floats:
    return np.einsum("...i,...ij,...j->...", directions, covariances, directions)
