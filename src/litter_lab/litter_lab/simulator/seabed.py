"""Rippled sand that rolls gently around z = 0, or around a terrain."""

import cv2
import numpy as np
from numpy.random import Generator

from litter_lab.simulator import noise
from litter_lab.simulator.meshes import unit
from litter_lab.simulator.terrain import Terrain, Waves
from litter_perception.arrays import Array, Floats, Mask

TILE_M = 4.0
"""Ripples and grain repeat at this distance."""
FAR_M = 40.0
"""The range given to rays that never reach the seabed."""
_TILE_PX = 320
_LANDED_M = 0.001
_MAX_STEPS = 200


class Seabed:
    """Swells of a few centimetres move things; ripples only shade them."""

    def __init__(
        self,
        rng: Generator,
        relief_m: float = 0.04,
        terrain: Terrain | None = None,
        mottle: float = 1.0,
    ) -> None:
        heading, length_m = rng.uniform(0, 2 * np.pi, 2), rng.uniform(7, 12, 2)
        self._swells = Waves.of(np.full(2, relief_m / 2), length_m, heading, rng.uniform(0, 6, 2))
        self.terrain = terrain

        fx, fy = noise.frequencies(_TILE_PX, TILE_M)
        crests_per_m, across = 1 / rng.uniform(0.12, 0.3), rng.uniform(-1.3, 1.3)
        offset = np.hypot(fx - crests_per_m * np.cos(across), fy - crests_per_m * np.sin(across))
        ripples = noise.tile(rng, np.exp(-((offset / (0.24 * crests_per_m)) ** 2)))
        self.ripple_slope = ripples * rng.uniform(0.02, 0.09)
        """A tile of the slope across the crests."""
        self.ripple_heading_rad = float(across)
        self.coarseness = mottle * noise.tile(rng, 1 / (np.hypot(fx, fy) + 0.7))
        """A tile of patches of finer and coarser sediment."""

    def height_m(self, x: Array | float, y: Array | float) -> Floats:
        height_m = self._swells.height_m(x, y)
        return height_m + self.terrain.height_m(x, y) if self.terrain else height_m

    def normal(self, x: Array | float, y: Array | float, span_m: float = 0.1) -> Floats:
        """The terrain's upward unit vector, over that span. Swells tilt nothing."""
        if not self.terrain:
            return np.array([0.0, 0.0, 1.0])
        height_m, half_m = self.terrain.height_m, span_m / 2
        fall_x = height_m(x - half_m, y) - height_m(x + half_m, y)
        fall_y = height_m(x, y - half_m) - height_m(x, y + half_m)
        return unit(np.stack([fall_x, fall_y, np.full_like(fall_x, span_m)], axis=-1))

    def range_m(self, origin: Floats, directions: Floats) -> Floats:
        """How far unit rays from a point above the seabed travel to reach it."""
        x, y, z = origin.tolist()
        dx, dy, dz = directions.reshape(-1, 3).T
        max_slope = self._swells.max_slope + (self.terrain.max_slope if self.terrain else 0)
        # No ray loses its height faster than this, so a step never passes through a crest.
        closing = np.maximum(max_slope * np.hypot(dx, dy) - dz, 1e-6)
        range_m, rays = np.zeros_like(dx), np.arange(len(dx))
        for _ in range(_MAX_STEPS):
            so_far_m = range_m[rays]
            below_m = self.height_m(x + so_far_m * dx[rays], y + so_far_m * dy[rays])
            clearance_m = z + so_far_m * dz[rays] - below_m
            range_m[rays] = np.minimum(so_far_m + clearance_m / closing[rays], FAR_M)
            rays = rays[(clearance_m > _LANDED_M) & (range_m[rays] < FAR_M)]
            if not rays.size:
                break
        return range_m.reshape(directions.shape[:-1])

    def shows(self, origin: Floats, points: Floats) -> Mask:
        """Which points of one body are neither buried nor behind a rise, as seen from `origin`."""
        x, y, z = points.T
        above = z >= self.height_m(x, y)
        if not self.terrain or not above.any():
            return above
        x0, y0, z0 = origin.tolist()
        distance_m = np.hypot(x - x0, y - y0) + 1e-6
        ahead = float(np.arctan2(y.mean() - y0, x.mean() - x0))
        bearing = (np.arctan2(y - y0, x - x0) - ahead + np.pi) % (2 * np.pi) - np.pi
        # The skyline before the body, along a few lines that span it.
        lines = np.linspace(bearing.min(), bearing.max(), 7)
        steps_m = np.linspace(0.05, 1, 40)[:, None] * distance_m.min()
        ground_m = self.height_m(
            x0 + steps_m * np.cos(ahead + lines), y0 + steps_m * np.sin(ahead + lines)
        )
        skyline = ((ground_m - z0) / steps_m).max(axis=0)
        return above & ((z - z0) / distance_m >= np.interp(bearing, lines, skyline))


def sample_tile(tile: Array, x_m: Floats, y_m: Floats) -> Array:
    """A tile's values at places on the seabed, given as float32 grids."""
    px_per_m = len(tile) / TILE_M
    return cv2.remap(
        tile, x_m * px_per_m - 0.5, y_m * px_per_m - 0.5, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP
    )
