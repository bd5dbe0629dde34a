"""What the readers of sonars' own files share."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from litter_perception.errors import InputError
from litter_perception.sonar.ping import Ping

log = logging.getLogger(__name__)

FRAME_ID = "sonar"
MAX_TIME_S = 2**31
"""The last second that a ROS stamp can hold."""


def until_fault(path: Path, pings: Iterator[Ping]) -> Iterator[Ping]:
    """Of a cut-off or damaged file, yields the pings before the fault, with a warning."""
    count = 0
    try:
        for ping in pings:
            count += 1
            yield ping
    except InputError as error:
        if count == 0:
            raise InputError(f"{path} holds no readable ping: {error}") from None
        log.warning("%s: read %d whole pings, and then %s.", path, count, error)


def read_exactly(file: BinaryIO, size: int) -> bytes:
    data = file.read(size)
    if len(data) < size:
        raise InputError("the file is cut off")
    return data
