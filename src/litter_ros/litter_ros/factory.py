"""Makes rclpy's messages for `litter_perception.messages`."""

import array
import importlib
import re
from functools import cache, partial
from typing import Any

import numpy as np

from litter_perception.messages.factory import Message

_SCALARS = {"double": float, "float": float, "boolean": bool} | {
    f"{sign}int{bits}": int for sign in ("", "u") for bits in (8, 16, 32, 64)
}


@cache
def interface_class(typename: str) -> Any:
    """The class of, say, `sensor_msgs/msg/Image` or `std_srvs/srv/Trigger`."""
    module, _, name = typename.rpartition("/")
    return getattr(importlib.import_module(module.replace("/", ".")), name)


@cache
def is_installed(typename: str) -> bool:
    try:
        interface_class(typename)
    except (ImportError, AttributeError):
        return False
    return True


def make(typename: str, /, **fields: Any) -> Message:
    """The `MessageFactory` of the live nodes."""
    message = interface_class(typename)(
        **{name: value for name, value in fields.items() if hasattr(value, "SLOT_TYPES")}
    )
    for name, value in fields.items():
        if isinstance(value, np.ndarray):
            _fill(getattr(message, name), value)
        elif convert := _scalar_fields(typename).get(name):
            # rclpy aborts the process on an int in a float field, or on a NumPy integer.
            setattr(message, name, convert(value))
        else:
            setattr(message, name, value)
    return message


def _fill(field: Any, values: np.ndarray) -> None:
    if isinstance(field, array.array):
        # One copy; assigning would convert each element, a thousand times slower for an image.
        field.frombytes(
            np.ascontiguousarray(values, field.typecode).reshape(-1).view(np.uint8).data
        )
    else:
        field[:] = values.reshape(-1)


@cache
def _scalar_fields(typename: str) -> dict[str, type]:
    kinds = interface_class(typename).get_fields_and_field_types()
    return {name: _SCALARS[kind] for name, kind in kinds.items() if kind in _SCALARS}


def from_foreign(typename: str, message: Message) -> Message:
    """Copies a ROS 1 message of `rosbags` field by field; its CameraInfo has capitals."""
    fields = {}
    for name, kind in interface_class(typename).get_fields_and_field_types().items():
        value = getattr(message, name, getattr(message, name.upper(), None))
        if value is None:
            continue
        if nested := re.search(r"(\w+)/(\w+)", kind):
            copy = partial(from_foreign, f"{nested[1]}/msg/{nested[2]}")
            value = list(map(copy, value)) if isinstance(value, list) else copy(value)
        fields[name] = value
    return make(typename, **fields)
