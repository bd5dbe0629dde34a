"""The settings of all four stages, from launch arguments and a parameter file.

The launch files and every command read their `name:=value` arguments here, so they agree. Later
wins: defaults, `params_file`, launch arguments, `node.setting:=value`.
"""

import difflib
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, get_origin

import yaml
from pydantic import Field
from pydantic.fields import FieldInfo

from litter_perception.errors import SettingsError
from litter_perception.inputs import INPUT_TYPES, info_topic_beside
from litter_perception.node_settings import (
    NODE_SETTINGS,
    CameraNodeSettings,
    EnhancerNodeSettings,
    FusionNodeSettings,
    SonarNodeSettings,
)
from litter_perception.parameter_file import Section, read_sections
from litter_perception.settings import OFF, ROS_NAME, Settings, topic_field

log = logging.getLogger(__name__)

Values = dict[str, dict[str, Any]]
"""What the user set, by node and setting."""

SHORTHANDS = {
    "camera": ("camera_segmenter.topic",),
    "camera_info": ("fusion.camera_info_topic",),
    "camera_calibration": ("fusion.camera_calibration",),
    "camera_detections": ("camera_segmenter.detections_topic",),
    "sonar": ("sonar_segmenter.topic",),
    "altitude": ("fusion.altitude_topic",),
    "tf": ("fusion.tf_topic",),
    "pose": ("fusion.pose_topic",),
    "joints": ("fusion.joints_topic",),
    "sonar_profile": ("sonar_segmenter.profile",),
    "camera_model": ("camera_segmenter.model",),
    "site_file": ("camera_segmenter.site_file",),
    "sonar_model": ("sonar_segmenter.model",),
    "enhancer": ("enhancer.model",),
    "target_frame": ("fusion.target_frame",),
    "approval": ("fusion.approval",),
    "device": ("camera_segmenter.device", "sonar_segmenter.device", "enhancer.device"),
}
"""The launch arguments that stand for settings of nodes."""

CALIBRATION_REPORT = "/calibration_report"
"""The section of `litter calibrate`'s file that is only for people to read."""


class LaunchSettings(Settings):
    """The launch arguments that concern the whole graph."""

    namespace: str = Field(
        "litter", pattern=f"^/?({ROS_NAME})?$", description="Of the nodes and their outputs."
    )
    params_file: str = Field(OFF, description="A ROS parameter file, such as `config/auv.yaml`.")
    use_sim_time: bool = Field(False, description="Take the time from `/clock`.")
    rviz: bool = Field(False, description="Open RViz.")
    record: str = Field(
        OFF, description="A new folder for a bag of inputs and outputs, and the settings."
    )
    fix: str = topic_field("/fix", "The `NavSatFix` that puts a report's targets on the Earth")
    console: bool = Field(False, description="Serve the pilot's page.")
    console_host: str = Field(
        "127.0.0.1",
        min_length=1,
        description="The page's address. Any but loopback needs the token that it prints.",
    )
    console_port: int = Field(8150, ge=0, le=65535, description="The page's port.")

    def resolve(self, name: str) -> str:
        """The full name of a topic or node, which may be relative to the namespace."""
        namespace = f"/{self.namespace.strip('/')}".rstrip("/")
        return name if name.startswith("/") else f"{namespace}/{name}"


class TopicName(NamedTuple):
    name: str
    is_binding: bool
    """The user gave it, so no other topic may stand in."""
    is_required: bool
    """A bag must have it. A file that only spells out a default does not demand that."""


@dataclass(frozen=True)
class Configuration:
    launch: LaunchSettings
    enhancer: EnhancerNodeSettings
    camera_segmenter: CameraNodeSettings
    sonar_segmenter: SonarNodeSettings
    fusion: FusionNodeSettings
    arguments: frozenset[str] = frozenset()
    """The settings that arguments gave, each as `node.setting`."""

    @property
    def namespace(self) -> str:
        return "/" + self.launch.namespace.strip("/")

    def resolve(self, name: str) -> str:
        return self.launch.resolve(name)

    def topic(self, role: str) -> TopicName:
        """What the settings say of one of `INPUT_TYPES`."""
        if role == "tf_static":
            tf = self.topic("tf")
            return tf._replace(name=OFF if tf.name == OFF else f"{tf.name}_static")
        path = SHORTHANDS.get(role, (f"launch.{role}",))[0]
        node, _, setting = path.partition(".")
        settings = getattr(self, node)
        name, default = getattr(settings, setting), type(settings).model_fields[setting].default
        is_named = setting in settings.model_fields_set
        if role == "camera_info":
            default = info_topic_beside(self.camera_segmenter.topic)
            is_named &= name != default or path in self.arguments
        return TopicName(name, is_named, is_named and (name != default or path in self.arguments))

    def live_topics(self) -> dict[str, str]:
        """The full name of each input that the nodes read, by role."""
        names = {role: self.topic(role).name for role in INPUT_TYPES if role != "fix"}
        names |= self.fusion.topics()
        return {role: self.resolve(name) for role, name in names.items() if name != OFF}

    def for_camera(self, topic: str | None) -> "Configuration":
        """With what the name says of a camera that was found in a bag, unless the user said."""
        if (
            not (topic and _is_rectified(topic))
            or "camera_rectified" in self.fusion.model_fields_set
        ):
            return self
        return replace(self, fusion=self.fusion.model_copy(update={"camera_rectified": True}))

    def as_params_file(self) -> str:
        """Every setting, as YAML that `params_file:=` reads back."""
        sections = {
            f"/**/{node}": {"ros__parameters": getattr(self, node).model_dump(mode="json")}
            for node in NODE_SETTINGS
        }
        return yaml.safe_dump(sections, sort_keys=False, allow_unicode=True)


def launch_arguments() -> dict[str, FieldInfo]:
    """The default and description of each launch argument."""
    fields = {name: _field(paths[0]) for name, paths in SHORTHANDS.items()}
    return fields | dict(LaunchSettings.model_fields)


def load_configuration(assignments: Sequence[str] | None = None) -> Configuration:
    """A setting is in its class's `model_fields_set` only if the user chose it."""
    given = dict(map(_split, assignments or ()))
    graph_wide = {name: given.pop(name) for name in LaunchSettings.model_fields if name in given}
    launch = LaunchSettings.parse(graph_wide, "launch arguments")

    values: Values = {node: {} for node in NODE_SETTINGS}
    if launch.params_file != OFF:
        in_file = _read_params_file(Path(launch.params_file).expanduser(), launch, values)
        launch = LaunchSettings.parse(in_file | graph_wide, launch.params_file)
    for name in sorted(given, key=lambda name: "." in name):
        for path in _paths(name):
            node, _, setting = path.partition(".")
            values[node][setting] = _typed(NODE_SETTINGS[node], setting, given[name])
    _follow_camera(values)
    nodes: dict[str, Any] = {
        node: settings.parse(values[node], node) for node, settings in NODE_SETTINGS.items()
    }
    arguments = {path for name in given for path in _paths(name)}
    arguments |= {f"launch.{name}" for name in graph_wide}
    return Configuration(launch, **nodes, arguments=frozenset(arguments))


def _split(assignment: str) -> tuple[str, str]:
    name, separator, value = assignment.partition(":=")
    if not separator:
        raise SettingsError(f"expected name:=value, such as sonar:=none, but got '{assignment}'")
    return name, value


def _field(path: str) -> FieldInfo:
    node, _, setting = path.partition(".")
    return NODE_SETTINGS[node].model_fields[setting]


def _paths(name: str) -> tuple[str, ...]:
    if name in SHORTHANDS:
        return SHORTHANDS[name]
    node, dot, _ = name.partition(".")
    if not dot:
        raise SettingsError(f"unknown argument '{name}'{_hint(name, launch_arguments())}")
    if node not in NODE_SETTINGS:
        raise SettingsError(f"unknown node in '{name}'{_hint(node, NODE_SETTINGS)}")
    return (name,)


def _hint(name: str, known: Iterable[str]) -> str:
    if close := difflib.get_close_matches(name, list(known), n=1):
        return f", did you mean '{close[0]}'?"
    return f"; expected one of {', '.join(known)}"


def _typed(settings: type[Settings], name: str, text: str) -> Any:
    """Only a list needs reading here; the settings class converts any other text."""
    field = settings.model_fields.get(name)
    if field is None or get_origin(field.annotation) is not tuple:
        return text
    try:
        return yaml.load(text if text.startswith("[") else f"[{text}]", yaml.BaseLoader)
    except yaml.YAMLError:
        raise SettingsError(f"'{name}' is {text!r}; expected a list, such as [a, b]") from None


def _read_params_file(path: Path, launch: LaunchSettings, values: Values) -> dict[str, Any]:
    """Adds the file's settings to `values`, and returns those that are no node's own."""
    graph_wide = {}
    for section in read_sections(path):
        nodes = [node for node in NODE_SETTINGS if section.matches(launch.resolve(node))]
        if not nodes:
            _name_unmatched(path, section, launch)
            continue
        for setting, value in section.parameters.items():
            takers = [node for node in nodes if setting in NODE_SETTINGS[node].model_fields]
            known = [name for node in nodes for name in NODE_SETTINGS[node].model_fields]
            if setting == "use_sim_time":
                graph_wide[setting] = value
            elif takers or not section.is_for_many or _resembles(setting, known):
                # With no taker it goes to all of them, to be refused by name.
                for node in takers or nodes:
                    values[node][setting] = value
            else:
                log.warning(f"{path}: '{setting}' in '{section.name}' is no setting of litter's")
    return graph_wide


def _name_unmatched(path: Path, section: Section, launch: LaunchSettings) -> None:
    """It may be for a vehicle's other nodes or another instance. A likely slip is refused."""
    namespace, _, name = section.name.strip("/").rpartition("/")
    if name in NODE_SETTINGS and not namespace:
        raise SettingsError(
            f"{path}: to ROS, '{section.name}' is a node outside any namespace, so it does not "
            f"match {launch.resolve(name)}; write '/**/{name}'"
        )
    if name not in NODE_SETTINGS and _resembles(name, NODE_SETTINGS):
        raise SettingsError(f"{path}: unknown node '{name}'{_hint(name, NODE_SETTINGS)}")
    if section.name != CALIBRATION_REPORT:
        nodes = ", ".join(map(launch.resolve, NODE_SETTINGS))
        log.warning(f"{path}: section '{section.name}' is not used; it matches none of {nodes}")


def _resembles(name: str, known: Iterable[str]) -> bool:
    return bool(difflib.get_close_matches(name, list(known), cutoff=0.8))


def _follow_camera(values: Values) -> None:
    """The enhancer reads the segmenter's camera, and CameraInfo lies beside its image."""
    camera = values["camera_segmenter"]
    for setting in camera.keys() & {"topic", "stamp_on_arrival", "frame_id"}:
        values["enhancer"].setdefault(setting, camera[setting])
    if isinstance(topic := camera.get("topic"), str):
        beside = OFF if topic == OFF else info_topic_beside(topic)
        values["fusion"].setdefault("camera_info_topic", beside)
        if _is_rectified(topic):
            values["fusion"].setdefault("camera_rectified", True)


def _is_rectified(topic: str) -> bool:
    """By the names that image_proc gives to what it has undistorted."""
    return any(part.startswith("image_rect") for part in topic.split("/"))
