"""Times calls, and states the results."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")


@dataclass(frozen=True)
class Row:
    case: str
    figures: dict[str, float] = field(default_factory=dict)
    """Each name ends in its unit."""

    @classmethod
    def of(cls, case: str, seconds: Sequence[float], **figures: float) -> "Row":
        median_ms, slow_ms = np.percentile(seconds, (50, 95)) * 1000
        times = {"mean_ms": np.mean(seconds) * 1000, "median_ms": median_ms, "p95_ms": slow_ms}
        return cls(case, {name: float(value) for name, value in (times | figures).items()})

    def beside(self, ours: "Row") -> "Row":
        """Adds how many times as long this baseline takes, by the mean."""
        ratio = self.figures["mean_ms"] / ours.figures["mean_ms"]
        return Row(self.case, {**self.figures, "times_ours": ratio})


def time_calls(
    case: str,
    call: Callable[[Item], object],
    items: Sequence[Item],
    *,
    budget_s: float,
    warm_ups: int = 3,
) -> Row:
    """Goes round the items until the budget is spent, but makes at least two calls."""
    for item in items[:warm_ups]:
        call(item)
    seconds: list[float] = []
    deadline_s = time.perf_counter() + budget_s
    while len(seconds) < 2 or time.perf_counter() < deadline_s:
        start_s = time.perf_counter()
        call(items[len(seconds) % len(items)])
        seconds.append(time.perf_counter() - start_s)
    return Row.of(case, seconds, calls=len(seconds))
