"""What the console shows, whether it comes from live nodes or from a result folder."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from litter_perception.segmentation import Handling

Verdict = Literal["", "confirmed", "rejected"]
PilotAction = Literal["confirm", "reject", "relabel", "undo"]
PointXY = tuple[float, float]


@dataclass(frozen=True)
class Card:
    """One target."""

    id: int
    label: str
    model_label: str
    kind: str
    handling: Handling
    score: float
    verdict: Verdict
    note: str
    position_m: PointXY | None
    pictures: Mapping[str, int]
    """For each sensor that has a picture of it, a number that changes with the picture."""
    origin: str = ""
    """Tells it from another target with its id, as after a restart that lost fusion's state."""
    video_s: float | None = None
    counted: bool = True
    """If not, it needs no verdict."""

    @property
    def revision(self) -> str:
        """A decision is taken only on the revision that the pilot saw."""
        return f"{self.origin}/{self.label}/{self.verdict}"


@dataclass(frozen=True)
class Shape:
    """One instance in a picture."""

    outlines: list[list[int]]
    """Each is x, y, x, y, …"""
    box: tuple[int, int, int, int]
    caption: str
    colour: str
    target_id: int
    rejected: bool


@dataclass(frozen=True, eq=False)
class Picture:
    jpeg: bytes
    width: int
    height: int
    """Of the input, in whose pixels the shapes and clicks are. The JPEG may be smaller."""
    stamp_ns: int
    shapes: list[Shape]
    arrival_s: float
    """By `time.monotonic`."""


@dataclass(frozen=True)
class Health:
    name: str
    tone: Literal["good", "warn", "bad", "off"]
    words: str


@dataclass(frozen=True)
class View:
    mode: Literal["live", "review"]
    title: str
    cards: Mapping[int, Card]
    labels: tuple[str, ...]
    """Those that are offered for a relabel."""
    health: tuple[Health, ...] = ()
    alarm: str = ""
    sensors: tuple[str, ...] = ()
    pictures: Mapping[str, Picture] = field(default_factory=dict)
    vehicle: tuple[float, float, float] | None = None
    """X and Y in metres, and the heading from X towards Y in radians."""
    track_m: tuple[PointXY, ...] = ()
    z_down: bool = False
    has_video: bool = False


class Board(ABC):
    watchers = 0
    """How many browsers show it. The server keeps the count."""

    @abstractmethod
    def view(self) -> View:
        """It is called many times a second, so it must be quick."""

    @abstractmethod
    def crop(self, target_id: int, sensor: str) -> bytes | None:
        """A target's picture, as JPEG."""

    @abstractmethod
    async def decide(self, target_id: int, action: PilotAction, label: str) -> str:
        """Returns a warning, if there is one. A refusal is a `LitterError`."""
