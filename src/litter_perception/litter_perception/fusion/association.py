"""Which sighting belongs to which track: a gate, then the best one-to-one assignment."""

from dataclasses import dataclass

import numpy as np

from litter_perception.arrays import Array, Floats, Mask
from litter_perception.fusion.kalman import UNMEASURED_M2, Innovation, innovate
from litter_perception.fusion.labels import leader
from litter_perception.fusion.sightings import (
    CAMERA,
    ELEVATION,
    RANGE,
    SONAR,
    Sightings,
    assign,
    to_spherical,
)
from litter_perception.fusion.tracks import Tracks, grown, is_placed

GATE = 11.8
"""Three sigmas in two dimensions."""
WIDEST_DRIFT_M = 0.25
"""However long a track was unseen, it must not reach for the objects around it."""
SIZE_SLACK, CUT_SLACK, POINTING_SLACK_RAD = 0.1, 0.3, 0.005
MAX_SIZE_RATIO = 2.5
PROVEN_ECHOES = 2
"""A track that the sonar has ranged this often may float, whatever the altimeter suggests."""
SIZE_NOISE = 0.25
LABEL_COST, SIZE_COST, THIRD_COST, NEW_TRACK_COST = 3.0, 5.0, 9.0, 16.0


@dataclass(frozen=True, eq=False)
class Pairs:
    tracks: Array
    sightings: Array
    innovation: Innovation
    range_agrees: Mask

    def __getitem__(self, rows: Array) -> "Pairs":
        return Pairs(*(column[rows] for column in vars(self).values()))


def associate(tracks: Tracks, drift_m2: Floats, sightings: Sightings) -> Pairs:
    """`drift_m2` is the variance that each track has gained since it was last fixed."""
    sensor, look = sightings.sensor, sightings.look
    # What was collected is gone, and has no claim on what turns up near it.
    reach_m2 = np.minimum(drift_m2, WIDEST_DRIFT_M**2) * ~tracks["collected"]
    covariance_m2 = grown(tracks["covariance_m2"], reach_m2)
    track_size_m = tracks["size_m"].max(axis=1)
    predicted = to_spherical(look.to_sensor(tracks["position_m"]))
    rows, columns = _candidates(tracks, predicted, covariance_m2, track_size_m, sightings)
    ranged, spherical = tracks["ranged"][rows], sightings.spherical[columns]
    innovation = innovate(
        look,
        tracks["position_m"][rows],
        covariance_m2[rows],
        ranged,
        spherical,
        sightings.assumed[columns],
    )
    range_m, size_m = innovation.metres_per_unit[:, 1], track_size_m[rows]
    seen_size_m, cut = sightings.size_rad[columns] * range_m, sightings.cut[columns]
    # A mask that is cut, or smaller than the track's last, may show any part of the object.
    partial = cut | ~tracks["whole"][rows]
    spans_m = sightings.spans[columns] * innovation.metres_per_unit
    unseen_m = np.abs(tracks["size_m"][rows, sensor] - seen_size_m) * ranged
    slack_m = np.where(partial, CUT_SLACK, SIZE_SLACK)[:, None] * (spans_m + unseen_m[:, None])
    slack_m += POINTING_SLACK_RAD * range_m[:, None]
    noise_m2 = (sightings.sigma[columns] * innovation.metres_per_unit) ** 2 + slack_m**2
    usual_m2 = noise_m2[:, 1].copy()

    # The third coordinate is judged apart, since it rests on the seabed or on another sensor.
    third = RANGE if sensor == CAMERA else ELEVATION
    spread_m2 = innovation.spread_m2(noise_m2).diagonal(axis1=1, axis2=2)
    third_m = (spherical - predicted[rows])[:, third] * innovation.metres_per_unit[:, third]
    third2 = third_m**2 / spread_m2[:, third]
    noise_m2[:, third] = UNMEASURED_M2
    cost = innovation.distance2(noise_m2)
    known_size_m = np.where(
        tracks["hits"][rows, sensor] > 0, tracks["size_m"][rows, sensor], size_m
    )
    growth = np.log(seen_size_m / known_size_m) * ranged
    size_ratio = np.maximum(growth * tracks["whole"][rows], -growth * ~cut).clip(0)
    litter = sightings.litter[columns]
    allowed = cost < GATE
    if sensor == CAMERA:
        # Many a ray meets a track of the sonar's by chance. Those two join by overlap instead.
        allowed &= (tracks["hits"][rows, CAMERA] > 0) | (~litter & (third2 < GATE / 3))
        allowed &= size_ratio < np.log(MAX_SIZE_RATIO)
        allowed &= (third2 < GATE) | (tracks["echoes"][rows] >= PROVEN_ECHOES)
    else:
        outside_m = (np.abs(predicted[rows, ELEVATION]) - sightings.aperture_rad / 2) * range_m
        allowed &= outside_m < size_m + 2 * np.sqrt(spread_m2[:, ELEVATION])

    vagueness = np.log(np.delete(spread_m2, third, axis=1).sum(axis=1) / usual_m2)
    cost += (
        np.minimum(third2, THIRD_COST)
        + np.minimum((size_ratio / SIZE_NOISE) ** 2, SIZE_COST)
        + vagueness
    )
    cost += 2.0 * (tracks["id"][rows] == 0) + ~litter
    allowed = np.flatnonzero(allowed)
    rows, columns, cost = rows[allowed], columns[allowed], cost[allowed]
    if sensor == CAMERA:
        cost += LABEL_COST * _labels_differ(tracks[rows], sightings, columns)
    worthy = np.flatnonzero(cost < NEW_TRACK_COST)
    chosen = worthy[assign(rows[worthy], columns[worthy], NEW_TRACK_COST - cost[worthy])]
    kept = allowed[chosen]
    return Pairs(rows[chosen], columns[chosen], innovation[kept], third2[kept] < GATE)


def _candidates(
    tracks: Tracks, predicted: Floats, covariance_m2: Floats, size_m: Floats, sightings: Sightings
) -> tuple[Array, Array]:
    """A cheap and generous first gate, on each coordinate that the sensor measures."""
    range_m = predicted[:, RANGE].clip(1e-3)
    reach_m = 3 * np.sqrt(np.trace(covariance_m2, axis1=1, axis2=2)) + size_m + 0.04 * range_m
    reach_rad, size_rad = reach_m / range_m, sightings.size_rad
    near = np.ones((len(tracks), len(sightings)), bool)
    if sightings.sensor == CAMERA:
        limits = {1: (reach_rad, size_rad), 2: (reach_rad, size_rad)}
    else:
        limits = {0: (reach_m, size_rad * sightings.spherical[:, RANGE]), 1: (reach_rad, size_rad)}
        near[(tracks["hits"][:, SONAR] == 0) & ~is_placed(tracks)] = False
    for axis, (of_track, of_sighting) in limits.items():
        gap = np.abs(predicted[:, axis, None] - sightings.spherical[:, axis])
        near &= gap < of_track[:, None] + of_sighting
    near[np.abs(predicted[:, 1]) > np.pi / 2] = False
    rows, columns = np.nonzero(near)
    return rows, columns


def _labels_differ(tracks: Tracks, sightings: Sightings, columns: Array) -> Mask:
    seen = [leader(labels) for labels in sightings.labels]
    return np.array(
        [
            bool(notes.votes[CAMERA]) and notes.label(CAMERA) != seen[column]
            for notes, column in zip(tracks["notes"], columns.tolist(), strict=True)
        ],
        bool,
    )
