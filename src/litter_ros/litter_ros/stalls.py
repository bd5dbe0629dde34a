"""Times how long a process is stuck, leaving out the time that a busy machine takes from it."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path

CHECK_PERIOD_S = 0.25
LIMIT_S = 3.5
"""Stuck for this long is hung. With a report's delay, that is known within 5 s."""
GRACE_S = 1.5
"""A hung process that does nothing at all is ended this much later."""
COMPUTING_LIMIT_S = 30.0
"""One that computes may only be slow, so it is given this long."""

_TICK_S = 1 / os.sysconf("SC_CLK_TCK")


class Stall:
    """While a thread wants the CPU, only the CPU time that it gets counts; otherwise all time."""

    def __init__(self, pid: int, already_s: float) -> None:
        self.stuck_s = already_s
        self.idle_s = already_s
        """The part of it in which no thread had anything to do."""
        self._folder = Path("/proc", str(pid))
        self._sampled_s, (self._cpu_s, self._page_faults) = time.monotonic(), self._usage()

    def update(self) -> None:
        """Call it every `CHECK_PERIOD_S`. Raises `OSError` once the process is gone."""
        now_s, (cpu_s, page_faults) = time.monotonic(), self._usage()
        # A longer step means that the watcher itself was held up, or the machine asleep.
        step_s, used_s = min(now_s - self._sampled_s, 2 * CHECK_PERIOD_S), cpu_s - self._cpu_s
        if used_s > step_s / 2 or page_faults > self._page_faults or self._wants_cpu():
            self.stuck_s += min(step_s, used_s)
        else:
            self.stuck_s += step_s
            self.idle_s += step_s
        self._sampled_s, self._cpu_s, self._page_faults = now_s, cpu_s, page_faults

    def _usage(self) -> tuple[float, int]:
        """CPU seconds, and the page faults that had to wait for the disk."""
        fields = _stat(self._folder)
        return (int(fields[11]) + int(fields[12])) * _TICK_S, int(fields[9])

    def _wants_cpu(self) -> bool:
        for thread in (self._folder / "task").iterdir():
            with suppress(OSError):  # The thread has just ended.
                if int(thread.name) != threading.get_native_id() and _stat(thread)[0] == "R":
                    return True
        return False


def _stat(folder: Path) -> list[str]:
    """The fields of proc_pid_stat(5), from the state on."""
    return (folder / "stat").read_text().rpartition(")")[2].split()
