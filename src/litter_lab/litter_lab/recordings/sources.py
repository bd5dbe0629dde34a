"""Camera frames or sonar pings from whatever users have: an image, a folder, a video or a bag."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from litter_lab.recordings import topics
from litter_lab.recordings.aris import read_aris
from litter_lab.recordings.bags import BagReader, Record, is_bag
from litter_lab.recordings.images import is_image, list_images, read_image, read_sonar_image
from litter_lab.recordings.oculus import read_oculus
from litter_lab.recordings.pictures import read_pictures
from litter_lab.recordings.video import count_video_frames, decode_video, is_video
from litter_perception.errors import InputError, SettingsError
from litter_perception.frame import Frame
from litter_perception.inputs import CAMERA_TYPES, IMAGE_TYPES
from litter_perception.messages.factory import Message
from litter_perception.messages.images import read_frame
from litter_perception.messages.pings import PING_TYPES, read_ping
from litter_perception.node_settings import CameraNodeSettings, SonarNodeSettings
from litter_perception.sonar.ping import Ping, ping_from_image
from litter_perception.sonar.profile import SonarProfile
from litter_perception.stamps import NS_PER_S

log = logging.getLogger(__name__)

Item = TypeVar("Item", Frame, Ping)
FOLDER_RATE_HZ = 10.0
DEFAULT_TOPICS = {"camera": CameraNodeSettings().topic, "sonar": SonarNodeSettings().topic}
SONAR_LOGS: dict[str, Callable[[Path, SonarProfile], Iterator[Ping]]] = {
    ".aris": read_aris,
    ".oculus": read_oculus,
    ".raw": read_oculus,
}


@dataclass(frozen=True)
class Excerpt:
    """Which part of a recording to read. Times count from its start."""

    start_s: float = 0.0
    end_s: float | None = None
    stride: int = 1

    def __post_init__(self) -> None:
        if self.end_s is not None and not self.start_s < self.end_s:
            raise SettingsError(f"--end is {self.end_s:g} s, which is not after --start")

    @property
    def is_timed(self) -> bool:
        return self.start_s > 0 or self.end_s is not None


@dataclass(frozen=True)
class _Entry(Generic[Item]):
    """An item that is read only if it is wanted."""

    stem: str
    name: str
    elapsed_ns: int
    read: Callable[[], Item]


@dataclass
class Source(Generic[Item]):
    """Yields `(stem, file name, item)` once. What cannot be read is skipped and told."""

    path: Path
    count: int | None
    """How many items to expect, where the recording says."""
    is_sequence: bool
    """Whether items follow each other in time. Stills in a folder do not."""
    _entries: Iterable[_Entry[Item]]
    rejected: Counter[str] = field(default_factory=Counter)
    """How often each cause made it skip."""

    def narrow(self, excerpt: Excerpt) -> None:
        """Items keep their stems, so that labels of a part fit the whole recording."""
        if excerpt.is_timed and not self.is_sequence:
            raise InputError(f"{self.path} holds stills, which have no times for --start and --end")
        self.count = (
            math.ceil(self.count / excerpt.stride) if self.count and not excerpt.is_timed else None
        )
        self._entries = self._within(self._entries, excerpt)

    def __iter__(self) -> Iterator[tuple[str, str, Item]]:
        any_read = False
        for entry in self._entries:
            try:
                item = entry.read()
            except InputError as error:
                self.rejected[str(error)] += 1
                if self.count != 1 and self.rejected[str(error)] == 1:
                    log.warning(f"skipped {entry.name}: {error}")
            else:
                any_read = True
                yield entry.stem, entry.name, item
        if not any_read:
            causes = [cause for cause, _ in self.rejected.most_common(1)] or ["it has no frames"]
            raise InputError(f"nothing usable in {self.path}: {causes[0]}")

    def _within(self, entries: Iterable[_Entry[Item]], excerpt: Excerpt) -> Iterator[_Entry[Item]]:
        position, elapsed_s = 0, 0.0
        for entry in entries:
            if (elapsed_s := entry.elapsed_ns / NS_PER_S) >= (excerpt.end_s or math.inf):
                return
            if elapsed_s >= excerpt.start_s:
                if position % excerpt.stride == 0:
                    yield entry
                position += 1
        if elapsed_s < excerpt.start_s and not position:
            raise InputError(f"{self.path} ends at {elapsed_s:.1f} s, before --start")


def open_frames(
    path: Path,
    *,
    topic: str | None = None,
    sequence: bool = False,
    subfolders: bool = False,
    rate_hz: float = FOLDER_RATE_HZ,
) -> Source[Frame]:
    """`topic` picks among a bag's cameras. Images of a folder are stamped `rate_hz` apart."""
    if _is_bag(path):
        return _bag_source(path, topic, "camera", [CAMERA_TYPES], read_frame)
    if is_video(path):
        return Source(path, count_video_frames(path), True, _numbered(decode_video(path)))
    if path.suffix.lower() in SONAR_LOGS:
        raise InputError(f"{path} holds sonar pings and no camera frames; pass --sensor sonar")

    def read(file: Path, stamp_ns: int) -> Frame:
        return Frame(read_image(file), stamp_ns)

    return _file_source(path, read, rate_hz, sequence=sequence, subfolders=subfolders)


def open_pings(
    path: Path,
    profile: SonarProfile,
    *,
    topic: str | None = None,
    sequence: bool = False,
    subfolders: bool = False,
    rate_hz: float = FOLDER_RATE_HZ,
) -> Source[Ping]:
    """As `open_frames`. Plain pictures take their geometry from `profile`."""

    def from_frame(convert: Callable[[], Frame]) -> Ping:
        frame = convert()
        return ping_from_image(frame.image_bgr, profile, frame.stamp_ns)

    def from_file(file: Path, stamp_ns: int) -> Ping:
        return ping_from_image(read_sonar_image(file), profile, stamp_ns)

    if _is_bag(path):
        types = [PING_TYPES, IMAGE_TYPES]
        return _bag_source(path, topic, "sonar", types, lambda one: read_ping(one, profile))
    if is_video(path):
        pings = ((ns, partial(from_frame, convert)) for ns, convert in decode_video(path))
        return Source(path, count_video_frames(path), True, _numbered(pings))
    if read_log := SONAR_LOGS.get(path.suffix.lower()):
        return Source(path, None, True, _numbered(_timed(read_log(path, profile))))
    return _file_source(path, from_file, rate_hz, sequence=sequence, subfolders=subfolders)


def _is_bag(path: Path) -> bool:
    """Frames are often kept beside the bag that they came from."""
    return is_bag(path) and (not _has_images(path) or (path / "metadata.yaml").exists())


def _has_images(path: Path) -> bool:
    return path.is_dir() and any(map(is_image, path.iterdir()))


def _timed(pings: Iterable[Ping]) -> Iterator[tuple[int, Callable[[], Ping]]]:
    first_ns = None
    for ping in pings:
        first_ns = ping.stamp_ns if first_ns is None else first_ns
        yield ping.stamp_ns - first_ns, partial(lambda one: one, ping)


def _numbered(items: Iterable[tuple[int, Callable[[], Item]]]) -> Iterator[_Entry[Item]]:
    for index, (elapsed_ns, read) in enumerate(items):
        yield _Entry(f"{index:06d}", f"{index:06d}.png", elapsed_ns, read)


def _file_source(
    path: Path,
    read: Callable[[Path, int], Item],
    rate_hz: float,
    *,
    sequence: bool,
    subfolders: bool,
) -> Source[Item]:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.is_file() and not is_image(path):
        raise InputError(f"{path} is not an image, a video, a sonar's log or a bag, by its ending")
    folder, files = path.parent, [path]
    if path.is_dir():
        folder, files = path, list_images(path, subfolders=subfolders or not _has_images(path))
    names = [file.relative_to(folder) for file in files]
    stems = Counter(str(name.with_suffix("")).casefold() for name in names)
    entries = []
    for index, name in enumerate(names):
        # The results of `a.png` and `a.jpg` must not overwrite each other.
        stem = name.with_suffix("") if stems[str(name.with_suffix("")).casefold()] == 1 else name
        stamp_ns = round(index * NS_PER_S / rate_hz)
        entries.append(
            _Entry(str(stem), str(name), stamp_ns, partial(read, folder / name, stamp_ns))
        )
    return Source(path, len(files), sequence, entries)


def _likely_topic(bag: BagReader, role: str, preferred_types: list[tuple[str, ...]]) -> str:
    """The launch file's default, or else the only one that fits and is not the other sensor's."""
    defaults = {
        sensor: topics.find_named(bag, name, sum(preferred_types, ()))
        for sensor, name in DEFAULT_TOPICS.items()
    }
    if default := defaults[role]:
        return default
    for types in preferred_types:
        fitting = topics.topics_of_type(bag, types)
        if candidates := [topic for topic in fitting if topic not in defaults.values()]:
            return topics.only_topic(bag, candidates, role, "--topic TOPIC")
    raise InputError(f"{bag.path} has no topic that could be a {role}")


def _bag_source(
    path: Path,
    wanted: str | None,
    role: str,
    preferred_types: list[tuple[str, ...]],
    read: Callable[[Message], Item],
) -> Source[Item]:
    with ExitStack() as opening:
        bag = opening.enter_context(BagReader(path))
        if wanted:
            topic = topics.require_named(bag, wanted, sum(preferred_types, ()))
        else:
            topic = _likely_topic(bag, role, preferred_types)
        opening.pop_all()

    elapsed_ns = 0

    def records() -> Iterator[Record]:
        nonlocal elapsed_ns
        for record in bag.records([topic]):
            elapsed_ns = record.log_ns - bag.start_ns
            yield record

    def convert(message: Message | InputError) -> Item:
        if isinstance(message, InputError):
            raise message
        return read(message)

    def items() -> Iterator[tuple[int, Callable[[], Item]]]:
        with bag:
            for message in read_pictures(records()):
                yield elapsed_ns, partial(convert, message)

    return Source(path, bag.topics[topic].messages, True, _numbered(items()))
