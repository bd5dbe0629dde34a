"""Which of a bag's topics feeds each input of the pipeline, and why the others do not."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from litter_lab.recordings.bags import BagReader
from litter_lab.recordings.topics import (
    find_named,
    is_output,
    only_topic,
    require_named,
    topics_of_type,
)
from litter_perception.configuration import Configuration
from litter_perception.errors import InputError
from litter_perception.inputs import (
    CAMERA_TYPES,
    IMAGE_TYPES,
    INPUT_TYPES,
    PING_TYPES,
    describe_types,
    info_topic_beside,
    without_transport,
)
from litter_perception.messages.altitude import DVL_TYPES, NUMBER_TYPES, RANGE_TYPE
from litter_perception.messages.poses import POSE_TYPES
from litter_perception.messages.transforms import read_transforms
from litter_perception.node_settings import CameraNodeSettings, SonarNodeSettings
from litter_perception.settings import OFF

SENSORS = ("camera", "sonar")
DEFAULT_CAMERA, DEFAULT_SONAR = CameraNodeSettings.parse({}), SonarNodeSettings.parse({})

# What a type, or a topic's last name, sounds like if its user may expect it to be read.
_SOUNDS_LIKE = {
    "sonar": re.compile(r"sonar|(?<![a-z])ping|oculus|multibeam"),
    "altitude": re.compile(r"altitude|altimeter|range|dvl"),
    "camera": re.compile(r"image|video|packet"),
    "pose": re.compile(r"odom|pose"),
}
_ALTITUDE_NAME = re.compile(r"altitude|altimeter")


class Unused(NamedTuple):
    topic: str
    typename: str
    """Empty for a topic that was named, and that the bag lacks."""
    reason: str

    def __str__(self) -> str:
        return (
            f"{self.topic}{f' ({self.typename})' * bool(self.typename)} is not used: {self.reason}"
        )


def choose_topics(
    bag: BagReader, configuration: Configuration, *, as_live: bool = False
) -> dict[str, str]:
    """The topic of each input that the bag has.

    A name that the user gave is binding. Otherwise the default is taken if it is there, and else
    the only topic that fits. `as_live` goes by names alone, as the nodes did.
    """
    chooser = _Chooser(bag, configuration)
    if as_live:
        for role, name in configuration.live_topics().items():
            chooser.take(role, find_named(bag, name, INPUT_TYPES[role]))
    else:
        chooser.choose_all()
    chooser.choose_fix()
    if not chooser.topics.keys() & set(SENSORS):
        unused = "".join(f"; {one}" for one in list_unused(bag, configuration, chooser.topics))
        raise InputError(f"{bag.path} has no camera or sonar that can be used{unused}")
    return chooser.topics


def list_unused(
    bag: BagReader, configuration: Configuration, topics: Mapping[str, str]
) -> list[Unused]:
    """Every sensor-like topic beside `topics`, and every named one that the bag lacks."""
    typenames = {name: topic.typename for name, topic in bag.topics.items()}
    unused = explain_unused(typenames, configuration, topics)
    for role, name in configuration.live_topics().items():
        is_missing = role not in topics and name not in bag.topics
        if is_missing and configuration.topic(role).is_binding and role != "tf_static":
            unused.append(Unused(name, "", f"the settings name it as {role}, but the bag lacks it"))
    return unused


def explain_unused(
    typenames: Mapping[str, str], configuration: Configuration, topics: Mapping[str, str]
) -> list[Unused]:
    """`typenames` holds the type of each topic of a bag, or of a live graph."""
    return [
        Unused(name, typename, reason)
        for name, typename in sorted(typenames.items())
        if name not in topics.values() and not is_output(name, typename)
        if (reason := _why_unused(name, typename, configuration, topics))
    ]


class _Chooser:
    def __init__(self, bag: BagReader, configuration: Configuration) -> None:
        self._bag, self._configuration = bag, configuration
        self.topics: dict[str, str] = {}

    def take(self, role: str, topic: str | None) -> None:
        if topic:
            self.topics[role] = topic

    def choose_all(self) -> None:
        bag, fusion = self._bag, self._configuration.fusion
        self._choose("sonar", self._sonars())
        not_cameras = self.topics.get("sonar"), find_named(bag, DEFAULT_SONAR.topic, IMAGE_TYPES)
        pictures = topics_of_type(bag, CAMERA_TYPES)
        self._choose("camera", [topic for topic in pictures if topic not in not_cameras])
        if camera := self.topics.get("camera"):
            self._choose("camera_detections", [])
            if fusion.camera_calibration == OFF:
                self._choose_camera_info(camera, pictures)
        # A bare number may be anything, such as the autopilot's depth.
        numbers = list(filter(_ALTITUDE_NAME.search, topics_of_type(bag, NUMBER_TYPES)))
        ranges, dvls = topics_of_type(bag, [RANGE_TYPE]), topics_of_type(bag, DVL_TYPES)
        self._choose("altitude", ranges or dvls or numbers)
        self._choose_tf()
        self._choose("pose", self._poses())
        if fusion.joints:
            self._choose("joints", topics_of_type(bag, INPUT_TYPES["joints"]))

    def choose_fix(self) -> None:
        """Only a report's map needs one, so a choice of several stops nothing."""
        fixes = topics_of_type(self._bag, INPUT_TYPES["fix"])
        self._choose("fix", fixes if len(fixes) == 1 else [])

    def _choose(self, role: str, candidates: list[str], default: str | None = None) -> None:
        bag, types, setting = self._bag, INPUT_TYPES[role], self._configuration.topic(role)
        if setting.is_binding and setting.name == OFF:
            return
        name = setting.name if setting.is_binding else default or setting.name
        # The nodes take a relative name as within their namespace, but a bag may be of any.
        found = find_named(bag, self._configuration.resolve(name), types)
        found = found or find_named(bag, name, types)
        if not found and setting.is_required:
            found = require_named(bag, name, types)
        if not found and not setting.is_binding and candidates:
            found = only_topic(bag, candidates, role, f"{role}:=TOPIC")
        self.take(role, found)

    def _sonars(self) -> list[str]:
        """Plain pictures are a sonar's only under a profile, and never if they are a camera's."""
        bag, configuration = self._bag, self._configuration
        pings = topics_of_type(bag, PING_TYPES)
        if pings or configuration.sonar_segmenter.profile == DEFAULT_SONAR.profile:
            return pings
        names = configuration.camera_segmenter.topic, DEFAULT_CAMERA.topic
        cameras = [find_named(bag, name, IMAGE_TYPES) for name in names]
        return [
            topic
            for topic in topics_of_type(bag, IMAGE_TYPES)
            if topic not in cameras and info_topic_beside(topic) not in bag.topics
        ]

    def _choose_camera_info(self, camera: str, pictures: list[str]) -> None:
        """A camera may have none, but another camera's calibration must never stand in."""
        taken = {info_topic_beside(picture) for picture in pictures}
        infos = topics_of_type(self._bag, INPUT_TYPES["camera_info"])
        free = [topic for topic in infos if topic not in taken]
        self._choose("camera_info", free, default=info_topic_beside(camera))

    def _choose_tf(self) -> None:
        """Its two topics go together, and a bag may have either alone."""
        bag, types, setting = self._bag, INPUT_TYPES["tf"], self._configuration.topic("tf")
        if setting.name == OFF:
            return
        name = self._configuration.resolve(setting.name)
        pairs = {
            "/" + one.removesuffix("_static").lstrip("/") for one in topics_of_type(bag, types)
        }
        if name not in pairs and setting.is_required:
            require_named(bag, name, types)
        if name not in pairs and pairs and not setting.is_binding:
            name = only_topic(bag, sorted(pairs), "tf", "tf:=TOPIC")
        self.take("tf", find_named(bag, name, types))
        self.take("tf_static", find_named(bag, f"{name}_static", types))

    def _poses(self) -> list[str]:
        """Those of the most telling type, if TF does not place the vehicle."""
        by_type = (topics_of_type(self._bag, [typename]) for typename in POSE_TYPES)
        poses = next(filter(None, by_type), [])
        if not poses or self._configuration.fusion.rides_on_vehicle or self._tf_moves_vehicle():
            return []
        return poses

    def _tf_moves_vehicle(self) -> bool:
        body = {self._configuration.fusion.vehicle_frame}
        parents = dict(self._links("tf_static"))
        while above := {parents[frame] for frame in body if frame in parents} - body:
            body |= above
        return any(child in body for child, _ in self._links("tf"))

    def _links(self, role: str) -> Iterator[tuple[str, str]]:
        for record in self._bag.records([self.topics[role]] if role in self.topics else []):
            with suppress(InputError):  # It is counted when it is replayed.
                for one in read_transforms(record.read()):
                    yield one.child.lstrip("/"), one.parent.lstrip("/")


def _why_unused(
    topic: str, typename: str, configuration: Configuration, topics: Mapping[str, str]
) -> str | None:
    """None for a topic that is nothing like a sensor."""
    for role, used in topics.items():
        if without_transport(used) == without_transport(topic):
            return f"it is another form of the {role}, {used}"
    roles = [role for role, types in INPUT_TYPES.items() if typename in types]
    if typename in NUMBER_TYPES and "altitude" in topics and not _ALTITUDE_NAME.search(topic):
        return None
    if roles:
        sounds_like_sonar = "sonar" in roles and _SOUNDS_LIKE["sonar"].search(topic.lower())
        return _why_not("sonar" if sounds_like_sonar else roles[0], configuration, topics)
    for text in (typename, topic):
        for role, sound in _SOUNDS_LIKE.items():
            if sound.search(text.rpartition("/")[2].lower()):
                expected = describe_types(INPUT_TYPES[role])
                return f"its type is wrong for the {role}; expected {expected}"
    return "litter reads no sensor of that type" if typename.startswith("sensor_msgs/") else None


def _why_not(role: str, configuration: Configuration, topics: Mapping[str, str]) -> str:
    setting, fusion = configuration.topic(role), configuration.fusion
    if role in topics:
        return f"the {role} is {topics[role]}; choose another with {role}:="
    if role.startswith("camera_") and "camera" not in topics:
        return "no camera is used"
    if role == "camera_info" and fusion.camera_calibration != OFF:
        return f"the calibration is {fusion.camera_calibration}"
    if role == "joints" and not fusion.joints:
        return "the setting `joints` describes no joint; TF's are used"
    if role == "pose" and fusion.rides_on_vehicle:
        return "target_frame is the vehicle's own"
    if setting.is_binding:
        return f"{role} is set to {setting.name}"
    if role == "pose" and "tf" in topics:
        return "the vehicle's pose comes from TF; choose this one with pose:="
    return f"nothing says that it is the {role}; if it is, pass {role}:= with its name"
