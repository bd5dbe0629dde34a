"""Times how long a process is stuck, leaving out the time that a busy machine takes from it."""

import os
import threading
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

CHECK_PERIOD_S = 0.25
LIMIT_S = 3.5
"""Stuck for this long is hung. With a report's delay, that is known within 5 s."""
GRACE_S = 1.5
"""A hung process that does nothing at all is ended this much later."""

_TICK_S = 1 / os.sysconf("SC_CLK_TCK")


class _Thread(NamedTuple):
    wants_cpu: bool
    cpu_s: float
    page_faults: int
    """Those that had to wait for the disk."""


class Stall:
    """Counts the time that would have passed on an idle machine.

    That is the busiest thread's CPU time, plus the time in which no thread had anything to do.
    """

    def __init__(self, pid: int, already_s: float) -> None:
        self.stuck_s = self.idle_s = already_s
        self._folder = Path("/proc", str(pid), "task")
        self._cpu_s: dict[int, float] = defaultdict(float)
        self._sampled_s, self._threads = time.monotonic(), self._sample()

    def update(self) -> None:
        """Call it every `CHECK_PERIOD_S`. Raises `OSError` once the process is gone."""
        now_s, threads = time.monotonic(), self._sample()
        # A longer step means that the watcher itself was held up, or the machine asleep.
        step_s = min(now_s - self._sampled_s, 2 * CHECK_PERIOD_S)
        used_s, is_held_up = 0.0, False
        for number, thread in threads.items():
            before = self._threads.get(number, thread)
            self._cpu_s[number] += thread.cpu_s - before.cpu_s
            used_s += thread.cpu_s - before.cpu_s
            is_held_up |= thread.wants_cpu or thread.page_faults > before.page_faults
        if not is_held_up and used_s < step_s / 2:
            self.idle_s += step_s
        self.stuck_s = self.idle_s + max(self._cpu_s.values(), default=0)
        self._sampled_s, self._threads = now_s, threads

    def _sample(self) -> dict[int, _Thread]:
        """Every thread but the watcher's own, from proc_pid_stat(5)."""
        threads = {}
        for folder in self._folder.iterdir():
            with suppress(OSError):  # The thread has just ended.
                fields = (folder / "stat").read_text().rpartition(")")[2].split()
                cpu_s = (int(fields[11]) + int(fields[12])) * _TICK_S
                threads[int(folder.name)] = _Thread(fields[0] == "R", cpu_s, int(fields[9]))
        threads.pop(threading.get_native_id(), None)
        return threads
