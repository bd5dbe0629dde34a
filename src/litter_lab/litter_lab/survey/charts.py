"""Places in a chart as percentages, so that it stretches to any screen while its text does not."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from litter_perception.arrays import Floats

MAP_ASPECT = 4 / 3
MAP_MARGIN_M, MAP_MARGIN_SHARE = 0.5, 0.06


@dataclass(frozen=True)
class Axis:
    first: float
    """The value at the left, or at the top."""
    last: float
    most_ticks: int = 5

    def percent(self, value: float) -> float:
        return round(100 * (value - self.first) / (self.last - self.first), 3)

    def ticks(self) -> list[tuple[float, str]]:
        low, high = sorted((self.first, self.last))
        values = MaxNLocator(self.most_ticks, steps=[1, 2, 5, 10]).tick_values(low, high)
        return [(self.percent(one), f"{one + 0:.10g}") for one in values if low <= one <= high]


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis

    @classmethod
    def map_of(cls, points_m: Floats) -> "Chart":
        """Shows all points, with the same scale along both axes."""
        low, high = points_m.min(axis=0), points_m.max(axis=0)
        shape = np.array([MAP_ASPECT, 1])
        half_m = shape * (np.max((high - low) / shape) * (0.5 + MAP_MARGIN_SHARE) + MAP_MARGIN_M)
        (left, bottom), (right, top) = (low + high) / 2 - half_m, (low + high) / 2 + half_m
        return cls(Axis(left, right, 6), Axis(top, bottom, 6))

    def line(self, points: Iterable[Iterable[float]]) -> str:
        """An SVG path, broken where a value is NaN."""
        steps, pen = [], "M"
        for x, y in points:
            if math.isnan(x) or math.isnan(y):
                pen = "M"
            else:
                # The empty stroke lets a lone point show as a dot.
                steps.append(f"{pen}{self.x.percent(x)} {self.y.percent(y)}" + "h0" * (pen == "M"))
                pen = "L"
        return "".join(steps)
