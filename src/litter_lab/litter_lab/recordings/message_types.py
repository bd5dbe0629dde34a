"""Message classes without ROS: the standard ones of `rosbags`, and those that litter carries."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import MessageDefinition, MessageDefinitionFormat, Nodetype
from rosbags.interfaces.typing import FieldDesc, Typesdict
from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from litter_perception.messages.altitude import DVL_TYPES
from litter_perception.messages.factory import Message
from litter_perception.messages.pings import PING_TYPES
from litter_perception.messages.video import VIDEO_TYPES

# Links to the interface packages' own `msg` folders; an install holds copies.
DEFINITIONS = Path(__file__).parents[1] / "data" / "interfaces"
IDL_SEPARATOR = "=" * 80 + "\nIDL: "

# litter's messages only gain fields, at their ends. In release 0.1 they ended with these.
_LAST_FIELDS_OF_0_1 = {
    "litter_msgs/msg/Instance": "mask_runs",
    "litter_msgs/msg/Segmentation": "sonar",
    "litter_msgs/msg/SonarView": "bearing_limits_rad",
    "litter_msgs/msg/Target": "grasp_valid",
    "litter_msgs/msg/TargetArray": "targets",
    "litter_msgs/msg/TargetSensor": "last_look",
}
_DTYPES = {"byte": "uint8", "char": "uint8"}
# rosbags drops the defaults that definitions state.
_STATED_DEFAULTS: dict[str, dict[str, Any]] = {"geometry_msgs/msg/Quaternion": {"w": 1.0}}


@cache
def known_types(distribution: Stores = Stores.ROS2_JAZZY) -> Typestore:
    """A distribution's standard types, with litter's and the vision and sonar messages."""
    return _store(distribution, {folder.name: folder for folder in DEFINITIONS.iterdir()})


def live_types() -> Typestore:
    """The types in which the sourced ROS serialises its messages."""
    is_humble = os.environ.get("ROS_DISTRO") == "humble"
    folders = {folder.name: folder for folder in DEFINITIONS.iterdir()}
    # Drivers' packages come in several versions, and the bytes are those of the installed one.
    packages = {name.partition("/")[0] for name in (*DVL_TYPES, *VIDEO_TYPES, *PING_TYPES)}
    for prefix in reversed(os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
        installed = {package: Path(prefix, "share", package, "msg") for package in packages}
        folders |= {package: folder for package, folder in installed.items() if folder.is_dir()}
    return _store(Stores.ROS2_HUMBLE if is_humble else Stores.ROS2_JAZZY, folders)


def _store(distribution: Stores, folders: Mapping[str, Path]) -> Typestore:
    """`folders` holds the `.msg` files of each further package."""
    store = get_typestore(distribution)
    types: Typesdict = {}
    for package, folder in sorted(folders.items()):
        for path in sorted(folder.glob("*.msg")):
            types |= get_types_from_msg(path.read_text("utf-8"), f"{package}/msg/{path.stem}")
    store.register(types)
    return store


@cache
def recorded_types(typename: str, definition: MessageDefinition) -> tuple[Typestore, ...]:
    """The types that read a topic: those that its bag defines, or else those worth trying."""
    if not definition.data:
        # `Range` has grown a field since Humble.
        return known_types(), known_types(Stores.ROS2_HUMBLE), _types_of_0_1()
    types: Typesdict = {}
    if definition.format == MessageDefinitionFormat.MSG:
        types |= get_types_from_msg(definition.data, typename)
    else:
        for section in filter(None, definition.data.split(IDL_SEPARATOR)):
            named = definition.data.startswith(IDL_SEPARATOR)
            types |= get_types_from_idl(section.partition("\n")[2] if named else section)
    store = get_typestore(Stores.EMPTY)
    store.register(types)
    return (store,)


@cache
def _types_of_0_1() -> Typestore:
    types = dict(known_types().fielddefs)
    for typename, last in _LAST_FIELDS_OF_0_1.items():
        constants, fields = types[typename]
        types[typename] = constants, fields[: [name for name, _ in fields].index(last) + 1]
    store = get_typestore(Stores.EMPTY)
    store.register(types)
    return store


def up_to_date(value: Any) -> Any:
    """One of litter's own messages, with defaults in the fields that its recording lacks."""
    if isinstance(value, list):
        return list(map(up_to_date, value))
    typename = getattr(value, "__msgtype__", "")
    if not (typename.startswith("litter_msgs/") and typename in known_types().types):
        return value
    recorded = (name for name, _, _ in _fields(typename) if hasattr(value, name))
    return make_message(typename, **{name: up_to_date(getattr(value, name)) for name in recorded})


def make_message(typename: str, /, **fields: Any) -> Message:
    """The `MessageFactory` of everything that runs without ROS."""
    values = _STATED_DEFAULTS.get(typename, {}) | fields
    for name, description, dtype in _fields(typename):
        if name not in values:
            values[name] = _default(description)
        elif dtype:
            # rosbags writes an array's bytes as they are, whatever its type.
            values[name] = np.ascontiguousarray(values[name], dtype).reshape(-1)
    return known_types().types[typename](**values)


@cache
def _fields(typename: str) -> list[tuple[str, FieldDesc, str | None]]:
    _, fields = known_types().fielddefs[typename]
    return [(name, description, _array_dtype(description)) for name, description in fields]


def _array_dtype(description: Any) -> str | None:
    kind, detail = description
    if kind in (Nodetype.BASE, Nodetype.NAME) or detail[0][0] == Nodetype.NAME:
        return None
    primitive = detail[0][1][0]
    return None if primitive == "string" else _DTYPES.get(primitive, primitive)


def _default(description: FieldDesc) -> Any:
    if description[0] == Nodetype.NAME:
        return make_message(description[1])
    if description[0] == Nodetype.BASE:
        primitive = description[1][0]
        return (
            "" if primitive == "string" else np.zeros((), _DTYPES.get(primitive, primitive)).item()
        )
    element, bound = description[1]
    length = bound if description[0] == Nodetype.ARRAY else 0
    if dtype := _array_dtype(description):
        return np.zeros(length, dtype)
    return [_default(element) for _ in range(length)]
