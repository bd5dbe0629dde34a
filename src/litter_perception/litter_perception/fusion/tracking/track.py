"""All that is known of one object, and the states that it goes through."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal, NamedTuple

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.fusion import tuning
from litter_perception.fusion.measurement.detections import (
    ECHO_COLUMNS,
    RAY_COLUMNS,
    Sensor,
)
from litter_perception.fusion.measurement.grip import Strand
from litter_perception.fusion.target import Sighting, Target
from litter_perception.geometry.transforms import apply
from litter_perception.labels import leader
from litter_perception.segmentation import Handling


class State(Enum):
    """`lifecycle.py` alone moves a track between these."""

    TENTATIVE = "tentative"
    LISTED = "confirmed"
    LOST = "lost"
    EXCLUDED = "excluded"
    COLLECTED = "collected"
    IGNORED = "ignored"
    REJECTED = "rejected"
    MERGED = "merged"
    FORGOTTEN = "forgotten"


class Verdict(NamedTuple):
    """What the decisions of a pilot and a planner add up to."""

    approved: bool = False
    label: str = ""
    mark: Literal["collected", "ignored", "rejected"] | None = None


class Guess(NamedTuple):
    """Where the newest look put the object, in the one direction that it did not measure."""

    point_m: Floats
    direction: Floats
    sigma_m: float
    ranged: bool


class Estimate(NamedTuple):
    position_m: Floats
    covariance_m2: Floats
    search_m2: Floats
    """Where to look for it: wider, while its range rests on echoes that may be another's."""
    drift_m: float
    """The odometer's reading when it was last seen."""
    ranged: bool
    """If not, the position is a placeholder along the bearing."""
    measured: bool = False
    """The camera's rays have been given a range by parallax or echoes, and not by the seabed."""
    at_rest: bool = False


class Shape(NamedTuple):
    extent_m: Floats
    axis: Floats
    up: Floats
    height_known: bool
    may_stand: bool
    """The views so far fit something that stands as well as something long that lies."""


class Outline(NamedTuple):
    """A sensor's best recent view of the object's size, in angles, so that it suits any range."""

    origin_m: Floats
    spans: Floats
    size_rad: float
    whole: bool


class LastSeen(NamedTuple):
    stamp_ns: int
    origin_m: Floats
    bearing: Floats
    in_vehicle_m: Floats


@dataclass(eq=False, slots=True)
class Evidence:
    """One sensor's. Each keeps its own, as the sonar knows no bag and the camera no silt."""

    hits: int = 0
    misses: int = 0
    """Since the last hit."""
    presence: float = 0.0
    """Log-odds that something is there."""
    sure: bool = False
    """`presence` has sufficed, and has not been used up since."""
    stamps_ns: deque[int] = field(default_factory=lambda: deque(maxlen=tuning.RAYS))
    sighting: Sighting | None = None
    farthest_m: float = 0.0
    outline: Outline | None = None
    size_m: float = 0.0
    votes: dict[str, float] = field(default_factory=dict)

    @property
    def seen_ns(self) -> int:
        return self.stamps_ns[-1] if self.stamps_ns else 0

    @property
    def label(self) -> str:
        return leader(self.votes)


@dataclass(eq=False, slots=True)
class Opinion:
    """Whether the camera takes the object for litter."""

    log_odds: float = 0.0
    needed: float = tuning.STEADY
    """To be steady. It depends on whether the object lies on the seabed."""
    steady: bool = False
    clear_looks: float = tuning.CLEAR_LOOKS
    """That called it litter since the last objection."""
    litter_votes: float = 0.0
    objection_votes: float = 0.0
    kinds: dict[str, float] = field(default_factory=dict)
    decided_on: frozenset[str] = frozenset()
    """The labels that it bore when somebody decided on it."""
    unlike_mark: int = 0
    """Looks running in which it bore none of them."""
    pointed_out: bool = False

    @property
    def vetoes(self) -> bool:
        return self.objection_votes > self.litter_votes


@dataclass(eq=False, slots=True)
class Track:
    first_seen_ns: int
    estimate: Estimate
    guess: Guess
    last_seen: LastSeen
    id: int = 0
    """0 until it is first listed."""
    state: State = State.TENTATIVE
    handling: Handling = "inspect"
    reason: str = ""
    vouched_as: Handling = "inspect"
    """Its last handling that was not `inspect`."""
    label_scores: dict[str, float] = field(default_factory=dict)
    verdicts: list[Verdict] = field(default_factory=list)
    camera: Evidence = field(default_factory=Evidence)
    sonar: Evidence = field(default_factory=Evidence)
    opinion: Opinion = field(default_factory=Opinion)
    rays: Floats = field(default_factory=lambda: np.empty((0, RAY_COLUMNS)))
    echoes: Floats = field(default_factory=lambda: np.empty((0, ECHO_COLUMNS)))
    ray_ns: int = 0
    echo_ns: int = 0
    """The stamps of the newest of each."""
    rivals_m: tuple[float, ...] = ()
    """Those of its last few `Pairings`."""
    boxed: bool = False
    """It lies in an exclusion box, or may."""
    shape: Shape | None = None
    strand: Strand | None = None
    grip_quality: float = 0.0
    grip_steepness: float = 0.0
    """Of the view that decided `strand`; the second is the sine of its angle with the seabed."""
    had_grasp: bool = False
    target: Target | None = None
    """As last described, until something changes."""

    @property
    def position_m(self) -> Floats:
        return self.estimate.position_m

    @property
    def verdict(self) -> Verdict:
        return self.verdicts[-1] if self.verdicts else Verdict()

    @property
    def size_m(self) -> float:
        """The diameter within which it lies."""
        length_m = float(self.shape.extent_m[0]) if self.shape else 0.0
        return max(self.camera.size_m or self.sonar.size_m, length_m)

    def evidence(self, sensor: Sensor) -> Evidence:
        return self.camera if sensor == "camera" else self.sonar

    def move(self, new_tform_old: Floats) -> None:
        """Takes all that it has measured along with a correction of odometry."""
        turn = new_tform_old[:3, :3]

        def moved(point_m: Floats) -> Floats:
            return apply(new_tform_old, point_m)

        estimate, guess, seen = self.estimate, self.guess, self.last_seen
        self.estimate = estimate._replace(
            position_m=moved(estimate.position_m),
            covariance_m2=turn @ estimate.covariance_m2 @ turn.T,
            search_m2=turn @ estimate.search_m2 @ turn.T,
        )
        self.guess = guess._replace(point_m=moved(guess.point_m), direction=turn @ guess.direction)
        self.last_seen = seen._replace(origin_m=moved(seen.origin_m), bearing=turn @ seen.bearing)
        for table in (self.rays, self.echoes):
            table[:, :3], table[:, 3:6] = moved(table[:, :3]), table[:, 3:6] @ turn.T
        for evidence in (self.camera, self.sonar):
            if outline := evidence.outline:
                evidence.outline = outline._replace(origin_m=moved(outline.origin_m))
        if shape := self.shape:
            self.shape = shape._replace(axis=turn @ shape.axis, up=turn @ shape.up)
        if strand := self.strand:
            self.strand = Strand(moved(strand.origin_m), strand.rays @ turn.T, strand.width_rad)
        self.target = None
