"""What fusion tells a planner. Points and vectors are in the list's frame unless named."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.segmentation import Box, Handling

Mark = Literal["collected", "ignored"]
Action = Literal["confirm", "reject", "relabel", "undo", Mark]
Departure = Literal["lost", "merged", "rejected", "excluded", "forgotten", Mark]
Status = Literal["confirmed", Departure]
Fate = Literal["listed", "changed", Departure]
SensorState = Literal["ok", "blind", "silent", "off"]


@dataclass(frozen=True, eq=False)
class Grasp:
    position_m: Floats
    """A point on the material."""
    rotation: Floats
    """Columns: X runs along the material, the jaws close along Y, and Z is the approach."""
    width_m: float
    depth_m: float = 0.0
    """How far to advance along Z, so that the jaws hold the material and clear the seabed."""


@dataclass(frozen=True)
class Sighting:
    stamp_ns: int
    """That of the frame's header."""
    instance_id: int
    box: Box


@dataclass(frozen=True, eq=False)
class Target:
    id: int
    label: str
    label_scores: dict[str, float]
    """The likeliest labels, best first, and the share of the evidence that each has."""
    score: float
    """Confidence, from 0 to 1, that the target is there."""
    handling: Handling
    position_m: Floats
    """The centre of the object's box; NaN while only the bearing is known."""
    covariance_m2: Floats
    extent_m: Floats
    """Length along `axis`, width across it, and height."""
    axis: Floats
    bearing_origin_m: Floats
    """Where the sensor was at the last sighting."""
    bearing: Floats
    """The unit direction from there."""
    position_in_vehicle_m: Floats
    """Where it was at the last sighting, in the vehicle's frame."""
    seen_by_camera: bool
    seen_by_sonar: bool
    first_seen_ns: int
    last_seen_ns: int
    grasp: Grasp | None = None
    status: Status = "confirmed"
    """Only confirmed targets are published; the others appear in a dive's history."""
    reason: str = ""
    """Why it is not `collect` with a grasp; empty if it is."""
    kind: str = ""
    height_known: bool = False
    approved: bool = False
    """Whether a pilot has confirmed it."""
    model_label: str = ""
    """The models' own best label, which differs from `label` once a pilot has changed that."""
    camera_sighting: Sighting | None = None
    sonar_sighting: Sighting | None = None
    """The last of each."""

    @property
    def range_known(self) -> bool:
        return bool(np.isfinite(self.position_m[0]))


@dataclass(frozen=True)
class SensorStatus:
    state: SensorState
    reason: str = ""
    last_look_ns: int = 0
    """The header stamp of its newest keyframe or ping that was applied."""
    blocked_share: float = 0.0
    """The share of its view that exclusion boxes hide."""


@dataclass(frozen=True, eq=False)
class ExclusionBox:
    frame_id: str
    centre_m: Floats
    size_m: Floats


@dataclass(frozen=True, eq=False)
class TargetList:
    stamp_ns: int
    frame_id: str
    targets: tuple[Target, ...]
    camera: SensorStatus
    sonar: SensorStatus
    rejected: tuple[Target, ...] = ()
    """By a pilot. They are for displays only."""
    exclusions: tuple[ExclusionBox, ...] = ()


@dataclass(frozen=True, eq=False)
class TargetEvent:
    stamp_ns: int
    frame_id: str
    fate: Fate
    cause: str
    target: Target
    merged_into: int = 0


@dataclass(frozen=True, eq=False)
class Decision:
    """A pilot's or a planner's word on a target."""

    stamp_ns: int
    frame_id: str
    action: Action
    target: Target
    """As it stood before."""
    label: str = ""
