"""The messages of a bag's chosen topics, decoded and ready to be put in order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Protocol

from litter_lab.progress import progress
from litter_lab.recordings.bags import BagReader, Record
from litter_lab.recordings.message_types import make_message
from litter_lab.recordings.sources import Excerpt
from litter_lab.replay.inputs import SENSORS
from litter_lab.replay.order import Arrival
from litter_perception.configuration import Configuration
from litter_perception.errors import InputError
from litter_perception.geometry.transforms import Transform
from litter_perception.inputs import correct_header
from litter_perception.messages.factory import Message, read_time
from litter_perception.messages.images import IMAGE_TYPE
from litter_perception.messages.transforms import read_transforms, write_transforms
from litter_perception.messages.video import PictureStream, VideoPicture
from litter_perception.stamps import NS_PER_S

# Fusion interpolates between the transforms on either side of a frame.
CONTEXT_NS = 2 * NS_PER_S
MAX_CAUSES = 10


WHOLE = Excerpt()


class Rejections:
    """Counts the messages that could not be used, by input and cause."""

    def __init__(self) -> None:
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)

    @contextmanager
    def counting(self, role: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            causes, cause = self.counts[role], str(error)
            # Causes quote sizes, so a broken driver could give a new one for every message.
            causes[cause if cause in causes or len(causes) < MAX_CAUSES else "other causes"] += 1


class Feed:
    def __init__(
        self,
        bag: BagReader,
        topics: Mapping[str, str],
        configuration: Configuration,
        rejections: Rejections,
        excerpt: Excerpt = WHOLE,
    ) -> None:
        length_s = (bag.end_ns - bag.start_ns) / NS_PER_S
        if not 0 <= excerpt.start_s < length_s:
            raise InputError(
                f"--start is {excerpt.start_s:g} s, but the bag lasts {length_s:.1f} s"
            )
        self.origin_ns = bag.start_ns
        self.start_ns = bag.start_ns + round(excerpt.start_s * NS_PER_S)
        self.end_ns = bag.end_ns
        if excerpt.end_s is not None and excerpt.end_s < length_s:
            self.end_ns = bag.start_ns + round(excerpt.end_s * NS_PER_S)
        self._bag, self._topics, self._rejections = bag, topics, rejections
        self._stride = excerpt.stride
        self.sensors = [sensor for sensor in SENSORS if sensor in topics]
        self._settings = {
            "camera": configuration.camera_segmenter,
            "sonar": configuration.sonar_segmenter,
        }

    def __iter__(self) -> Iterator[Arrival]:
        """In the order of recording, after whatever is only published once."""
        self._counts: Counter[str] = Counter()
        self._stream = PictureStream(make_message)
        self._last_stamp_ns = self._last_packet_ns = 0
        yield from self._latched()
        roles = {topic: role for role, topic in self._topics.items()}
        for record in self._bag.records(
            roles, self.start_ns - CONTEXT_NS, self.end_ns + CONTEXT_NS
        ):
            role = roles[record.topic]
            if role == "camera" and record.typename != IMAGE_TYPE:
                yield from self._pictures(record)
            elif role not in SENSORS or self._is_taken(role, record.log_ns):
                with self._rejections.counting(role):
                    yield self._arrival(role, record.read(), record.log_ns, len(record.data))
        yield from self._taken(self._stream.finish(), self._last_packet_ns, 0)

    def _pictures(self, record: Record) -> Iterator[Arrival]:
        """A video's every packet is decoded, also one whose picture is not wanted."""
        is_within = self.start_ns <= record.log_ns < self.end_ns
        if record.log_ns < self.end_ns:
            self._last_packet_ns = record.log_ns
            with self._rejections.counting("camera") if is_within else suppress(InputError):
                pictures = self._stream.push(record.read())
                yield from self._taken(pictures, record.log_ns, len(record.data))

    def _taken(self, pictures: list[Message], log_ns: int, size_bytes: int) -> Iterator[Arrival]:
        for picture in pictures:
            if self._is_taken("camera", log_ns):
                held_bytes = picture.size_bytes if isinstance(picture, VideoPicture) else size_bytes
                yield self._arrival("camera", picture, log_ns, held_bytes)

    def _is_taken(self, sensor: str, log_ns: int) -> bool:
        if not self.start_ns <= log_ns < self.end_ns:
            return False
        self._counts[sensor] += 1
        return (self._counts[sensor] - 1) % self._stride == 0

    def _arrival(self, role: str, message: Message, log_ns: int, size_bytes: int) -> Arrival:
        if role in SENSORS:
            correct_header(make_message, message.header, self._settings[role], log_ns)
        stamped = message.transforms if role in ("tf", "tf_static") else [message]
        headers = [one.header for one in stamped if hasattr(one, "header")]
        stamp_ns = min((read_time(header.stamp) for header in headers), default=0)
        if role in ("altitude", "joints"):
            # One without a stamp keeps its place among those that came before it.
            stamp_ns = stamp_ns or self._last_stamp_ns
        elif role in ("tf", "pose", *SENSORS):
            self._last_stamp_ns = stamp_ns
        log_ns = min(max(log_ns, self.start_ns), self.end_ns)
        return Arrival(role, message, stamp_ns, log_ns, size_bytes)

    def _latched(self) -> Iterator[Arrival]:
        """Mountings and calibration hold at the start, whether recorded long before or after."""
        mountings: dict[tuple[str, str], Transform] = {}
        for record in self._records_of("tf_static"):
            with self._rejections.counting("tf_static"):
                for transform in read_transforms(record.read()):
                    link = transform.parent, transform.child
                    if record.log_ns <= self.start_ns or link not in mountings:
                        mountings[link] = transform
        if mountings:
            message = write_transforms(make_message, mountings.values())
            yield Arrival("tf_static", message, 0, self.start_ns)
        if first := next(self._records_of("camera_info"), None):
            with self._rejections.counting("camera_info"):
                yield Arrival("camera_info", first.read(), 0, self.start_ns)

    def _records_of(self, role: str) -> Iterator[Record]:
        return self._bag.records([self._topics[role]] if role in self._topics else [])


class Span(Protocol):
    start_ns: int
    end_ns: int


def with_progress(arrivals: Iterable[Arrival], feed: Span, action: str) -> Iterator[Arrival]:
    """Shows how many of the feed's seconds have passed."""
    length_s = (feed.end_ns - feed.start_ns) / NS_PER_S
    layout = action + ": {percentage:3.0f}%|{bar}| {n:.0f}/{total:.0f} s [{elapsed}<{remaining}]"
    with progress(None, action, length_s, bar_format=layout, mininterval=1) as bar:
        for arrival in arrivals:
            yield arrival
            passed_s = min((arrival.log_ns - feed.start_ns) / NS_PER_S, length_s)
            bar.update(max(0, passed_s - bar.n))
