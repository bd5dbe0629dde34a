"""The base of every settings class, and the YAML reader behind every file that users edit.

A settings class is the one statement of each setting: ROS parameters, the check of YAML files,
command-line overrides and the tables in the docs all come from its fields.
"""

import difflib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import pydantic
import yaml

from litter_perception.errors import SettingsError

SettingsT = TypeVar("SettingsT", bound="Settings")

OFF = "none"
"""Turns a topic or a model off. YAML reads `off` as a boolean, and launch refuses an empty one."""

ROS_NAME = r"[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*"


class Settings(pydantic.BaseModel):
    """Immutable and strict about names. Give each field a default, a range and a description."""

    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, protected_namespaces=()
    )

    @classmethod
    def parse(cls: type[SettingsT], values: Any, source: str = "settings") -> SettingsT:
        """Validates what a user wrote; `source` names the file or node in the error."""
        try:
            return cls.model_validate(values)
        except pydantic.ValidationError as error:
            problems = "; ".join(cls._explain(problem) for problem in error.errors())
            raise SettingsError(f"{source}: {problems}") from None

    @classmethod
    def from_yaml(cls: type[SettingsT], path: Path) -> SettingsT:
        return cls.parse(read_yaml(path), str(path))

    @classmethod
    def _explain(cls, problem: Mapping[str, Any]) -> str:
        name = ".".join(map(str, problem["loc"]))
        reason = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            close = difflib.get_close_matches(name, cls.model_fields, n=1)
            return f"unknown setting '{name}'" + (f", did you mean '{close[0]}'?" if close else "")
        if problem["type"] == "missing":
            return f"'{name}' is missing"
        return f"'{name}' is {problem['input']!r}: {reason}" if name else reason


def topic_field(default: str, what: str) -> Any:
    return pydantic.Field(
        default, pattern=f"^/?{ROS_NAME}$", description=f"{what}; `none` turns it off."
    )


def read_yaml(path: Path) -> Any:
    """The file's content; an empty file is an empty mapping."""
    with reading_yaml(path):
        content = yaml.safe_load(path.read_bytes())
    return {} if content is None else content


@contextmanager
def reading_yaml(path: Path) -> Iterator[None]:
    """Names the file in the errors of reading it."""
    try:
        yield
    except OSError as error:
        raise SettingsError(f"cannot read {path}: {error.strerror}") from None
    except yaml.YAMLError as error:
        raise SettingsError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
