"""One storage file of a bag: MCAP, SQLite or ROS 1, read by its index if that survives."""

import logging
import shutil
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.rosbag2.storage_mcap import zstd

from litter_lab.recordings import salvage
from litter_lab.recordings.salvage import Channel, Entry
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
        self.is_ros1 = self._scan is salvage.scan_ros1
        self._indexed = self._open_indexed(resources)
        if self._indexed is None:
            for channel, log_ns, _ in self._until_damage(self._scan(self._path)):
                self.counts[channel] += 1
                self.start_ns = min(self.start_ns, log_ns)
                self.end_ns = max(self.end_ns, log_ns + 1)
        else:
            self.start_ns, self.end_ns = self._indexed.start_time, self._indexed.end_time
            for connection in self._indexed.connections:
                self.counts[_channel(connection)] += connection.msgcount

    def entries(self, topics: Collection[str], start_ns: int, end_ns: int) -> Iterator[Entry]:
        if start_ns < self.end_ns and any(channel.topic in topics for channel in self.counts):
            yield from self._until_damage(self._entries(topics, start_ns, end_ns))

    def _entries(self, topics: Collection[str], start_ns: int, end_ns: int) -> Iterator[Entry]:
        if self._indexed is None:
            entries = self._scan(self._path)
        else:
            connections = [one for one in self._indexed.connections if one.topic in topics]
            entries = (
                (_channel(connection), log_ns, data)
                for connection, log_ns, data in self._indexed.messages(
                    connections, start_ns, end_ns
                )
            )
        for channel, log_ns, data in entries:
            if channel.topic in topics and start_ns <= log_ns < end_ns:
                # Only metadata.yaml says that each message is compressed, and it may be lost.
                packed = not self.is_ros1 and data[:4] == ZSTD_MAGIC
                yield channel, log_ns, zstd.decompress(data) if packed else data

    def _open_indexed(self, resources: ExitStack) -> Any:
        if salvage.has_write_ahead_log(self._path):
            return None
        # A damaged index fails in more ways than rosbags names, and the scan tells the cause.
        with suppress(Exception):
            reader: Any = (rosbag1.Reader if self.is_ros1 else rosbag2.Reader)(self._path)
            resources.enter_context(reader)
            # rosbags refuses an MCAP file without chunks at its first message out of order.
            if self._scan is not salvage.scan_mcap or reader.storage.chunks:
                return reader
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
            if self._indexed is None:
                self.damage += f", which hold {self.counts.total():,} messages"
            log.warning(self.damage)


def _channel(connection: Any) -> Channel:
    return Channel(connection.topic, connection.msgtype, connection.msgdef)


def _unpacked(path: Path, resources: ExitStack) -> Path:
    """A temporary copy of a file that rosbag2 compressed as a whole, as far as it goes."""
    copy = Path(resources.enter_context(TemporaryDirectory(prefix="litter-"))) / path.stem
    with zstd.open(path) as packed, copy.open("wb") as plain, suppress(EOFError, zstd.ZstdError):
        shutil.copyfileobj(packed, plain)
    return copy
