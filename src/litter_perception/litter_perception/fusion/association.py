"""Which sighting belongs to which track: a gate, then the best one-to-one assignment."""

from dataclasses import dataclass

import numpy as np

from litter_perception.arrays import Array, Floats, Mask
from litter_perception.fusion.kalman import Innovation, distance2_in_plane, innovate
from litter_perception.fusion.labels import leader
from litter_perception.fusion.sightings import (
    BEARING,
    CAMERA,
    ELEVATION,
    RANGE,
    SONAR,
    Sightings,
    assign,
    metres_per_unit,
    spherical_axes,
    to_spherical,
)
from litter_perception.fusion.tracks import Tracks, grown, is_placed

GATE = 11.8
"""Three sigmas in two dimensions."""
WIDEST_DRIFT_M = 0.25
"""However long a track was unseen, it must not reach for the objects around it."""
SIZE_SLACK, CUT_SLACK, UNSEEN_SLACK = 0.1, 0.15, 0.3
"""What the gate allows beyond the filter's noise, as shares of a whole mask, of a cut one, and of
the difference between a mask and its track."""
POINTING_SLACK_RAD = 0.005
SIZE_NOISE, MAX_SIZE_RATIO = 0.25, 2.5
PROVEN_ECHOES = 2
"""A track that the sonar has ranged this often may float, whatever the altimeter suggests."""

# Costs are in squared sigmas. Those of size and of the third coordinate are the most they can be.
LABEL_COST, SIZE_COST, THIRD_COST, TENTATIVE_COST, NOT_LITTER_COST = 3.0, 5.0, 9.0, 2.0, 1.0
NEW_TRACK_COST = 16.0


@dataclass(frozen=True, eq=False)
class Pairs:
    tracks: Array
    sightings: Array
    innovation: Innovation
    range_agrees: Mask

    def __getitem__(self, rows: Array) -> "Pairs":
        return Pairs(*(column[rows] for column in vars(self).values()))


@dataclass(frozen=True, eq=False)
class _Fit:
    """How well each candidate pair agrees."""

    distance2: Floats
    """In squared sigmas, over the two coordinates that the sensor measures."""
    third2: Floats
    """The same for the third, which is judged apart: it rests on the seabed or the other sensor."""
    size_ratio: Floats
    """The logarithm of a change of size that no cut explains."""
    vagueness: Floats
    """What a track pays for fitting only because it could be anywhere."""
    in_aperture: Mask


def associate(tracks: Tracks, drift_m2: Floats, sightings: Sightings) -> Pairs:
    """`drift_m2` is the variance that each track has gained since it was last fixed."""
    # What was collected is gone, and has no claim on what turns up near it.
    reach_m2 = np.minimum(drift_m2, WIDEST_DRIFT_M**2) * ~tracks["collected"]
    covariance_m2 = grown(tracks["covariance_m2"], reach_m2)
    predicted = to_spherical(sightings.look.to_sensor(tracks["position_m"]))
    rows, columns = _candidates(tracks, predicted, covariance_m2, sightings)
    innovation = innovate(
        sightings.look,
        tracks["position_m"][rows],
        covariance_m2[rows],
        tracks["ranged"][rows],
        sightings.spherical[columns],
        sightings.assumed[columns],
    )
    fit = _fit(tracks, rows, predicted[rows], sightings, columns, innovation)
    gated = np.flatnonzero(_gate(tracks, rows, sightings, columns, fit))
    cost = _cost(tracks, rows, sightings, columns, fit)[gated]
    if sightings.sensor == CAMERA:
        cost += LABEL_COST * _labels_differ(tracks["notes"][rows[gated]], sightings, columns[gated])
    worthy, gains = gated[cost < NEW_TRACK_COST], NEW_TRACK_COST - cost[cost < NEW_TRACK_COST]
    chosen = worthy[assign(rows[worthy], columns[worthy], gains)]
    return Pairs(rows[chosen], columns[chosen], innovation[chosen], fit.third2[chosen] < GATE)


def _fit(
    tracks: Tracks,
    rows: Array,
    predicted: Floats,
    sightings: Sightings,
    columns: Array,
    innovation: Innovation,
) -> _Fit:
    sensor, scale = sightings.sensor, innovation.metres_per_unit
    ranged, whole, cut = tracks["ranged"][rows], tracks["whole"][rows], sightings.cut[columns]
    range_m, size_m = scale[:, BEARING], tracks["size_m"].max(axis=1)[rows]
    own_size_m, seen_size_m = tracks["size_m"][rows, sensor], sightings.size_rad[columns] * range_m
    growth = np.log(seen_size_m / np.where(own_size_m > 0, own_size_m, size_m)) * ranged

    # A mask of another size than before shows another part of the object, with another middle.
    spans_m = sightings.spans[columns] * scale
    unseen_m = np.abs(tracks["spans_m"][rows, sensor] - spans_m) * ranged[:, None]
    slack_m = spans_m * np.where(whole & ~cut, SIZE_SLACK, CUT_SLACK)[:, None]
    slack_m += POINTING_SLACK_RAD * range_m[:, None]
    usual_m2 = (sightings.sigma[columns] * scale) ** 2 + slack_m**2
    noise_m2 = usual_m2 + (UNSEEN_SLACK * unseen_m) ** 2
    spread_m2 = innovation.spread_m2(noise_m2)
    variance_m2 = spread_m2.diagonal(axis1=1, axis2=2)

    third, other = (RANGE, ELEVATION) if sensor == CAMERA else (ELEVATION, RANGE)
    third_m = (sightings.spherical[columns] - predicted)[:, third] * scale[:, third]
    outside_m = (np.abs(predicted[:, ELEVATION]) - sightings.aperture_rad / 2) * range_m
    return _Fit(
        distance2=distance2_in_plane(innovation.offsets_m, spread_m2, BEARING, other),
        third2=third_m**2 / variance_m2[:, third],
        size_ratio=np.maximum(growth * whole, -growth * ~cut).clip(0),
        vagueness=np.log((variance_m2[:, BEARING] + variance_m2[:, other]) / usual_m2[:, BEARING]),
        in_aperture=outside_m < size_m + 2 * np.sqrt(variance_m2[:, ELEVATION]),
    )


def _gate(tracks: Tracks, rows: Array, sightings: Sightings, columns: Array, fit: _Fit) -> Mask:
    if sightings.sensor == SONAR:
        return (fit.distance2 < GATE) & fit.in_aperture
    # Many a ray meets a track of the sonar's by chance, so those two join by overlap instead.
    # Only an animal, which starts no track that could join, may claim one directly.
    objects = ~sightings.litter[columns] & (fit.third2 < GATE / 3)
    return (
        (fit.distance2 < GATE)
        & ((tracks["hits"][rows, CAMERA] > 0) | objects)
        & (fit.size_ratio < np.log(MAX_SIZE_RATIO))
        & ((fit.third2 < GATE) | (tracks["echoes"][rows] >= PROVEN_ECHOES))
    )


def _cost(tracks: Tracks, rows: Array, sightings: Sightings, columns: Array, fit: _Fit) -> Floats:
    return (
        fit.distance2
        + fit.vagueness
        + np.minimum(fit.third2, THIRD_COST)
        + np.minimum((fit.size_ratio / SIZE_NOISE) ** 2, SIZE_COST)
        + TENTATIVE_COST * (tracks["id"][rows] == 0)
        + NOT_LITTER_COST * ~sightings.litter[columns]
    )


def _candidates(
    tracks: Tracks, predicted: Floats, covariance_m2: Floats, sightings: Sightings
) -> tuple[Array, Array]:
    """A cheap and generous first gate, on each coordinate that the sensor measures."""
    axes = spherical_axes(predicted) @ sightings.look.rotation.T
    units_per_m = 1 / metres_per_unit(predicted)
    sigma = np.sqrt((axes @ covariance_m2 * axes).sum(axis=2)) * units_per_m
    slack_m = np.where(tracks["whole"], SIZE_SLACK, UNSEEN_SLACK) * tracks["size_m"].max(axis=1)
    of_track = np.sqrt(GATE) * (sigma + slack_m[:, None] * units_per_m)
    of_track[~tracks["ranged"]] = np.pi
    share = np.where(sightings.cut, CUT_SLACK + UNSEEN_SLACK, SIZE_SLACK)[:, None]
    of_sighting = np.sqrt(GATE) * (sightings.sigma + share * sightings.spans)
    near = np.ones((len(tracks), len(sightings)), bool)
    for axis in (BEARING, ELEVATION if sightings.sensor == CAMERA else RANGE):
        gap = np.abs(predicted[:, axis, None] - sightings.spherical[:, axis])
        near &= gap < of_track[:, axis, None] + of_sighting[:, axis]
    if sightings.sensor == SONAR:
        near[(tracks["hits"][:, SONAR] == 0) & ~is_placed(tracks)] = False
    near[np.abs(predicted[:, BEARING]) > np.pi / 2] = False
    rows, columns = np.nonzero(near)
    return rows, columns


def _labels_differ(notes: Array, sightings: Sightings, columns: Array) -> Mask:
    seen = [leader(labels) for labels in sightings.labels]
    pairs = zip(notes, columns.tolist(), strict=True)
    return np.array([one.label(CAMERA) not in ("", seen[column]) for one, column in pairs], bool)
