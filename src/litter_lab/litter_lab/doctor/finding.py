"""The result of one check."""

from typing import Literal, NamedTuple

Level = Literal["ok", "note", "warning", "error"]


class Finding(NamedTuple):
    level: Level
    subject: str
    text: str
    """For a warning or an error, the cause and then the cure."""
