"""Counts what became of a node's messages, for `/diagnostics`."""

import threading
import time
from collections import Counter, deque

import numpy as np

from litter_perception.stamps import NS_PER_S

WINDOW_S = 5.0
PAUSE_S = 5
COUNTS = ("received", "processed", "dropped", "rejected", "lost")


class Health:
    """`dropped` messages were displaced by newer ones; `lost` ones never arrived."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counts: Counter[str] = Counter()
        self._processed: deque[tuple[float, float]] = deque(maxlen=1000)
        self._gaps_ns: deque[int] = deque(maxlen=50)
        self._losses: deque[int] = deque(maxlen=50)
        self._last_stamp_ns = 0
        self._rejection = ""
        self._rejected_s = -WINDOW_S

    def count(self, what: str, amount: int = 1) -> None:
        with self._lock:
            self._counts[what] += amount

    def processed(self, arrival_s: float) -> None:
        """Takes the monotonic time at which the message arrived."""
        now_s = time.monotonic()
        with self._lock:
            self._counts["processed"] += 1
            self._processed.append((now_s, now_s - arrival_s))

    def rejected(self, cause: str) -> None:
        self.count("rejected")
        self._rejection, self._rejected_s = cause, time.monotonic()

    def note_stamp(self, stamp_ns: int) -> None:
        """Infers loss from gaps of several periods. A long gap is a pause, and no loss."""
        gap_ns, self._last_stamp_ns = stamp_ns - self._last_stamp_ns, stamp_ns
        if not 0 < gap_ns < PAUSE_S * NS_PER_S:
            self._losses.clear()
            return
        self._gaps_ns.append(gap_ns)
        # The lower quartile is still the period when most messages are lost.
        period_ns = sorted(self._gaps_ns)[len(self._gaps_ns) // 4]
        self._losses.append(max(0, int(gap_ns / period_ns + 0.25) - 1))
        self.count("lost", self._losses[-1])

    def problems(self) -> list[str]:
        problems = []
        if time.monotonic() - self._rejected_s < WINDOW_S:
            problems.append(f"rejected a message: {self._rejection}")
        if len(self._losses) >= 10 and sum(self._losses) > len(self._losses) / 4:
            problems.append(
                "gaps in the stamps show that messages are lost on the way; "
                "start the driver with the DDS profile of docs/install.md"
            )
        return problems

    def values(self) -> dict[str, object]:
        since_s = time.monotonic() - WINDOW_S
        with self._lock:
            latencies_s = [latency_s for done_s, latency_s in self._processed if done_s > since_s]
            values: dict[str, object] = {name: self._counts[name] for name in COUNTS}
        values["rate_hz"] = round(len(latencies_s) / WINDOW_S, 1)
        if latencies_s:
            median_ms, slow_ms = np.percentile(latencies_s, (50, 95)) * 1000
            values |= {"latency_ms": f"{median_ms:.1f}", "latency_95_ms": f"{slow_ms:.1f}"}
        if self._rejection:
            values["last_rejection"] = self._rejection
        return values
