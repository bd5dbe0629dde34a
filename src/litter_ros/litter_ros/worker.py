"""A thread that always works on the newest item, so that latency stays bounded."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

ItemT = TypeVar("ItemT")

IDLE_PERIOD_S = 0.05


class NewestItemWorker(Generic[ItemT]):
    def __init__(self, work: Callable[[ItemT], None], idle: Callable[[], None]) -> None:
        """`idle` runs on the same thread, now and then, while no item waits."""
        self._work, self._idle = work, idle
        self._waiting: ItemT | None = None
        self._stopped = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="worker", daemon=True)
        self._thread.start()

    def offer(self, item: ItemT) -> bool:
        """Returns whether this displaced an item that was still waiting."""
        with self._changed:
            displaced, self._waiting = self._waiting, item
            self._changed.notify()
        return displaced is not None

    def stop(self, timeout_s: float | None = None) -> None:
        """Drops the waiting item, and waits for the one in work."""
        with self._changed:
            self._stopped = True
            self._changed.notify()
        self._thread.join(timeout_s)

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(
                    lambda: self._stopped or self._waiting is not None, IDLE_PERIOD_S
                )
                if self._stopped:
                    return
                item, self._waiting = self._waiting, None
            if item is None:
                self._idle()
            else:
                self._work(item)
