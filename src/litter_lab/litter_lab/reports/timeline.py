"""What happened when, in memory that does not grow with the length of the dive."""

import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.segmentation import Segmentation

MAX_POINTS = 600
GAP_PERIODS = 2.5
SHORTEST_GAP_S = 0.2


class Peaks:
    """The greatest value in each stretch of time. Stretches grow longer with the dive."""

    def __init__(self) -> None:
        self._stretch_s = 0.1
        self._peaks: dict[int, tuple[float, float]] = {}

    def add(self, time_s: float, value: float) -> None:
        self._keep(time_s, value)
        while len(self._peaks) > MAX_POINTS:
            finer, self._peaks = self._peaks, {}
            self._stretch_s *= 2
            for peak in finer.values():
                self._keep(*peak)

    def points(self) -> Floats:
        """Rows of time and value, in order."""
        return np.array(sorted(self._peaks.values()), float).reshape(-1, 2)

    def _keep(self, time_s: float, value: float) -> None:
        stretch = int(time_s // self._stretch_s)
        if stretch not in self._peaks or value > self._peaks[stretch][1]:
            self._peaks[stretch] = time_s, value


class Spread:
    """Percentiles, to two significant digits."""

    def __init__(self) -> None:
        self._counts: Counter[float] = Counter()

    def add(self, value: float) -> None:
        self._counts[float(f"{value:.2g}")] += 1

    def percentile(self, percent: float) -> float:
        below = 0
        for value, count in sorted(self._counts.items()):
            below += count
            if below >= self._counts.total() * percent / 100:
                return value
        return math.nan


@dataclass
class SensorTimeline:
    """Times are seconds since the recording began."""

    received: int = 0
    segmented: int = 0
    looks: int = 0
    """Results of a model, as against masks that were only carried forward."""
    blind: int = 0
    complaint: str = ""
    """The last reason that fusion gave for not making full use of the sensor."""
    detections: Peaks = field(default_factory=Peaks)
    latencies_ms: Peaks = field(default_factory=Peaks)
    latency_ms: Spread = field(default_factory=Spread)
    _intervals_s: Peaks = field(default_factory=Peaks)
    _interval_s: Spread = field(default_factory=Spread)
    _last_received_s: float | None = None
    _last_stamp_ns: int | None = None
    _statuses: int = 0
    _complaints: int = 0

    def add_input(self, time_s: float) -> None:
        self.received += 1
        if self._last_received_s is not None:
            self._intervals_s.add(time_s, time_s - self._last_received_s)
            self._interval_s.add(time_s - self._last_received_s)
        self._last_received_s = time_s

    def add_result(self, time_s: float, result: Segmentation, latency_s: float) -> None:
        # Live, a keyframe follows the carried masks of the same frame.
        self.segmented += result.stamp_ns != self._last_stamp_ns or not result.stamp_ns
        self._last_stamp_ns = result.stamp_ns
        self.looks += not result.carried
        self.blind += result.blind
        self.detections.add(time_s, len(result.litter))
        self.latencies_ms.add(time_s, latency_s * 1000)
        self.latency_ms.add(latency_s * 1000)

    def add_status(self, reason: str) -> None:
        self._statuses += 1
        self._complaints += bool(reason)
        self.complaint = reason or self.complaint

    @property
    def complaint_share(self) -> float:
        return self._complaints / max(self._statuses, 1)

    @property
    def period_s(self) -> float:
        return self._interval_s.percentile(50)

    def gaps_s(self, end_s: float) -> list[tuple[float, float]]:
        """From when until when the sensor sent nothing for several of its periods."""
        silences = [(time_s - length_s, time_s) for time_s, length_s in self._intervals_s.points()]
        silences.append((self._last_received_s or end_s, end_s))
        longest_usual_s = np.maximum(GAP_PERIODS * self.period_s, SHORTEST_GAP_S)
        return [(since, until) for since, until in silences if until - since > longest_usual_s]


class Track:
    """The vehicle's path seen from above, thinned as it grows."""

    def __init__(self) -> None:
        self.points_m: list[tuple[float, float]] = []
        self._spacing_m = 0.02

    def add(self, x_m: float, y_m: float) -> None:
        if not self.points_m or math.dist(self.points_m[-1], (x_m, y_m)) >= self._spacing_m:
            self.points_m.append((x_m, y_m))
        if len(self.points_m) > 4 * MAX_POINTS:
            del self.points_m[1::2]
            self._spacing_m *= 2
