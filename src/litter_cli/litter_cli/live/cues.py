"""A recording as messages for the player."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from litter_lab.recordings.bags import BagReader, Record
from litter_lab.recordings.sources import SONAR_LOGS, open_frames, open_pings
from litter_lab.recordings.topics import is_output
from litter_perception.arrays import Array
from litter_perception.errors import InputError
from litter_perception.inputs import TF_TYPES
from litter_perception.messages.factory import Message, write_header
from litter_perception.messages.images import IMAGE_TYPE, write_image
from litter_perception.messages.outputs import Sensor
from litter_perception.messages.pings import PING_TYPE, write_ping
from litter_perception.sonar.ping import Ping
from litter_perception.sonar.profile import load_profile
from litter_perception.sonar.settings import SonarSettings
from litter_ros.factory import from_foreign, is_installed, make
from litter_ros.player import Cue

logger = logging.getLogger(__name__)

_GRAPH_TOPICS = ("/clock", "/diagnostics", "/rosout", "/parameter_events")


@dataclass(frozen=True)
class Programme:
    typenames: Mapping[str, str]
    """The message type of each topic."""
    cues: Callable[[], Iterator[Cue]]
    """Starts from the beginning each time."""
    duration_s: float | None = None


def bag_programme(path: Path) -> Programme:
    """Every topic with its stamps as recorded, but for an earlier run's results and clock."""
    with BagReader(path) as bag:
        typenames = {
            _absolute(name): _in_ros2(topic.typename)
            for name, topic in bag.topics.items()
            if _playable(name, topic.typename)
        }
        names = [name for name in bag.topics if _absolute(name) in typenames]
        duration_s = (bag.end_ns - bag.start_ns) / 1e9
    if not names:
        raise InputError(f"{path} has no topic that can be published")

    def cues() -> Iterator[Cue]:
        with BagReader(path) as bag:
            for record in bag.records(names):
                yield Cue(record.log_ns, _absolute(record.topic), partial(_recorded, record))

    return Programme(typenames, cues, duration_s)


def file_programme(path: Path, sensor: Sensor, topic: str, frame_id: str, fps: float) -> Programme:
    """A video, images or a sonar's log, stamped as each message is sent."""
    projected = path.suffix.lower() in SONAR_LOGS

    def image(pixels: Array, encoding: str) -> Message:
        return write_image(make, pixels, encoding, write_header(make, time.time_ns(), frame_id))

    def ping_message(ping: Ping) -> Message:
        if not projected:
            return image(ping.echoes, "mono8")
        message = write_ping(make, ping)
        message.header = write_header(make, time.time_ns(), frame_id)
        return message

    def cues() -> Iterator[Cue]:
        if sensor == "camera":
            for _, _, frame in open_frames(path, rate_hz=fps):
                yield Cue(frame.stamp_ns, topic, partial(image, frame.image_bgr, "bgr8"))
        else:
            for _, _, ping in open_pings(path, load_profile(SonarSettings().profile), rate_hz=fps):
                yield Cue(ping.stamp_ns, topic, partial(ping_message, ping))

    next(cues())  # An unusable file is refused before any wait for subscribers.
    return Programme({topic: PING_TYPE if projected else IMAGE_TYPE}, cues)


def _recorded(record: Record) -> Message | bytes:
    if record.is_ros1:
        return from_foreign(_in_ros2(record.typename), record.read())
    return bytes(record.data)


def _absolute(topic: str) -> str:
    return "/" + topic.lstrip("/")


def _playable(topic: str, typename: str) -> bool:
    if topic in _GRAPH_TOPICS or is_output(topic, typename):
        return False
    if not (installed := is_installed(_in_ros2(typename))):
        logger.warning("Leaving out %s: %s is not installed.", topic, typename)
    return installed


def _in_ros2(typename: str) -> str:
    return TF_TYPES[0] if typename in TF_TYPES else typename
