"""Notices that a node's work hangs or always fails."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from litter_perception.errors import InputError
from litter_ros.respawn import FAULTY
from litter_ros.stalls import GRACE_S, LIMIT_S, Stall

SUSPECT_S = 1.0
SLOW_FACTOR = 3
"""A job that is slow anyway may take this many times as long as it ever has."""
FAILURES, FAILING_S = 3, 2.0
"""A job always fails once it has done so this often in a row, and for this long."""
FORGET_S = 5.0


class Fault(NamedTuple):
    cause: str
    exit_status: int | None = None
    """Given once the process should end."""


@dataclass(eq=False)
class _Run:
    job: str
    start_s: float
    stall: Stall | None = None


@dataclass
class _Record:
    has_succeeded: bool = False
    longest_s: float = 0.0
    longest_idle_s: float = 0.0
    failures: int = 0
    first_failure_s: float = 0.0
    last_failure_s: float = 0.0
    error: Exception | None = None


class Watchdog:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: set[_Run] = set()
        self._records: dict[str, _Record] = defaultdict(_Record)

    @contextmanager
    def watching(self, job: str) -> Iterator[None]:
        """Wrap each run of a job, such as `a keyframe`, on any thread. Errors pass through."""
        run, error = _Run(job, time.monotonic()), None
        with self._lock:
            self._running.add(run)
        try:
            yield
        except Exception as raised:
            error = raised
            raise
        finally:
            self._finish(run, error)

    def check(self) -> Fault | None:
        """Call it every `CHECK_PERIOD_S`, from a thread that does no other work."""
        with self._lock:
            running, records = list(self._running), list(self._records.items())
        faults = [*map(self._hang, running), *(_failure(*record) for record in records)]
        return max(filter(None, faults), key=lambda one: bool(one.exit_status), default=None)

    def _finish(self, run: _Run, error: Exception | None) -> None:
        with self._lock:
            self._running.remove(run)
            record = self._records[run.job]
            if error is None:
                record.has_succeeded, record.failures = True, 0
                if run.stall:
                    record.longest_s = max(record.longest_s, run.stall.stuck_s)
                    record.longest_idle_s = max(record.longest_idle_s, run.stall.idle_s)
                return
            record.error, record.last_failure_s = error, time.monotonic()
            if not record.failures:
                record.first_failure_s = record.last_failure_s
            record.failures += 1

    def _hang(self, run: _Run) -> Fault | None:
        if run.stall:
            run.stall.update()
        elif time.monotonic() - run.start_s > SUSPECT_S:
            run.stall = Stall(os.getpid(), SUSPECT_S)
        if not run.stall:
            return None
        with self._lock:
            record = self._records[run.job]
        # A first run also warms its model up, and nothing is known yet of how long it needs.
        usual_s = record.longest_s if record.has_succeeded else LIMIT_S
        limit_s = max(LIMIT_S, SLOW_FACTOR * usual_s)
        idle_limit_s = max(LIMIT_S, SLOW_FACTOR * record.longest_idle_s)
        if run.stall.stuck_s < limit_s and run.stall.idle_s < idle_limit_s:
            return None
        is_lost = (
            run.stall.idle_s > idle_limit_s + GRACE_S or run.stall.stuck_s > SLOW_FACTOR * limit_s
        )
        cause = f"hung: {run.job} has taken {time.monotonic() - run.start_s:.0f} s so far"
        return Fault(cause, FAULTY if is_lost else None)


def _failure(job: str, record: _Record) -> Fault | None:
    if (
        record.failures < FAILURES
        or record.last_failure_s - record.first_failure_s < FAILING_S
        or time.monotonic() - record.last_failure_s > FORGET_S
    ):
        return None
    if isinstance(record.error, InputError):
        # The fault is the sender's, so a restart could not help.
        return Fault(f"{job} is always rejected: {record.error}")
    return Fault(f"{job} always fails: {record.error!r}", FAULTY)
