"""One storage file of a bag: MCAP, SQLite or ROS 1, read by its index if that survives."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import zstandard
from mcap.reader import SeekingReader
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection

from litter_lab.recordings import salvage
from litter_lab.recordings.channels import Channel, Entry, mcap_channel
from litter_perception.stamps import NS_PER_S

log = logging.getLogger(__name__)

SCANS = {
    ".mcap": salvage.scan_mcap,
    ".db3": salvage.scan_sqlite,
    ".bag": salvage.scan_ros1,
    ".active": salvage.scan_ros1,
}
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
NEVER_NS = 2**63 - 1


def is_bag_file(path: Path) -> bool:
    stored = Path(path.name.lower().removesuffix(".zstd"))
    return stored.suffix in SCANS and not path.name.startswith(".")


class BagFile:
    """Damage ends the reading of a file, and is told in `damage` instead of raised."""

    def __init__(self, path: Path, resources: ExitStack) -> None:
        self.name = path.name
        self.counts: Counter[Channel] = Counter()
        self.start_ns, self.end_ns = NEVER_NS, 0
        self.damage = ""
        self._path = _unpacked(path, resources) if path.suffix.lower() == ".zstd" else path
        self._scan = SCANS[self._path.suffix.lower()]
        self._index = self._open_index(resources)
        if self._index is None:
            for channel, log_ns, _ in self._until_damage(self._scan(self._path)):
                self.counts[channel] += 1
                self.start_ns = min(self.start_ns, log_ns)
                self.end_ns = max(self.end_ns, log_ns + 1)
        else:
            self.start_ns, self.end_ns = self._index.start_ns, self._index.end_ns
            self.counts = self._index.counts

    def entries(self, topics: Collection[str], start_ns: int, end_ns: int) -> Iterator[Entry]:
        if start_ns < min(end_ns, self.end_ns) and any(
            channel.topic in topics for channel in self.counts
        ):
            yield from self._until_damage(self._entries(topics, start_ns, end_ns))

    def _entries(self, topics: Collection[str], start_ns: int, end_ns: int) -> Iterator[Entry]:
        if self._index is None:
            entries = self._scan(self._path)
        else:
            entries = self._index.entries(topics, start_ns, end_ns)
        for channel, log_ns, data in entries:
            if channel.topic in topics and start_ns <= log_ns < end_ns:
                # Only metadata.yaml says that each message is compressed, and it may be lost.
                if not channel.is_ros1 and data[:4] == ZSTD_MAGIC:
                    data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
                yield channel, log_ns, data

    def _open_index(self, resources: ExitStack) -> "_McapIndex | _RosbagsIndex | None":
        if salvage.has_write_ahead_log(self._path):
            return None
        # A damaged index fails in more ways than the libraries name, and the scan tells the cause.
        with suppress(Exception):
            if self._scan is salvage.scan_mcap:
                return _McapIndex(self._path, resources)
            return _RosbagsIndex(self._path, resources, is_ros1=self._scan is salvage.scan_ros1)
        return None

    def _until_damage(self, entries: Iterator[Entry]) -> Iterator[Entry]:
        last_ns = None
        try:
            for entry in entries:
                last_ns = entry[1]
                yield entry
        except Exception as error:  # Each codec and storage has errors of its own.
            if self.damage:
                return
            if last_ns is None:
                self.damage = f"{self.name} cannot be read: {error}"
                return
            self.damage = (
                f"{self.name} is cut off or damaged; only its first "
                f"{(last_ns - self.start_ns) / NS_PER_S:.1f} s are read"
            )
            if self._index is None:
                self.damage += f", which hold {self.counts.total():,} messages"
            log.warning(self.damage)


class _McapIndex:
    def __init__(self, path: Path, resources: ExitStack) -> None:
        self._reader = SeekingReader(resources.enter_context(path.open("rb")), validate_crcs=True)
        summary = self._reader.get_summary()
        # Without chunks, mcap would read the whole file into memory to sort it.
        if not (summary and summary.chunk_indexes and summary.statistics):
            raise ValueError("it has no index")
        self._channels = {
            number: mcap_channel(channel, summary.schemas.get(channel.schema_id))
            for number, channel in summary.channels.items()
        }
        self.start_ns = summary.statistics.message_start_time
        self.end_ns = summary.statistics.message_end_time + 1
        self.counts: Counter[Channel] = Counter()
        for number, count in summary.statistics.channel_message_counts.items():
            self.counts[self._channels[number]] += count

    def entries(self, topics: Collection[str], start_ns: int, end_ns: int) -> Iterator[Entry]:
        found = self._reader.iter_messages(topics, starting_at=start_ns, ending_before=end_ns)
        for _, channel, message in found:
            yield self._channels[channel.id], message.log_time, message.data


class _RosbagsIndex:
    def __init__(self, path: Path, resources: ExitStack, *, is_ros1: bool) -> None:
        self._is_ros1 = is_ros1
        self._reader = rosbag1.Reader(path) if is_ros1 else rosbag2.Reader(path)
        self._reader.open()
        resources.callback(self._reader.close)
        self.start_ns, self.end_ns = self._reader.start_time, self._reader.end_time
        self.counts: Counter[Channel] = Counter()
        for connection in self._reader.connections:
            self.counts[self._channel(connection)] += connection.msgcount

    def entries(self, topics: Collection[str], start_ns: int, end_ns: int) -> Iterator[Entry]:
        connections = [one for one in self._reader.connections if one.topic in topics]
        for connection, log_ns, data in self._reader.messages(connections, start_ns, end_ns):
            yield self._channel(connection), log_ns, data

    def _channel(self, connection: Connection) -> Channel:
        return Channel(connection.topic, connection.msgtype, connection.msgdef, self._is_ros1)


def _unpacked(path: Path, resources: ExitStack) -> Path:
    """A temporary copy of a file that rosbag2 compressed as a whole, as far as it goes."""
    copy = Path(resources.enter_context(TemporaryDirectory(prefix="litter-"))) / path.stem
    with path.open("rb") as packed, copy.open("wb") as plain, suppress(zstandard.ZstdError):
        zstandard.ZstdDecompressor().copy_stream(packed, plain)
    return copy
