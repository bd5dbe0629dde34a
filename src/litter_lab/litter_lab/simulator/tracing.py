"""Casts a sensor's grid of rays at a scene, but only those that can reach each body's box."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from litter_lab.simulator.bodies import Body, Hits
from litter_lab.simulator.poses import rotate, transform
from litter_lab.simulator.scene import Scene
from litter_perception.arrays import Array, Floats

_NEAR_M = 1e-3


class RayGrid(Protocol):
    """A sensor's rays, in its forward-port-up frame."""

    @property
    def directions(self) -> Floats:
        """Unit vectors, shaped (rows, columns, 3)."""

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        """The rows and columns in which points lie."""


@dataclass(frozen=True, eq=False)
class Sighting:
    """The rays that reach one body clear of the seabed, whether or not another is in the way."""

    body: Body
    world_tform_body: Floats
    pixels: Array
    """Flat indices into the grid."""
    directions: Floats
    """In the body's frame."""
    hits: Hits


def trace(
    scene: Scene, grid: RayGrid, world_tform_sensor: Floats, time_s: float, reach_m: float
) -> Iterator[Sighting]:
    """Yields the bodies in view, the farthest first."""
    origin = world_tform_sensor[:3, 3]
    sensor_tform_world = np.linalg.inv(world_tform_sensor)
    poses = np.reshape([body.world_tform_body(time_s) for body in scene.bodies], (-1, 4, 4))
    radii_m = np.array([body.radius_m for body in scene.bodies])
    centres_m = transform(sensor_tform_world, poses[:, :3, 3])
    ranges_m = np.linalg.norm(centres_m, axis=1)
    # A body is passed over if its ball lies outside the cone around the grid's corners.
    cone_rad = np.arccos(grid.directions[0, 0, 0])
    off_axis_rad = np.arctan2(np.hypot(*centres_m.T[1:]), centres_m[:, 0])
    outside_m = ranges_m * np.sin(np.clip(off_axis_rad - cone_rad, 0, np.pi / 2))
    near = np.flatnonzero((ranges_m - radii_m <= reach_m) & (outside_m <= radii_m))
    for index in near[np.argsort(ranges_m[near])[::-1]]:
        body, world_tform_body = scene.bodies[index], poses[index]
        sensor_tform_body = sensor_tform_world @ world_tform_body
        pixels = _pixels_around(grid, transform(sensor_tform_body, body.corners))
        if pixels.size == 0:
            continue
        body_tform_sensor = np.linalg.inv(sensor_tform_body)
        directions = rotate(body_tform_sensor, grid.directions.reshape(-1, 3).take(pixels, axis=0))
        hits = body.cast(body_tform_sensor[:3, 3], directions)
        points = directions.take(hits.rays, axis=0) * hits.range_m[:, None]
        points = rotate(world_tform_body, points) + origin.astype(np.float32)
        hits = hits.where(np.flatnonzero(scene.seabed.shows(origin, points)))
        if hits.rays.size:
            directions = directions.take(hits.rays, axis=0)
            yield Sighting(body, world_tform_body, pixels[hits.rays], directions, hits)


def _pixels_around(grid: RayGrid, corners: Floats) -> Array:
    is_ahead = corners[:, 0] > _NEAR_M
    if not is_ahead.any():
        return np.empty(0, int)
    # A box that reaches behind the sensor is cut off just ahead of it.
    ahead, behind = corners[is_ahead], corners[~is_ahead, None]
    share = (ahead[:, :1] - _NEAR_M) / (ahead[:, :1] - behind[..., :1])
    corners = np.vstack([ahead, (ahead + share * (behind - ahead)).reshape(-1, 3)])
    height, width = grid.directions.shape[:2]
    rows, columns = (
        np.arange(max(int(values.min()) - 2, 0), min(int(values.max()) + 3, size))
        for values, size in zip(grid.project(corners), (height, width), strict=True)
    )
    return (rows[:, None] * width + columns).ravel()
