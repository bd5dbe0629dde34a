"""Ctrl-C and `kill` as one KeyboardInterrupt, however often they come."""

import signal

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def interrupt_once() -> None:
    """Ctrl-C arrives twice, from the terminal and from the launcher; the second must not cut
    short the tidying up after the first."""
    for number in STOP_SIGNALS:
        signal.signal(number, _interrupt)


def _interrupt(number: int, frame: object) -> None:
    for each in STOP_SIGNALS:
        signal.signal(each, lambda number, frame: None)
    raise KeyboardInterrupt
