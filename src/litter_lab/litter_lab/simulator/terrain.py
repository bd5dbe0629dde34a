"""The large shapes of the bottom. The survey runs along x from the origin."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.random import Generator

from litter_perception.arrays import Array, Floats

_CREST_M = 1.0
"""A ridge is rounded over about this distance to each side."""
_HUMMOCK_WAVES = 6
_HUMMOCK_SLOPE = 0.11
"""That of each wave. Together they rise and fall by about 0.2 m, on slopes of up to 25°."""


class Terrain(Protocol):
    @property
    def max_slope(self) -> float: ...

    def height_m(self, x: Array | float, y: Array | float) -> Floats: ...


@dataclass(frozen=True)
class Waves:
    """A sum of sines, each given as its height, its wavenumbers along x and y, and its phase."""

    waves: tuple[tuple[float, float, float, float], ...]

    @classmethod
    def of(cls, height_m: Floats, length_m: Floats, heading: Floats, phase: Floats) -> "Waves":
        kx, ky = 2 * np.pi / length_m * (np.cos(heading), np.sin(heading))
        return cls(tuple(map(tuple, np.column_stack([height_m, kx, ky, phase]).tolist())))

    @property
    def max_slope(self) -> float:
        return sum(height_m * float(np.hypot(kx, ky)) for height_m, kx, ky, _ in self.waves)

    def height_m(self, x: Array | float, y: Array | float) -> Floats:
        return np.asarray(sum(h * np.sin(kx * x + ky * y + p) for h, kx, ky, p in self.waves))


@dataclass(frozen=True)
class Ridge:
    """Two even slopes that meet in a rounded crest, or in a valley if `slope` is negative."""

    slope: float
    crest_x_m: float
    across: tuple[float, float]
    """The unit direction in which it is steepest."""

    @property
    def max_slope(self) -> float:
        return abs(self.slope)

    def height_m(self, x: Array | float, y: Array | float) -> Floats:
        from_crest_m = (x - self.crest_x_m) * self.across[0] + y * self.across[1]
        return np.asarray(-self.slope * np.hypot(from_crest_m, _CREST_M))


def ridge(rng: Generator, length_m: float) -> Ridge:
    """Of 12° to 20°, crossed at a slant about halfway, so that each dive climbs and descends."""
    slope = float(rng.choice([-1, 1]) * np.tan(np.radians(rng.uniform(12, 20))))
    heading = rng.uniform(-0.7, 0.7)
    across = float(np.cos(heading)), float(np.sin(heading))
    return Ridge(slope, 1.5 + length_m * rng.uniform(0.4, 0.6), across)


def hummocks(rng: Generator) -> Waves:
    length_m = rng.uniform(1.8, 4.5, _HUMMOCK_WAVES)
    heading = (np.arange(_HUMMOCK_WAVES) + rng.random(_HUMMOCK_WAVES)) * np.pi / _HUMMOCK_WAVES
    phase = rng.uniform(0, 2 * np.pi, _HUMMOCK_WAVES)
    return Waves.of(_HUMMOCK_SLOPE * length_m / (2 * np.pi), length_m, heading, phase)
