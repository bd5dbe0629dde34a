"""The progress of a long command: a bar in a terminal, and a line now and then in a log file."""

import sys
from collections.abc import Iterable
from io import StringIO
from typing import Any

from tqdm import tqdm

LOG_PERIOD_S = 20.0
LOG_COLUMNS = 80


def progress(
    items: Iterable[Any] | None, task: str, total: float | None = None, **options: Any
) -> tqdm:
    """A `tqdm` with these `options`. In a log, a task that is soon done leaves no line."""
    if not sys.stderr.isatty():
        options |= {"file": _Lines(), "position": 0, "miniters": 0}
        # No width means no bar, but tqdm then passes over a `bar_format` too.
        options["ncols"] = LOG_COLUMNS if "bar_format" in options else 0
        options |= {"mininterval": LOG_PERIOD_S, "delay": LOG_PERIOD_S}
    return tqdm(items, task, total, **options)


class _Lines(StringIO):
    """Writes each state of a bar on a line of its own."""

    def write(self, text: str) -> int:
        if text.strip():
            print(text.strip(), file=sys.stderr, flush=True)
        return len(text)
