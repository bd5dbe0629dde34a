"""What happened when, in memory that does not grow with the length of the dive."""

import heapq
import math
import re
from collections import Counter

from litter_lab.survey.model import Dropout, Point, SensorSummary
from litter_perception.fusion.target import SensorStatus
from litter_perception.segmentation import Segmentation

MAX_POINTS = 600
MAX_CAUSES = 10
GAP_PERIODS = 2.5
SHORTEST_GAP_S = 0.2
START_SLACK_S = 1.0
"""Sensors and nodes start and stop this far apart."""
SHORTEST_FAULT_S = 2.0
"""A camera takes up to this long over its first look, which is no dropout."""
CLOCK_STEP_S, LONGEST_LATENCY_S = 0.1, 60.0
"""A simulated clock moves in steps, so a quick result can be recorded before its own stamp.
Beyond these two, stamps and recorder are on different clocks."""


class Peaks:
    """The greatest value in each stretch of time. Stretches grow longer with the dive."""

    def __init__(self) -> None:
        self._stretch_s = 0.1
        self._peaks: dict[int, Point] = {}

    def add(self, time_s: float, value: float) -> None:
        self._keep(time_s, value)
        while len(self._peaks) > MAX_POINTS:
            finer, self._peaks = self._peaks, {}
            self._stretch_s *= 2
            for peak in finer.values():
                self._keep(*peak)

    def points(self) -> list[Point]:
        """Times and values, in order."""
        return [
            (round(time_s, 2), round(value, 1)) for time_s, value in sorted(self._peaks.values())
        ]

    def _keep(self, time_s: float, value: float) -> None:
        stretch = int(time_s // self._stretch_s)
        if stretch not in self._peaks or value > self._peaks[stretch][1]:
            self._peaks[stretch] = time_s, value


class Percentiles:
    """To two significant digits."""

    def __init__(self) -> None:
        self._counts: Counter[float] = Counter()

    def add(self, value: float) -> None:
        self._counts[float(f"{value:.2g}")] += 1

    def at(self, percent: float) -> float | None:
        below = 0
        for value, count in sorted(self._counts.items()):
            below += count
            if below >= self._counts.total() * percent / 100:
                return value
        return None


class Gaps:
    """The times in which a stream of messages paused for several of its periods."""

    def __init__(self, start_s: float) -> None:
        self.count = 0
        self.intervals_ms = Percentiles()
        self._start_s = self._first_s = self._last_s = start_s
        self._longest: list[tuple[float, float]] = []

    def add(self, time_s: float) -> None:
        if self.count:
            self.intervals_ms.add(1000 * (time_s - self._last_s))
            keep = heapq.heappush if len(self._longest) < MAX_POINTS else heapq.heappushpop
            keep(self._longest, (time_s - self._last_s, self._last_s))
        else:
            self._first_s = time_s
        self.count, self._last_s = self.count + 1, time_s

    def spans_s(self, end_s: float, shortest_s: float = SHORTEST_GAP_S) -> list[Point]:
        if not self.count:
            return [(self._start_s, end_s)]
        usual_s = max(GAP_PERIODS * (self.intervals_ms.at(50) or 0) / 1000, shortest_s)
        inner = [(since, since + length) for length, since in self._longest if length > usual_s]
        ends = [(self._start_s, self._first_s), (self._last_s, end_s)]
        ends = [
            (since, until) for since, until in ends if until - since > max(usual_s, START_SLACK_S)
        ]
        return sorted(inner + ends)


class SensorTimeline:
    """Times are seconds since the recording began."""

    def __init__(self, sensor: str, start_s: float) -> None:
        self._sensor = sensor
        self._inputs, self._results = Gaps(start_s), Gaps(start_s)
        self._segmented = self._looks = self._blind = 0
        self._detections, self._latencies_ms, self._latency_ms = Peaks(), Peaks(), Percentiles()
        self._last_stamp_ns: int | None = None
        self._faults: dict[str, tuple[str, list[Point]]] = {}
        self._fault, self._status_s = "", start_s

    def add_input(self, time_s: float) -> None:
        self._inputs.add(time_s)

    def add_result(self, time_s: float, result: Segmentation, latency_s: float) -> None:
        # Live, a keyframe follows the carried masks of the same frame.
        if result.stamp_ns != self._last_stamp_ns or not result.stamp_ns:
            self._segmented += 1
            self._results.add(time_s)
        self._last_stamp_ns = result.stamp_ns
        self._looks += not result.carried
        self._blind += result.blind
        self._detections.add(time_s, len(result.litter))
        if -CLOCK_STEP_S < latency_s < LONGEST_LATENCY_S:
            self._latencies_ms.add(time_s, max(0, latency_s) * 1000)
            self._latency_ms.add(max(0, latency_s) * 1000)

    def add_status(self, time_s: float, status: SensorStatus) -> None:
        """Silence is left to the gaps, which know whose it was."""
        reason = status.reason if status.state == "blind" else ""
        # Reasons quote figures, which do not make them another cause.
        fault = re.sub(r"[\d.]+", "", reason)
        if fault and (fault in self._faults or len(self._faults) < MAX_CAUSES):
            _, spans_s = self._faults.setdefault(fault, (reason, []))
            goes_on = fault == self._fault or len(spans_s) >= MAX_POINTS
            spans_s.append((spans_s.pop()[0] if goes_on else self._status_s, time_s))
        self._fault, self._status_s = fault, time_s

    def summary(self, seen_wkt: str = "") -> SensorSummary:
        return SensorSummary(
            received=self._inputs.count,
            segmented=self._segmented,
            looks=self._looks,
            blind=self._blind,
            period_ms=self._inputs.intervals_ms.at(50),
            median_latency_ms=self._latency_ms.at(50),
            late_latency_ms=self._latency_ms.at(95),
            detections=self._detections.points(),
            latencies_ms=self._latencies_ms.points(),
            seen_wkt=seen_wkt,
        )

    def dropouts(self, end_s: float) -> list[Dropout]:
        silences_s = self._inputs.spans_s(end_s)
        unanswered_s = [
            part
            for span in self._results.spans_s(end_s, START_SLACK_S)
            for part in _outside(span, silences_s)
        ]
        causes = {
            "nothing came from it": silences_s,
            "its messages came, but gave no result": unanswered_s,
        }
        for fault, (reason, spans_s) in self._faults.items():
            length_s = sum(until - since for since, until in spans_s)
            if length_s >= SHORTEST_FAULT_S or fault == self._fault:
                causes[reason] = spans_s
        return [
            Dropout(sensor=self._sensor, cause=cause, spans_s=spans_s)
            for cause, spans_s in causes.items()
            if spans_s
        ]


def _outside(span_s: Point, others_s: list[Point]) -> list[Point]:
    """The lasting parts of a span that none of the others, which are in order, covers."""
    starts = [span_s[0], *(max(span_s[0], until) for _, until in others_s)]
    ends = [*(min(span_s[1], since) for since, _ in others_s), span_s[1]]
    return [part for part in zip(starts, ends, strict=True) if part[1] - part[0] > START_SLACK_S]


class VehiclePath:
    """Seen from above, and thinned as it grows."""

    def __init__(self) -> None:
        self.points_m: list[Point] = []
        self._spacing_m = 0.02

    def add(self, x_m: float, y_m: float) -> None:
        if not self.points_m or math.dist(self.points_m[-1], (x_m, y_m)) >= self._spacing_m:
            self.points_m.append((round(x_m, 3), round(y_m, 3)))
        if len(self.points_m) > 4 * MAX_POINTS:
            del self.points_m[1::2]
            self._spacing_m *= 2
