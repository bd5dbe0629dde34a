"""Reading a bag file from front to back, for one whose index was lost with its end.

Each scan yields every whole message, and raises where the file stops making sense.
"""

import io
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from mcap import records
from mcap.stream_reader import StreamReader, breakup_chunk
from rosbags.rosbag1 import reader as ros1
from rosbags.typesys.msg import normalize_msgtype

from litter_lab.recordings.channels import (
    NO_DEFINITION,
    Channel,
    Entry,
    mcap_channel,
    read_definition,
)

MCAP_MAGIC = b"\x89MCAP0\r\n"
ROS1_MAGIC = b"#ROSBAG V2.0\n"
BLOCK_BYTES = 2**20
MAX_RECORD_BYTES = 2**30


def scan_mcap(path: Path) -> Iterator[Entry]:
    schemas: dict[int, records.Schema] = {}
    channels: dict[int, Channel] = {}
    with path.open("rb") as file:
        _expect(file, MCAP_MAGIC)
        for record in _mcap_records(_Padded(file, _written_size(path))):
            if isinstance(record, records.Footer):
                return
            if isinstance(record, records.Schema):
                schemas[record.id] = record
            elif isinstance(record, records.Channel):
                channels[record.id] = mcap_channel(record, schemas.get(record.schema_id))
            elif isinstance(record, records.Message):
                yield channels[record.channel_id], record.log_time, record.data


def scan_sqlite(path: Path) -> Iterator[Entry]:
    # A recorder that was killed leaves its last messages in a log beside the database.
    mode = "mode=ro" if has_write_ahead_log(path) else "immutable=1"
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as database:
        # Without this, SQLite refuses a file that is shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        definitions = {}
        if database.execute("PRAGMA table_info(message_definitions)").fetchall():
            query = (
                "SELECT topic_type, encoding, encoded_message_definition FROM message_definitions"
            )
            definitions = {name: read_definition(*rest) for name, *rest in database.execute(query)}
        channels = {
            topic_id: Channel(topic, typename, definitions.get(typename, NO_DEFINITION))
            for topic_id, topic, typename in database.execute("SELECT id, name, type FROM topics")
        }
        query = "SELECT topic_id, timestamp, data FROM messages ORDER BY id"
        for topic_id, log_ns, data in database.execute(query):
            yield channels[topic_id], log_ns, data


def scan_ros1(path: Path) -> Iterator[Entry]:
    channels: dict[int, Channel] = {}
    with path.open("rb") as file:
        _expect(file, ROS1_MAGIC)
        for header, data in _ros1_records(file, _written_size(path)):
            if header.get_uint8("op") == ros1.RecordType.CONNECTION:
                fields = ros1.Header.read(io.BytesIO(struct.pack("<I", len(data)) + data))
                channels[header.get_uint32("conn")] = Channel(
                    ros1.normalize(header.get_string("topic")),
                    normalize_msgtype(fields.get_string("type")),
                    read_definition("ros1msg", fields.get_string("message_definition")),
                    is_ros1=True,
                )
            elif header.get_uint8("op") == ros1.RecordType.MSGDATA:
                yield channels[header.get_uint32("conn")], header.get_time("time"), data
    raise EOFError("the file has no index")


def has_write_ahead_log(path: Path) -> bool:
    log = path.with_name(f"{path.name}-wal")
    return log.exists() and log.stat().st_size > 0


class _Padded(io.BytesIO):
    """Reads zeros past the end, and counts them. mcap takes a short read for a whole record."""

    def __init__(self, stream: BinaryIO, size: int) -> None:
        self._stream, self._size = stream, size
        self.missing = 0

    def read(self, length: int | None = -1) -> bytes:
        if length is None or not 0 <= length <= MAX_RECORD_BYTES:
            raise ValueError("a record's length is damaged")
        if self.missing:
            raise EOFError("the last record is cut off")
        data = self._stream.read(min(length, self._size - self._stream.tell()))
        self.missing += length - len(data)
        return data.ljust(length, b"\0")


def _mcap_records(stream: _Padded) -> Iterator[records.McapRecord]:
    """Records, with those inside a chunk in its place."""
    for record in StreamReader(stream, skip_magic=True, emit_chunks=True).records:
        if isinstance(record, records.Chunk) and not stream.missing:
            yield from breakup_chunk(record, validate_crc=True)
        elif isinstance(record, records.Chunk) and not record.compression:
            # The last second of a dive lies in the chunk that was cut off.
            kept = max(0, len(record.data) - stream.missing)
            yield from _mcap_records(_Padded(io.BytesIO(record.data), kept))
        elif not stream.missing:
            yield record
        if stream.missing:
            raise EOFError("the last record is cut off")


def _ros1_records(stream: BinaryIO, size: int) -> Iterator[tuple[ros1.Header, bytes]]:
    """Records, with those inside a chunk in its place."""
    while stream.tell() < size:
        header = ros1.Header.read(stream)
        length = ros1.read_uint32(stream)
        if header.get_uint8("op") != ros1.RecordType.CHUNK:
            if stream.tell() + length > size:
                raise EOFError("the last record is cut off")
            yield header, ros1.read_bytes(stream, length)
        # The records of a plain chunk simply follow, even if its length was never filled in.
        elif (compression := header.get_string("compression")) != "none":
            content = ros1.decompressors[compression](ros1.read_bytes(stream, length))
            yield from _ros1_records(io.BytesIO(content), len(content))


def _written_size(path: Path) -> int:
    """After a power cut, a file may end in zeros where its last blocks were never written."""
    end = path.stat().st_size
    with path.open("rb") as file:
        while end:
            start = file.seek(max(0, end - BLOCK_BYTES))
            if written := len(file.read(end - start).rstrip(b"\0")):
                return start + written
            end = start
    return 0


def _expect(file: BinaryIO, magic: bytes) -> None:
    if file.read(len(magic)) != magic:
        raise ValueError("it does not start like a bag")
