"""Reads an Oculus's `.oculus` logs, and files of its messages as they came over the network."""

import sqlite3
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from io import BufferedReader
from pathlib import Path

from litter_lab.recordings.sonar_log import FRAME_ID, MAX_TIME_S, read_exactly, until_fault
from litter_perception.errors import InputError
from litter_perception.limits import MAX_PING_SAMPLES
from litter_perception.sonar.oculus import HEADER, SIGNATURE, unpack_ping
from litter_perception.sonar.ping import Ping
from litter_perception.sonar.profile import SonarProfile
from litter_perception.stamps import NS_PER_S

LOG_SIGNATURE = struct.pack("<I", 0x11223344)
LOG_HEADER = struct.Struct("<26xH20x")
"""Whether the log is encrypted."""
ITEM_SIGNATURE = 0xAABBCCDD
ITEM_HEADER = struct.Struct("<I4xH6xdH6xI4x")
"""Signature, kind, Unix time, whether compressed, and the size of what follows."""
SONAR_ITEM = 10
DATABASE_SIGNATURE = b"SQLite format 3"
MAX_MESSAGE_BYTES = 5 * MAX_PING_SAMPLES

Packets = Iterator[tuple[bytes, float | None]]
"""Each message of the sonar, with its Unix time where the file gives one."""


def read_oculus(path: Path, profile: SonarProfile) -> Iterator[Ping]:
    with path.open("rb") as file:
        start = file.peek(len(DATABASE_SIGNATURE))
        if start.startswith(LOG_SIGNATURE):
            packets = _logged(file)
        elif start.startswith(DATABASE_SIGNATURE):
            packets = _in_database(path)
        elif start.startswith(SIGNATURE):
            packets = _streamed(file)
        else:
            raise InputError(f"{path} is not an Oculus recording: it lacks the signature")
        yield from until_fault(path, _pings(packets, profile))


def _pings(packets: Iterable[tuple[bytes, float | None]], profile: SonarProfile) -> Iterator[Ping]:
    last, elapsed_s = None, 0.0
    for packet, time_s in packets:
        if ping := unpack_ping(packet):
            elapsed_s += ping.seconds_since(last or ping)
            last = ping
            stamp_s = elapsed_s if time_s is None else time_s
            if not 0 <= stamp_s < MAX_TIME_S:
                raise InputError(f"the ping's time is {stamp_s} s")
            yield ping.to_ping(profile, round(stamp_s * NS_PER_S), FRAME_ID)


def _streamed(file: BufferedReader) -> Packets:
    while file.peek(1):
        header = read_exactly(file, HEADER.size)
        yield header + _read_message(file, HEADER.unpack(header)[-1]), None


def _logged(file: BufferedReader) -> Packets:
    """The first format of ViewPoint, which ENSTA's driver also writes."""
    if any(LOG_HEADER.unpack(read_exactly(file, LOG_HEADER.size))):
        raise InputError("the log is encrypted")
    while file.peek(1):
        header = read_exactly(file, ITEM_HEADER.size)
        signature, kind, time_s, compressed, size = ITEM_HEADER.unpack(header)
        if signature != ITEM_SIGNATURE:
            raise InputError("an entry lacks its signature")
        content = _read_message(file, size)
        if kind == SONAR_ITEM:
            yield _uncompressed(content) if compressed else content, time_s


def _in_database(path: Path) -> Packets:
    """The second format of ViewPoint, in whose table other instruments' data lies too."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as log:
            for *_, content in log.execute("SELECT * FROM data"):
                if isinstance(content, bytes) and content.startswith(SIGNATURE):
                    yield content, None
    except sqlite3.Error as error:
        raise InputError(f"its database says: {error}") from None


def _read_message(file: BufferedReader, size: int) -> bytes:
    if size > MAX_MESSAGE_BYTES:
        raise InputError(f"a message claims {size:,} bytes")
    return read_exactly(file, size)


def _uncompressed(content: bytes) -> bytes:
    """Qt's `qCompress` puts four bytes of length before zlib's stream."""
    try:
        return zlib.decompressobj().decompress(content[4:], MAX_MESSAGE_BYTES)
    except zlib.error:
        raise InputError("a compressed ping is damaged") from None
