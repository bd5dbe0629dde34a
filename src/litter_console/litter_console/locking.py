"""Keeps two servers from overwriting each other's work."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from litter_perception.errors import InputError


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """The lock ends with the process, however that ends."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"another litter command has {folder} open; use its page, or end it"
            ) from None
        yield
    finally:
        os.close(descriptor)
