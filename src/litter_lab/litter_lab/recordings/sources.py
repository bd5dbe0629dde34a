"""Camera frames or sonar pings from whatever users have: an image, a folder, a video or a bag."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

import cv2

from litter_lab.recordings import topics
from litter_lab.recordings.aris import read_aris
from litter_lab.recordings.bags import BagReader, is_bag
from litter_lab.recordings.images import is_image, list_images, read_grey_image, read_image
from litter_lab.recordings.video import VIDEO_SUFFIXES, count_video_frames, read_video
from litter_perception.errors import InputError
from litter_perception.frame import Frame
from litter_perception.messages.factory import Message
from litter_perception.messages.images import read_frame
from litter_perception.messages.pings import read_ping
from litter_perception.node_settings import CameraNodeSettings, SonarNodeSettings
from litter_perception.sonar.ping import Ping, ping_from_image
from litter_perception.sonar.profile import SonarProfile
from litter_perception.stamps import NS_PER_S

log = logging.getLogger(__name__)

Item = TypeVar("Item", Frame, Ping)
FOLDER_RATE_HZ = 10.0
DEFAULT_TOPICS = {"camera": CameraNodeSettings().topic, "sonar": SonarNodeSettings().topic}


@dataclass
class Source(Generic[Item]):
    """Yields `(stem, file name, item)` once. What cannot be read is skipped and told."""

    path: Path
    count: int | None
    """How many items to expect, where the recording says."""
    is_sequence: bool
    """Whether items follow each other in time. Stills in a folder do not."""
    _entries: Iterable[tuple[str, str, Item | InputError]]
    rejected: Counter[str] = field(default_factory=Counter)
    """How often each cause made it skip."""

    def __iter__(self) -> Iterator[tuple[str, str, Item]]:
        any_read = False
        for stem, name, item in self._entries:
            if isinstance(item, InputError):
                self.rejected[str(item)] += 1
                if self.count != 1 and self.rejected[str(item)] == 1:
                    log.warning(f"skipped {name}: {item}")
            else:
                any_read = True
                yield stem, name, item
        if not any_read:
            causes = [cause for cause, _ in self.rejected.most_common(1)] or ["it has no frames"]
            raise InputError(f"nothing usable in {self.path}: {causes[0]}")


def open_frames(
    path: Path, *, topic: str | None = None, sequence: bool = False, rate_hz: float = FOLDER_RATE_HZ
) -> Source[Frame]:
    """`topic` picks among a bag's cameras. Images of a folder are stamped `rate_hz` apart."""
    if _is_bag(path):
        return _bag_source(path, topic, "camera", [topics.IMAGE_TYPES], read_frame)
    if _is_video(path):
        return Source(path, count_video_frames(path), True, _numbered(read_video(path)))
    if path.suffix.lower() == ".aris":
        raise InputError(f"{path} holds sonar pings and no camera frames; pass --sensor sonar")
    return _file_source(path, sequence, rate_hz, lambda file, ns: Frame(read_image(file), ns))


def open_pings(
    path: Path,
    profile: SonarProfile,
    *,
    topic: str | None = None,
    sequence: bool = False,
    rate_hz: float = FOLDER_RATE_HZ,
) -> Source[Ping]:
    """As `open_frames`. Plain pictures take their geometry from `profile`."""
    if _is_bag(path):
        types = [topics.PING_TYPES, topics.IMAGE_TYPES]
        return _bag_source(path, topic, "sonar", types, lambda one: read_ping(one, profile))
    if _is_video(path):
        pings = (
            ping_from_image(cv2.cvtColor(one.image_bgr, cv2.COLOR_BGR2GRAY), profile, one.stamp_ns)
            for one in read_video(path)
        )
        return Source(path, count_video_frames(path), True, _numbered(pings))
    if path.suffix.lower() == ".aris":
        return Source(path, None, True, _numbered(read_aris(path)))
    return _file_source(
        path,
        sequence,
        rate_hz,
        lambda file, ns: ping_from_image(read_grey_image(file), profile, ns),
    )


def _is_bag(path: Path) -> bool:
    """Frames are often kept beside the bag that they came from."""
    has_images = path.is_dir() and any(map(is_image, path.iterdir()))
    return is_bag(path) and (not has_images or (path / "metadata.yaml").exists())


def _is_video(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in VIDEO_SUFFIXES


def _numbered(items: Iterable[Item | InputError]) -> Iterator[tuple[str, str, Item | InputError]]:
    for index, item in enumerate(items):
        yield f"{index:06d}", f"{index:06d}.png", item


def _file_source(
    path: Path, sequence: bool, rate_hz: float, read: Callable[[Path, int], Item]
) -> Source[Item]:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.is_file() and not is_image(path):
        raise InputError(f"{path} is not an image, a video, an .aris file or a bag, by its ending")
    files = list_images(path) if path.is_dir() else [path]
    stems = Counter(file.stem.casefold() for file in files)

    def entries() -> Iterator[tuple[str, str, Item | InputError]]:
        for index, file in enumerate(files):
            # The results of `a.png` and `a.jpg` must not overwrite each other.
            stem = file.stem if stems[file.stem.casefold()] == 1 else file.name
            try:
                yield stem, file.name, read(file, round(index * NS_PER_S / rate_hz))
            except InputError as error:
                yield stem, file.name, error

    return Source(path, len(files), sequence, entries())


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

    def items() -> Iterator[Item | InputError]:
        with bag:
            for record in bag.records([topic]):
                try:
                    yield read(record.read())
                except InputError as error:
                    yield error

    return Source(path, bag.topics[topic].messages, True, _numbered(items()))
