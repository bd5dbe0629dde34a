"""Frees what killed processes leave in /dev/shm: 64 MB each, with `config/fastdds.xml`."""

import fcntl
from contextlib import suppress
from pathlib import Path

SEGMENTS = "fastrtps_" + "[0-9a-f]" * 16


def free_abandoned_segments() -> None:
    """A Fast DDS process locks a segment's `_el` file before making it, and for all its life."""
    for segment in Path("/dev/shm").glob(SEGMENTS):
        lock = segment.with_name(f"{segment.name}_el")
        with suppress(OSError), lock.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            segment.unlink()
            lock.unlink()
