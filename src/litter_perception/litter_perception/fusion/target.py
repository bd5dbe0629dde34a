"""What fusion tells a planner. Points and vectors are in the list's frame unless named."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from litter_perception.arrays import Floats

Handling = Literal["collect", "hazard", "inspect"]
Mark = Literal["collected", "ignored"]
Status = Literal["confirmed", "lost", "merged", "collected", "ignored"]
SensorState = Literal["ok", "blind", "silent"]


@dataclass(frozen=True, eq=False)
class Grasp:
    position_m: Floats
    """A point on the material."""
    rotation: Floats
    """Columns: X runs along the material, the jaws close along Y, and Z is the approach."""
    width_m: float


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

    @property
    def range_known(self) -> bool:
        return bool(np.isfinite(self.position_m[0]))


@dataclass(frozen=True)
class SensorStatus:
    state: SensorState
    reason: str = ""
    last_look_ns: int = 0
    """The header stamp of its newest keyframe or ping that was applied."""


@dataclass(frozen=True, eq=False)
class TargetList:
    stamp_ns: int
    frame_id: str
    targets: tuple[Target, ...]
    camera: SensorStatus
    sonar: SensorStatus
