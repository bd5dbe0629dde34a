"""Reading ROS 2 and ROS 1 bags, and writing ROS 2 bags, with no ROS installed."""

import heapq
import itertools
import logging
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final, NamedTuple

from natsort import natsorted
from rosbags import interfaces
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.serde import SerdeError
from rosbags.typesys.store import Typestore

from litter_lab.recordings.bag_file import NEVER_NS, BagFile, is_bag_file
from litter_lab.recordings.message_types import known_types, recorded_types, up_to_date
from litter_perception.errors import InputError, SettingsError
from litter_perception.messages.factory import Message
from litter_perception.settings import read_yaml

log = logging.getLogger(__name__)

# The newest layout of metadata.yaml that Humble's `ros2 bag` also reads.
BAG_VERSION: Final = 8
BAG_FOLDER = "bag"
"""Where every command that writes a bag into its results puts it."""
TRUTH_FILE = "truth.csv"
"""The true places of a dive's litter, beside its bag."""
PART_PREFIX = "part_"
LATCHED_TYPES = ("vision_msgs/msg/LabelInfo",)


class Topic(NamedTuple):
    typename: str
    messages: int


@dataclass(frozen=True)
class Record:
    """A message as it is stored. Only those that are read cost any decoding."""

    topic: str
    typename: str
    log_ns: int
    """When it was recorded, which is later than its header's stamp."""
    data: bytes
    definition: interfaces.MessageDefinition
    is_ros1: bool

    def read(self) -> Message:
        try:
            *likelier, last = recorded_types(self.typename, self.definition)
            for types in likelier:
                with suppress(SerdeError):
                    return self._decode(types)
            return self._decode(last)
        except Exception as error:  # rosbags' generated decoders let any error through.
            raise InputError(f"the message is not a whole {self.typename}: {error}") from None

    def _decode(self, types: Typestore) -> Message:
        decode = types.deserialize_ros1 if self.is_ros1 else types.deserialize_cdr
        return up_to_date(decode(self.data, self.typename))


def is_bag(path: Path) -> bool:
    return bool(_bag_files(path) or _bag_files(path / BAG_FOLDER))


def next_part(path: Path) -> Path:
    """Where a recorder goes on with the bag at `path`, which `BagReader` then reads as one."""
    parts = (path / f"{PART_PREFIX}{number}" for number in itertools.count(2))
    return next(part for part in itertools.chain([path], parts) if not part.exists())


class BagReader(AbstractContextManager["BagReader"]):
    """One `.mcap`, `.db3` or `.bag` file, a folder of them, or results that hold a `bag`.

    `metadata.yaml` may be missing.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.exists():
            raise InputError(f"{path} does not exist")
        if not _bag_files(path) and is_bag(path):
            path /= BAG_FOLDER
        paths = _bag_files(path)
        if not paths:
            raise InputError(
                f"{path} is not a bag; expected a .mcap, .db3 or .bag file, or a folder of them"
            )
        whole = path.resolve()
        self.name = whole.parent.name if whole.name == BAG_FOLDER else whole.name
        self._missing = _missing_files(path)
        with ExitStack() as resources:
            self._files = [BagFile(file, resources) for file in paths]
            if not any(file.counts.total() for file in self._files):
                raise InputError("; ".join(self.damage) or f"{path} holds no messages")
            self._resources = resources.pop_all()
        for loss in self._missing + [file.damage for file in self._files if not file.counts]:
            if loss:
                log.warning(loss)
        self._files.sort(key=lambda file: file.start_ns)
        self.start_ns = self._files[0].start_ns
        self.end_ns = max(file.end_ns for file in self._files)
        self.topics: dict[str, Topic] = {}
        """Those that have messages, by name."""
        for file in self._files:
            for (name, typename, *_), count in (+file.counts).items():
                earlier = self.topics[name].messages if name in self.topics else 0
                self.topics[name] = Topic(typename, earlier + count)

    @property
    def damage(self) -> list[str]:
        """What was lost, as far as reading has found so far."""
        return self._missing + [file.damage for file in self._files if file.damage]

    def records(
        self, topics: Collection[str] | None = None, start_ns: int = 0, end_ns: int = NEVER_NS
    ) -> Iterator[Record]:
        """Messages in the order of their recording, from `start_ns` until before `end_ns`."""
        wanted = frozenset(self.topics if topics is None else topics)

        def timed(file: BagFile) -> Iterator[tuple[int, Record | None]]:
            # The merge then leaves each part of a split bag unread until its time comes.
            yield file.start_ns, None
            for (topic, typename, definition, is_ros1), log_ns, data in file.entries(
                wanted, start_ns, end_ns
            ):
                yield log_ns, Record(topic, typename, log_ns, data, definition, is_ros1)

        merged = heapq.merge(*map(timed, self._files), key=lambda entry: entry[0])
        return (record for _, record in merged if record)

    def __exit__(self, *_: object) -> None:
        self._resources.close()


class BagWriter(AbstractContextManager["BagWriter"]):
    """A new MCAP bag with its definitions embedded. It is valid however the block ends."""

    def __init__(
        self, path: Path, *, compress: bool = True, types: Typestore | None = None
    ) -> None:
        """A recorder of raw bytes gives `live_types()`, so that the definitions fit them."""
        if path.exists():
            raise InputError(f"{path} exists already; choose another name for the bag")
        self._types = types or known_types()
        self._writer = Writer(path, version=BAG_VERSION, storage_plugin=StoragePlugin.MCAP)
        if compress:
            self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        self._writer.open()
        self._connections: dict[str, interfaces.Connection] = {}

    def write(self, topic: str, message: Message, log_ns: int, *, latched: bool = False) -> None:
        """Adds a message of `make_message`. `/tf_static` and `LabelInfo` are always latched."""
        typename = message.__msgtype__
        data = self._types.serialize_cdr(message, typename)
        self.write_serialized(topic, typename, data, log_ns, latched=latched)

    def write_serialized(
        self,
        topic: str,
        typename: str,
        data: bytes | memoryview,
        log_ns: int,
        *,
        latched: bool = False,
    ) -> None:
        """Adds CDR bytes, such as those of a raw rclpy subscription."""
        if topic not in self._connections:
            latched = latched or topic.endswith("/tf_static") or typename in LATCHED_TYPES
            self._connections[topic] = self._writer.add_connection(
                topic, typename, typestore=self._types, offered_qos_profiles=[_qos(latched)]
            )
        self._writer.write(self._connections[topic], log_ns, data)

    def __exit__(self, *_: object) -> None:
        self._writer.close()


def _qos(latched: bool) -> interfaces.Qos:
    unlimited = interfaces.QosTime(0, 0)
    durability = interfaces.QosDurability
    return interfaces.Qos(
        history=interfaces.QosHistory.KEEP_LAST,
        depth=10,
        reliability=interfaces.QosReliability.RELIABLE,
        durability=durability.TRANSIENT_LOCAL if latched else durability.VOLATILE,
        deadline=unlimited,
        lifespan=unlimited,
        liveliness=interfaces.QosLiveliness.AUTOMATIC,
        liveliness_lease_duration=unlimited,
        avoid_ros_namespace_conventions=False,
    )


def _bag_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if is_bag_file(path) else []
    entries = [*path.iterdir(), *path.glob(f"{PART_PREFIX}*/*")]
    files = {file for file in entries if is_bag_file(file) and file.is_file()}
    # `ros2 bag play` leaves an unpacked copy beside a compressed file.
    return natsorted(files - {file.with_name(f"{file.name}.zstd") for file in files})


def _missing_files(path: Path) -> list[str]:
    """The files themselves say all else that `metadata.yaml` does."""
    with suppress(SettingsError, KeyError, TypeError):
        listed = read_yaml(path / "metadata.yaml")["rosbag2_bagfile_information"]
        names = [Path(name).name for name in listed["relative_file_paths"]]
        return [f"{name} is missing from {path}" for name in names if not (path / name).exists()]
    return []
