"""Reading a bag file from front to back, for one whose index was lost with its end.

Each scan yields every whole message, and raises where the file stops making sense.
"""

import io
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO, NamedTuple

from rosbags.interfaces import MessageDefinition, MessageDefinitionFormat
from rosbags.rosbag1 import reader as ros1
from rosbags.rosbag2 import storage_mcap as mcap
from rosbags.typesys.msg import normalize_msgtype

MCAP_MAGIC = b"\x89MCAP0\r\n"
MCAP_FOOTER, MCAP_SCHEMA, MCAP_CHANNEL, MCAP_MESSAGE, MCAP_CHUNK = 2, 3, 4, 5, 6
ROS1_MAGIC = b"#ROSBAG V2.0\n"
BLOCK_BYTES = 2**20
NO_DEFINITION = MessageDefinition(MessageDefinitionFormat.NONE, "")


class Channel(NamedTuple):
    topic: str
    typename: str
    definition: MessageDefinition


Entry = tuple[Channel, int, bytes]
"""A message's channel, the time at which it was recorded, and its bytes."""


def scan_mcap(path: Path) -> Iterator[Entry]:
    schemas = {0: ("", NO_DEFINITION)}
    channels: dict[int, Channel] = {}
    with path.open("rb") as file:
        _expect(file, MCAP_MAGIC)
        for kind, record in _mcap_records(file, _written_size(path)):
            if kind == MCAP_FOOTER:
                return
            if kind == MCAP_SCHEMA:
                (schema_id,) = struct.unpack("<H", record.read(2))
                typename, encoding, text = (mcap.read_string(record) for _ in range(3))
                schemas[schema_id] = typename, _definition(encoding, text)
            elif kind == MCAP_CHANNEL:
                channel_id, schema_id = struct.unpack("<HH", record.read(4))
                channels[channel_id] = Channel(mcap.read_string(record), *schemas[schema_id])
            elif kind == MCAP_MESSAGE:
                channel_id, _, log_ns, _ = struct.unpack("<HIQQ", record.read(22))
                yield channels[channel_id], log_ns, record.read()
    raise EOFError("the file has no end")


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
            definitions = {name: _definition(*rest) for name, *rest in database.execute(query)}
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
                    _definition("ros1msg", fields.get_string("message_definition")),
                )
            elif header.get_uint8("op") == ros1.RecordType.MSGDATA:
                yield channels[header.get_uint32("conn")], header.get_time("time"), data
    raise EOFError("the file has no index")


def has_write_ahead_log(path: Path) -> bool:
    log = path.with_name(f"{path.name}-wal")
    return log.exists() and log.stat().st_size > 0


def _mcap_records(stream: BinaryIO, size: int) -> Iterator[tuple[int, BinaryIO]]:
    """Records, with those inside a chunk in its place."""
    while stream.tell() < size:
        kind, length = struct.unpack("<BQ", stream.read(9))
        record = io.BytesIO(stream.read(min(length, max(0, size - stream.tell()))))
        whole = len(record.getbuffer()) == length
        if kind == MCAP_CHUNK:
            _, _, unpacked_size, checksum = struct.unpack("<QQQI", record.read(28))
            compression = mcap.read_string(record)
            content = record.read(struct.unpack("<Q", record.read(8))[0])
            if whole or compression:
                content = mcap.decompress(content, compression, unpacked_size, checksum)
            yield from _mcap_records(io.BytesIO(content), len(content))
        elif whole:
            yield kind, record
        if not whole:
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


def _definition(encoding: str, text: str) -> MessageDefinition:
    if encoding.endswith("msg"):
        return MessageDefinition(MessageDefinitionFormat.MSG, text)
    if encoding.endswith("idl"):
        return MessageDefinition(MessageDefinitionFormat.IDL, text)
    return NO_DEFINITION
