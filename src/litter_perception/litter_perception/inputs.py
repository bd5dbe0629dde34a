"""The vehicle's topics by role, and the message types that each may have, live and in a bag."""

from collections.abc import Iterable

from litter_perception.messages.altitude import ALTITUDE_TYPES
from litter_perception.messages.factory import Message, MessageFactory, write_time
from litter_perception.messages.images import COMPRESSED_TYPE, IMAGE_TYPE
from litter_perception.messages.pings import PING_TYPES
from litter_perception.messages.poses import JOINTS_TYPE, POSE_TYPES
from litter_perception.messages.segmentation import DETECTIONS_TYPE
from litter_perception.messages.video import VIDEO_TYPES
from litter_perception.node_settings import SensorSettings

IMAGE_TYPES = (IMAGE_TYPE, COMPRESSED_TYPE)
CAMERA_TYPES = (*IMAGE_TYPES, *VIDEO_TYPES)
TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")

INPUT_TYPES: dict[str, tuple[str, ...]] = {
    "camera": CAMERA_TYPES,
    "camera_info": ("sensor_msgs/msg/CameraInfo",),
    "camera_detections": (DETECTIONS_TYPE,),
    "sonar": (*PING_TYPES, *IMAGE_TYPES),
    "altitude": ALTITUDE_TYPES,
    "tf": TF_TYPES,
    "tf_static": TF_TYPES,
    "pose": POSE_TYPES,
    "joints": (JOINTS_TYPE,),
    "fix": ("sensor_msgs/msg/NavSatFix",),
}

_TRANSPORTS = ("compressed", "ffmpeg", "foxglove", "h264", "h265")
"""What image_transport and camera drivers append to a picture's topic, most preferred first."""


def with_transports(topic: str) -> list[str]:
    """The topics on which the picture that is named `topic` may come."""
    return [topic, *(f"{topic}/{transport}" for transport in _TRANSPORTS)]


def without_transport(topic: str) -> str:
    base, _, last = topic.rpartition("/")
    return base if base and last in _TRANSPORTS else topic


def info_topic_beside(image_topic: str) -> str:
    folder, slash, _ = without_transport(image_topic).rpartition("/")
    return f"{folder}{slash}camera_info"


def correct_header(
    make: MessageFactory, header: Message, settings: SensorSettings, arrival_ns: int
) -> None:
    """Applies `stamp_on_arrival` and `frame_id` to a sensor's message."""
    if settings.stamp_on_arrival:
        header.stamp = write_time(make, arrival_ns)
    header.frame_id = settings.frame_id or header.frame_id


def describe_types(typenames: Iterable[str]) -> str:
    return " or ".join(dict.fromkeys(typename.rpartition("/")[2] for typename in typenames))
