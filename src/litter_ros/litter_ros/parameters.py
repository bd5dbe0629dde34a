"""A settings class as ROS parameters."""

from collections.abc import Iterable
from typing import get_args

from pydantic.fields import FieldInfo
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from litter_perception.parameter_file import Scalar, Value
from litter_perception.settings import Settings, SettingsT

ParameterValue = Scalar | list[Scalar]

# ROS cannot type an empty list.
_EMPTY_LIST: list[Scalar] = [""]
_BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def declare_settings(node: Node, settings_class: type[SettingsT]) -> SettingsT:
    """The node must have declared its overrides by itself, so that a misspelt one is seen."""
    given = from_parameters(node.get_parameters_by_prefix("").values())
    settings = settings_class.parse(given, node.get_name())
    for name, field in settings_class.model_fields.items():
        if name in given:
            node.undeclare_parameter(name)
        # The settings class checks types, and takes `5` where `5.0` is meant.
        descriptor = ParameterDescriptor(
            description=field.description,
            additional_constraints=describe_range(field),
            dynamic_typing=True,
        )
        value = to_parameter(getattr(settings, name))
        node.declare_parameter(name, value, descriptor, ignore_override=True)
    return settings


def to_parameter(value: Value) -> ParameterValue:
    return (list(value) or _EMPTY_LIST) if isinstance(value, tuple) else value


def from_parameters(parameters: Iterable[Parameter]) -> dict[str, Value]:
    """The values of rclpy's parameters, without those that belong to rclpy itself."""
    values = {}
    for parameter in parameters:
        name, value = parameter.name, parameter.value
        if name in ("use_sim_time", "start_type_description_service") or "qos_overrides" in name:
            continue
        if not isinstance(value, bool | int | float | str):
            value = () if value in (None, _EMPTY_LIST) else tuple(value)
        values[name] = value
    return values


def changed_parameters(settings: Settings) -> dict[str, ParameterValue]:
    """The parameters that make a node's defaults into `settings`."""
    values = settings.model_dump(exclude_defaults=True)
    return {name: to_parameter(value) for name, value in values.items()}


def describe_range(field: FieldInfo) -> str:
    """Such as `≥ 0, ≤ 1` or `auto, cpu`; empty where any value will do."""
    choices = [choice for choice in get_args(field.annotation) if isinstance(choice, str)]
    bounds = [
        f"{sign} {getattr(rule, name):g}"
        for rule in field.metadata
        for name, sign in _BOUNDS.items()
        if hasattr(rule, name)
    ]
    return ", ".join(choices + bounds)
