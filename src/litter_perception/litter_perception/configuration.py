"""The settings of all four stages, from launch arguments and a parameter file.

The launch files and every command read their `name:=value` arguments here, so they agree. Later
wins: defaults, `params_file`, launch arguments, `node.setting:=value`.
"""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_origin

import yaml
from pydantic import Field
from pydantic.fields import FieldInfo

from litter_perception.errors import SettingsError
from litter_perception.node_settings import (
    NODE_SETTINGS,
    OFF,
    ROS_NAME,
    CameraNodeSettings,
    EnhancerNodeSettings,
    FusionNodeSettings,
    SonarNodeSettings,
)
from litter_perception.settings import Settings, read_yaml

Values = dict[str, dict[str, Any]]
"""What the user set, by node and setting."""

SHORTHANDS = {
    "camera": ("camera_segmenter.topic",),
    "camera_info": ("fusion.camera_info_topic",),
    "sonar": ("sonar_segmenter.topic",),
    "altitude": ("fusion.altitude_topic",),
    "sonar_profile": ("sonar_segmenter.profile",),
    "camera_model": ("camera_segmenter.model",),
    "sonar_model": ("sonar_segmenter.model",),
    "enhancer": ("enhancer.model",),
    "target_frame": ("fusion.target_frame",),
    "device": ("camera_segmenter.device", "sonar_segmenter.device", "enhancer.device"),
}
"""The launch arguments that stand for settings of nodes."""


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


@dataclass(frozen=True)
class Configuration:
    launch: LaunchSettings
    enhancer: EnhancerNodeSettings
    camera_segmenter: CameraNodeSettings
    sonar_segmenter: SonarNodeSettings
    fusion: FusionNodeSettings

    @property
    def namespace(self) -> str:
        return "/" + self.launch.namespace.strip("/")

    def resolve(self, name: str) -> str:
        """The full name of a topic or node, which may be relative to the namespace."""
        return name if name.startswith("/") else f"{self.namespace.rstrip('/')}/{name}"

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
    return Configuration(launch, **nodes)


def info_topic_beside(image_topic: str) -> str:
    folder, slash, _ = image_topic.removesuffix("/compressed").rpartition("/")
    return f"{folder}{slash}camera_info"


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
    content = read_yaml(path)
    if not (content and isinstance(content, dict)):
        raise SettingsError(f"{path}: expected a section for each node, as in config/auv.yaml")
    graph_wide = {}
    sections = [section for name in content for section in _sections(path, name, content[name])]
    # A node's own section wins over `/**`, wherever it stands.
    for name, parameters in sorted(sections, key=lambda section: not section[0].endswith("*")):
        nodes = _nodes_named(path, name, launch.namespace)
        for setting, value in parameters.items() if nodes else ():
            if setting == "use_sim_time":
                graph_wide[setting] = value
                continue
            # With no taker it goes to all of them, to be refused by name.
            takers = [node for node in nodes if setting in NODE_SETTINGS[node].model_fields]
            for node in takers or nodes:
                values[node][setting] = value
    return graph_wide


def _sections(path: Path, name: Any, content: Any) -> list[tuple[str, Mapping[str, Any]]]:
    """ROS lets a node's name be written whole, or nested under its namespace."""
    if content is None:
        return []
    if isinstance(content, dict) and "ros__parameters" not in content:
        return [one for key in content for one in _sections(path, f"{name}/{key}", content[key])]
    if isinstance(content, dict) and len(content) == 1:
        parameters = content["ros__parameters"] or {}
        if isinstance(parameters, dict):
            return [(str(name), parameters)]
    raise SettingsError(
        f"{path}: at '{name}', expected a node's name, then 'ros__parameters:', then its "
        "settings, each indented further, as in config/auv.yaml"
    )


def _nodes_named(path: Path, section: str, namespace: str) -> list[str]:
    """Sections for a vehicle's other nodes, or another instance, name none."""
    prefix, _, name = section.strip("/").rpartition("/")
    if prefix not in ("", "*", "**", namespace.strip("/")):
        return []
    if name in ("*", "**"):
        return list(NODE_SETTINGS)
    if name not in NODE_SETTINGS and difflib.get_close_matches(name, NODE_SETTINGS, cutoff=0.8):
        raise SettingsError(f"{path}: unknown node '{name}'{_hint(name, NODE_SETTINGS)}")
    return [name] if name in NODE_SETTINGS else []


def _follow_camera(values: Values) -> None:
    """The enhancer reads the segmenter's camera, and CameraInfo lies beside its image."""
    camera = values["camera_segmenter"]
    for setting in camera.keys() & {"topic", "stamp_on_arrival"}:
        values["enhancer"].setdefault(setting, camera[setting])
    if isinstance(topic := camera.get("topic"), str):
        beside = OFF if topic == OFF else info_topic_beside(topic)
        values["fusion"].setdefault("camera_info_topic", beside)
        if _is_rectified(topic):
            values["fusion"].setdefault("camera_rectified", True)


def _is_rectified(topic: str) -> bool:
    """By the names that image_proc gives to what it has undistorted."""
    return any(part.startswith("image_rect") for part in topic.split("/"))
