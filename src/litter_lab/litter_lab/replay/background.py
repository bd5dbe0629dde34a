"""Threads that decode before the models and draw after them, in order and with short queues."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import TypeVar

Item = TypeVar("Item")

READ_AHEAD = 16
MAX_WAITING = 24


def read_ahead(items: Iterable[Item]) -> Generator[Item, None, None]:
    """Close it before whatever the items are read from."""
    source = iter(items)
    reader = ThreadPoolExecutor(1, "reader")
    try:
        coming = deque(reader.submit(next, source, None) for _ in range(READ_AHEAD))
        while (item := coming.popleft().result()) is not None:
            coming.append(reader.submit(next, source, None))
            yield item
    finally:
        reader.shutdown(cancel_futures=True)


class Background(AbstractContextManager["Background"]):
    """A task's error is raised by a later `run`, or at the end of the block."""

    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1, "writer")
        self._waiting: deque[Future[None]] = deque()

    def run(self, task: Callable[[], None]) -> None:
        self._waiting.append(self._worker.submit(task))
        if len(self._waiting) > MAX_WAITING:
            self._waiting.popleft().result()

    def __exit__(self, error_type: object, *_: object) -> None:
        self._worker.shutdown(cancel_futures=error_type is not None)
        while self._waiting and error_type is None:
            self._waiting.popleft().result()
