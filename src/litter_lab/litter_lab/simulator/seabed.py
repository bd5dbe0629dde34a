"""A gently rolling bed of rippled sand around z = 0."""

import cv2
import numpy as np
from numpy.random import Generator

from litter_lab.simulator import noise
from litter_perception.arrays import Array, Floats

TILE_M = 4.0
"""Ripples and grain repeat at this distance."""
FAR_M = 40.0
"""The range given to rays that never reach the seabed."""
_TILE_PX = 320


class Seabed:
    """Swells of a few centimetres move things; ripples only shade them."""

    def __init__(self, rng: Generator, relief_m: float = 0.04) -> None:
        heading = rng.uniform(0, 2 * np.pi, 2)
        wavenumber = 2 * np.pi / rng.uniform(7, 12, 2)
        self._swells = np.stack(
            [wavenumber * np.cos(heading), wavenumber * np.sin(heading), rng.uniform(0, 6, 2)], -1
        ).tolist()
        self._relief_m = relief_m

        fx, fy = noise.frequencies(_TILE_PX, TILE_M)
        crests_per_m, across = 1 / rng.uniform(0.12, 0.3), rng.uniform(-1.3, 1.3)
        offset = np.hypot(fx - crests_per_m * np.cos(across), fy - crests_per_m * np.sin(across))
        ripples = noise.tile(rng, np.exp(-((offset / (0.24 * crests_per_m)) ** 2)))
        self.ripple_slope = ripples * rng.uniform(0.02, 0.09)
        """A tile of the slope across the crests."""
        self.ripple_heading_rad = float(across)
        self.coarseness = noise.tile(rng, 1 / (np.hypot(fx, fy) + 0.7))
        """A tile of patches of finer and coarser sediment."""

    def height_m(self, x: Array | float, y: Array | float) -> Floats:
        first, second = (np.sin(kx * x + ky * y + phase) for kx, ky, phase in self._swells)
        return (first + second) * (self._relief_m / 2)

    def range_m(self, origin: Floats, directions: Floats) -> Floats:
        """How far unit rays from a point above the seabed travel to reach it."""
        x, y, z = origin.tolist()
        descent = np.maximum(-directions[..., 2], 1e-6)
        range_m = np.minimum((z - float(self.height_m(x, y))) / descent, FAR_M)
        # Slopes are far gentler than the rays that matter, so this settles at once.
        for _ in range(3):
            near_m = np.minimum(range_m, 8)
            below = self.height_m(x + near_m * directions[..., 0], y + near_m * directions[..., 1])
            range_m = np.minimum((z - below) / descent, FAR_M)
        return range_m


def sample_tile(tile: Array, x_m: Floats, y_m: Floats) -> Array:
    """A tile's values at places on the seabed, given as float32 grids."""
    px_per_m = len(tile) / TILE_M
    return cv2.remap(
        tile, x_m * px_per_m - 0.5, y_m * px_per_m - 0.5, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP
    )
