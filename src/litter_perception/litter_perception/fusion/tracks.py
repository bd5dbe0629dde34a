"""The table of tracks: a NumPy record for each, so that a look updates all of them at once."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from litter_perception.arrays import Array, Floats, Mask
from litter_perception.fusion.labels import leader
from litter_perception.fusion.settings import FusionSettings
from litter_perception.fusion.shape import Shape
from litter_perception.fusion.target import Mark
from litter_perception.stamps import NS_PER_S

CREEP_M2_PER_S = 0.002**2
"""Odometry wanders at rest too, and litter shifts: 12 cm in an hour."""
DRIFT_STEADY_M = 2.0
"""Over longer distances drift is a steady bias, and grows faster than a random walk."""
UNTRACKED_SPEED_M_S = 0.15
"""How fast things may move in a frame that rides on the vehicle."""
PLACED_M = 0.1

Tracks = Array
"""Records of `TRACK`. Fields of two entries have the camera's first and the sonar's second."""

TRACK = np.dtype(
    [
        ("serial", np.int64),  # ascending, and never shown
        ("id", np.int64),  # 0 while tentative
        ("live", bool),  # confirmed, and not lost since
        ("vouched", bool),  # the camera stands behind it
        ("marked", bool),
        ("collected", bool),
        ("ranged", bool),  # if not, the position is a placeholder along the bearing
        ("whole", bool),  # it has been seen uncut
        ("position_m", float, 3),
        ("covariance_m2", float, (3, 3)),
        ("fixed_ns", np.int64),  # when the two above were last brought up to date
        ("fixed_travelled_m", float),
        ("fixed_from_m", float, (2, 3)),  # where each sensor was when it last refined them
        ("first_ns", np.int64),
        ("seen_ns", np.int64, 2),  # 0 if never
        ("seen_at_m", float, (2, 3)),  # where it then lay, in the sensor's axes
        ("farthest_m", float, 2),
        ("size_m", float, 2),
        ("spans_m", float, (2, 3)),  # of its last whole mask, in range, bearing and elevation
        ("length_m", float),  # of its shape, which the sizes seen at a slant understate
        ("evidence", float, 2),  # log-odds that it is there
        ("established", bool, 2),  # the sensor's evidence alone has sufficed at some time
        ("hits", np.int64, 2),
        ("weighted_hits", float, 2),  # those in quick succession count as one
        ("echoes", np.int64),  # keyframes in which a ping bore out its range
        ("misses", np.int64),  # since the last sighting
        ("all_misses", np.int64, 2),  # since the sensor first saw it
        ("objections", np.int64),  # looks that took it for an animal, a plant or the vehicle
        ("bearing_origin_m", float, 3),
        ("bearing", float, 3),
        ("in_vehicle_m", float, 3),
        ("notes", object),
    ],
    align=True,
)


@dataclass(eq=False)
class Notes:
    """What a track holds besides numbers."""

    votes: tuple[dict[str, float], dict[str, float]] = field(default_factory=lambda: ({}, {}))
    shape: Shape | None = None
    shape_quality: float = 0.0
    mark: Mark | None = None
    neighbours: deque[int] = field(default_factory=lambda: deque(maxlen=32))
    """The serials of close tracks that were seen to be other objects."""

    def vote(self, sensor: int, labels: dict[str, float], weight: float) -> None:
        votes = self.votes[sensor]
        for label, share in labels.items():
            votes[label] = votes.get(label, 0.0) + share * weight

    def label(self, sensor: int) -> str:
        return leader(self.votes[sensor])


def drift_m2(tracks: Tracks, stamp_ns: int, travelled_m: float, settings: FusionSettings) -> Floats:
    """The variance that each position has gained, in every direction, since it was last fixed."""
    elapsed_s = (stamp_ns - tracks["fixed_ns"]) / NS_PER_S
    if settings.rides_on_vehicle:
        return UNTRACKED_SPEED_M_S**2 * np.abs(elapsed_s) * (1 + np.abs(elapsed_s))
    moved_m = (travelled_m - tracks["fixed_travelled_m"]).clip(0)
    steered_m2 = settings.drift_per_m**2 * moved_m * (DRIFT_STEADY_M + moved_m)
    return steered_m2 + CREEP_M2_PER_S * elapsed_s.clip(0)


def footprint_m(tracks: Tracks) -> Floats:
    """The radius within which an object lies."""
    return np.maximum(tracks["size_m"].max(axis=1), tracks["length_m"]) / 2


def is_placed(tracks: Tracks) -> Mask:
    """Whether a track's range is known well enough to tell its echo from another on its bearing."""
    sigma_m = np.sqrt(np.trace(tracks["covariance_m2"], axis1=1, axis2=2))
    return tracks["ranged"] & (sigma_m < PLACED_M + tracks["size_m"].max(axis=1) / 8)


def grown(covariance_m2: Floats, variance_m2: Floats) -> Floats:
    return covariance_m2 + variance_m2[:, None, None] * np.eye(3)
