"""The arithmetic of a chart: from values to pixels, and where the ticks go."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from litter_perception.arrays import Floats

TICK_SPACING_PX = 60


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    low_px: float
    high_px: float

    @property
    def px_per_unit(self) -> float:
        return (self.high_px - self.low_px) / (self.high - self.low)

    def px(self, value: float) -> float:
        return round(self.low_px + (value - self.low) * self.px_per_unit, 1)

    def ticks(self) -> list[tuple[float, str]]:
        """Positions and texts, at multiples of 1, 2 or 5 times a power of ten."""
        rough = TICK_SPACING_PX / abs(self.px_per_unit) / math.sqrt(2)
        power = 10 ** math.floor(math.log10(rough))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        return [(self.px(n * step), f"{n * step:.10g}") for n in range(first, last + 1)]


@dataclass(frozen=True)
class Plot:
    """Axes inside a picture, with room for their ticks on the left and below."""

    width: int
    height: int
    x: Axis
    y: Axis

    @classmethod
    def of(
        cls, width: int, height: int, x_limits: tuple[float, float], y_limits: tuple[float, float]
    ) -> "Plot":
        x, y = Axis(*x_limits, 44, width - 14), Axis(*y_limits, height - 26, 10)
        return cls(width, height, x, y)

    @classmethod
    def map_of(cls, width: int, height: int, points_m: Floats, margin_m: float = 0.8) -> "Plot":
        """Shows all points, with the same scale along both axes."""
        low, high = points_m.min(axis=0) - margin_m, points_m.max(axis=0) + margin_m
        unit = cls.of(width, height, (0, 1), (0, 1))
        sides_px = np.abs([unit.x.px_per_unit, unit.y.px_per_unit])
        half_m = sides_px * np.max((high - low) / sides_px) / 2
        (left, bottom), (right, top) = (low + high) / 2 - half_m, (low + high) / 2 + half_m
        return cls.of(width, height, (left, right), (bottom, top))

    def line(self, points: Iterable[Iterable[float]]) -> str:
        """An SVG path, broken where a value is NaN."""
        steps, pen = [], "M"
        for x, y in points:
            if math.isnan(x) or math.isnan(y):
                pen = "M"
            else:
                # The empty stroke lets a lone point show as a dot.
                steps.append(f"{pen}{self.x.px(x)} {self.y.px(y)}" + "h0" * (pen == "M"))
                pen = "L"
        return "".join(steps)
