"""Ctrl-C and `kill`. Ctrl-C arrives twice, from the terminal and from the launcher."""

import os
import signal
import threading
import time

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
GRACE_S = 1.5


def hold_signals() -> None:
    """Keeps them pending for `watch_for_stop`, in later threads and across `exec` too."""
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)


def watch_for_stop() -> threading.Event:
    """Gives an event that a signal sets. `GRACE_S` later the process ends, whatever it is doing.

    Call it before any thread starts. An exception would not do for a node: it waits for a network
    to return, and an import or a destructor may swallow it.
    """
    hold_signals()
    stop = threading.Event()

    def watch() -> None:
        signal.sigwait(STOP_SIGNALS)
        stop.set()
        time.sleep(GRACE_S)
        os._exit(0)

    threading.Thread(target=watch, name="signals", daemon=True).start()
    return stop


def interrupt_once() -> None:
    """For a command: one KeyboardInterrupt, so that no second one cuts its tidying up short."""
    for number in STOP_SIGNALS:
        signal.signal(number, _interrupt)


def _interrupt(number: int, frame: object) -> None:
    for each in STOP_SIGNALS:
        signal.signal(each, lambda number, frame: None)
    raise KeyboardInterrupt
