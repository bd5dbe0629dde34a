"""The survey, as `survey.json` stores it. Every other file of a result is made from this.

Times named `_s` are seconds since the recording began, except `video_s`, which is a position in
`dive.mp4`. Points are in the survey's frame.
"""

from datetime import datetime, timezone
from typing import Literal

from pydantic import BaseModel, ConfigDict

from litter_perception.fusion.target import Status, Target
from litter_perception.segmentation import Box, Handling
from litter_perception.stamps import NS_PER_S

FORMAT_VERSION = 1
UTC_STAMPS_S = range(10**9, 2**32)
"""A clock that began at a boot, or in a simulator, has not got as far as the year 2001."""
LEFT_BEHIND = ("confirmed", "ignored", "forgotten")

Point = tuple[float, float]
Vector = tuple[float, float, float]
TrailPoint = tuple[float, float, float, float, float]
"""A time, and the left, top, right and bottom of a box, as shares of the camera's frame."""


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, protected_namespaces=())


class Picture(Stored):
    """Where a target's crop comes from. The box is in the pixels of that frame or fan."""

    time_s: float | None = None
    video_s: float | None = None
    stamp_ns: int = 0
    instance_id: int = 0
    box: Box | None = None


class Item(Stored):
    """A target in its final state. What is unknown is None."""

    id: int
    label: str
    handling: Handling
    score: float
    status: Status = "confirmed"
    kind: str = ""
    label_scores: dict[str, float] = {}
    model_label: str = ""
    reason: str = ""
    approved: bool = False
    review: Literal["", "confirmed", "rejected", "relabelled"] = ""
    """What a reviewer said of it after the dive."""
    position_m: Vector | None = None
    sigma_m: Vector | None = None
    extent_m: Vector | None = None
    height_known: bool = False
    grasp_m: Vector | None = None
    grasp_width_m: float | None = None
    sensors: tuple[str, ...] = ()
    first_seen_ns: int = 0
    last_seen_ns: int = 0
    time_s: float | None = None
    """When it was first seen."""
    first_video_s: float | None = None
    video_s: float | None = None
    """Where the video shows it best."""
    outcome_s: float | None = None
    """When it left the list, or else when it was last seen."""
    pictures: dict[str, Picture] = {}
    """By sensor."""
    trail: tuple[TrailPoint, ...] = ()
    error_m: float | None = None
    """Its distance from the true object that it matches."""

    @classmethod
    def from_target(cls, target: Target, **more: object) -> "Item":
        values: dict[str, object] = {
            name: getattr(target, name)
            for name in (
                *("id", "label", "handling", "score", "status", "kind", "label_scores", "reason"),
                *("approved", "height_known", "first_seen_ns", "last_seen_ns"),
            )
        }
        saw = {"camera": target.seen_by_camera, "sonar": target.seen_by_sonar}
        values["sensors"] = [sensor for sensor in saw if saw[sensor]]
        values["model_label"] = target.model_label or target.label
        if target.range_known:
            values["position_m"] = target.position_m.tolist()
            values["sigma_m"] = (target.covariance_m2.diagonal() ** 0.5).tolist()
            values["extent_m"] = target.extent_m.tolist()
        if target.grasp and target.handling != "hazard":
            values["grasp_m"] = target.grasp.position_m.tolist()
            values["grasp_width_m"] = target.grasp.width_m
        return cls.model_validate(values | more)

    @property
    def name(self) -> str:
        """Its material and kind as people say them, such as `plastic bag`."""
        if self.kind in self.label:
            return self.label
        return self.kind if self.label in self.kind else f"{self.label} {self.kind}"

    @property
    def outcome(self) -> str:
        return "left behind" if self.status in LEFT_BEHIND else self.status

    @property
    def counted(self) -> bool:
        """Whether it is a piece of litter that the survey found."""
        return self.outcome in ("left behind", "collected")

    @property
    def duration_s(self) -> float:
        return (self.last_seen_ns - self.first_seen_ns) / NS_PER_S

    @property
    def utc(self) -> str:
        """When it was first seen; empty unless the stamps are the calendar's."""
        if (seconds := self.first_seen_ns // NS_PER_S) not in UTC_STAMPS_S:
            return ""
        return datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


class Georeference(Stored):
    """Ties one point of the survey's frame, and its X axis, to WGS 84."""

    anchor_m: Point
    latitude_deg: float
    longitude_deg: float
    heading_deg: float
    """The true bearing of the X axis."""
    origin_depth_m: float
    sigma_m: float
    """At the anchor."""
    sigma_per_m: float
    """What each metre from there adds."""
    fixes: int = 0
    """How many it was fitted to; 0 if the user gave it."""


class Category(Stored):
    code: str
    name: str


class Dropout(Stored):
    """The times at which a sensor was of no use, for one cause."""

    sensor: str
    cause: str
    spans_s: tuple[Point, ...]

    @property
    def length_s(self) -> float:
        return sum(until - since for since, until in self.spans_s)


class SensorSummary(Stored):
    received: int = 0
    segmented: int = 0
    looks: int = 0
    """Results of a model, as against masks that were only carried forward."""
    blind: int = 0
    period_ms: float | None = None
    median_latency_ms: float | None = None
    late_latency_ms: float | None = None
    """The 95th percentile."""
    detections: tuple[Point, ...] = ()
    latencies_ms: tuple[Point, ...] = ()
    """Like `detections`, a time and the peak value of each stretch."""
    seen_wkt: str = ""
    """The seabed that it saw, from above."""


class TruthScores(Stored):
    objects: tuple[tuple[str, Vector], ...]
    recall: float | None
    precision: float | None
    median_error_m: float | None


class Survey(Stored):
    format_version: int = FORMAT_VERSION
    name: str
    live: bool = False
    partial: bool = False
    frame_id: str = ""
    """Empty if items were only counted, and have no positions."""
    z_down: bool = False
    start_s: float = 0.0
    end_s: float = 0.0
    items: tuple[Item, ...] = ()
    """Every target that was ever confirmed."""
    classes: tuple[str, ...] = ()
    handlings: dict[str, Handling] = {}
    """Of the labels that a reviewer may choose."""
    track_m: tuple[Point, ...] = ()
    target_counts: tuple[Point, ...] = ()
    sensors: dict[str, SensorSummary] = {}
    dropouts: tuple[Dropout, ...] = ()
    notices: tuple[str, ...] = ()
    """What was lost, rejected or could not be used."""
    georeference: Georeference | None = None
    categories: dict[str, Category] = {}
    """By an item's name, kind or label."""
    truth: TruthScores | None = None

    @property
    def found(self) -> list[Item]:
        return [item for item in self.items if item.counted]
