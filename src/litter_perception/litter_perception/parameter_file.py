"""A ROS parameter file, read as rcl reads it, for launchers and commands that have no ROS."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import yaml

from litter_perception.errors import SettingsError
from litter_perception.settings import reading_yaml

Scalar = bool | int | float | str
Value = Scalar | tuple[Scalar, ...]

_BOOLEANS = {
    spelling: value
    for value, words in ((True, "y yes true on"), (False, "n no false off"))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
}


class Section(NamedTuple):
    name: str
    parameters: dict[str, Value]

    @property
    def is_for_many(self) -> bool:
        return self.name.endswith("*")

    def matches(self, node: str) -> bool:
        """Takes a node's full name. `/*` stands for one part of it, and `/**` for any number."""
        parts = {"*": r"/\w+", "**": r"(/\w+)*"}
        names = self.name.removeprefix("/").split("/")
        pattern = "".join(parts.get(name, f"/{re.escape(name)}") for name in names)
        return re.fullmatch(pattern, node) is not None


def read_sections(path: Path) -> list[Section]:
    """Later ones win. A repeated section adds to the first of its name, in that one's place."""
    sections: dict[str, dict[str, Value]] = {}
    with reading_yaml(path):
        for document in yaml.compose_all(path.read_bytes(), yaml.SafeLoader):
            for name, parameters in _sections(path, "", document):
                sections.setdefault(name, {}).update(_parameters(path, "", parameters))
    if not sections:
        raise SettingsError(f"{path}: expected a section for each node, as in config/auv.yaml")
    return [Section(name, parameters) for name, parameters in sections.items()]


def _sections(path: Path, name: str, node: yaml.Node) -> Iterator[tuple[str, yaml.Node]]:
    """A node's name may be written whole, or nested under its namespace."""
    for key, content in _entries(path, name, node):
        if key == "ros__parameters" and name:
            yield name, content
        else:
            inner = f"{name.rstrip('/')}/{key.lstrip('/')}" if name else key
            yield from _sections(path, inner, content)


def _parameters(path: Path, prefix: str, node: yaml.Node) -> Iterator[tuple[str, Value]]:
    for key, content in _entries(path, prefix or "ros__parameters", node):
        if isinstance(content, yaml.MappingNode):
            yield from _parameters(path, f"{prefix}{key}.", content)
        elif isinstance(content, yaml.SequenceNode):
            items = tuple(_scalar(path, key, item) for item in content.value)
            # ROS cannot type an empty list, so people write it like this.
            yield prefix + key, () if items == ("",) else items
        else:
            yield prefix + key, _scalar(path, key, content)


def _entries(path: Path, name: str, node: yaml.Node) -> list[tuple[str, yaml.Node]]:
    """With repeated keys, of which a YAML loader would keep only the last."""
    if _is_blank(node):
        return []
    if not isinstance(node, yaml.MappingNode):
        raise SettingsError(
            f"{path}, line {node.start_mark.line + 1}: {f'at {name!r}, ' if name else ''}expected "
            "a section for each node: its name, then 'ros__parameters:', then its settings, each "
            "indented further, as in config/auv.yaml"
        )
    yaml.constructor.SafeConstructor().flatten_mapping(node)
    return [(str(key.value), content) for key, content in node.value]


def _is_blank(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not (node.style or node.value)


def _scalar(path: Path, name: str, node: yaml.Node) -> Scalar:
    """rcl knows no dates, no null and no `1_000`: all of those are text."""
    if not isinstance(node, yaml.ScalarNode) or _is_blank(node):
        raise SettingsError(
            f"{path}, line {node.start_mark.line + 1}: '{name}' needs a value, or a list of values"
        )
    text: str = node.value
    if node.style in ("'", '"') or "_" in text:
        return text
    if text in _BOOLEANS:
        return _BOOLEANS[text]
    with suppress(ValueError):
        return int(text, 8 if re.fullmatch(r"[-+]?0\d+", text) else 0)
    with suppress(ValueError):
        return float(text)
    return text
