"""Whether a track is there at all: tentative, confirmed or lost.

Each sensor keeps its own log-odds, since the sonar's model knows no bag and the camera cannot
see through silt. A sensor's misses count only against what it has seen itself.
"""

import numpy as np

from litter_perception.arrays import Array, Floats, Mask
from litter_perception.fusion.labels import LabelTable
from litter_perception.fusion.sightings import CAMERA, SONAR, Sightings, spherical_axes
from litter_perception.fusion.tracks import Tracks
from litter_perception.geometry.transforms import apply, invert
from litter_perception.stamps import NS_PER_S

CONFIRMED = 2.5
"""Two sure keyframes, three unsure ones, or about a second of pings."""
BACKED = 2.0
"""What the camera needs if the sonar has confirmed the track, under a label that agrees.
It is more than one keyframe gives, since the sonar takes some rocks for litter in every ping."""
SCATTERED_HITS, MISSES_PER_HIT = 3, 3
"""Where misses keep its evidence below that, three hits will do, at one keyframe in four."""
BEARING_LOOKS = 3
CERTAIN = 5.0
HIT, MISS = 0.5, 0.6
"""A hit adds this and its score; a miss takes that away."""
CUT_WEIGHT = 0.6
INDEPENDENT_S = 0.5
"""A model repeats its mistakes, so looks count in full only this far apart."""
LEAST_WEIGHT = 1e-3
"""A look with a repeated stamp proves nothing, but its labels must still add up to something."""
SECOND_OPINION_NS = 5 * NS_PER_S
SAME_VIEW_RAD = 0.03
RANGE_MARGIN = 1.1


def look_weight(stamp_ns: int, previous_ns: int) -> float:
    weight = abs(stamp_ns - previous_ns) / NS_PER_S / INDEPENDENT_S
    return min(max(weight, LEAST_WEIGHT), 1.0)


def count_hits(
    tracks: Tracks, rows: Array, sightings: Sightings, columns: Array, weight: float
) -> None:
    sensor, look = sightings.sensor, sightings.look
    gain = (HIT + sightings.scores[columns]) * weight
    gain *= np.where(sightings.cut[columns], CUT_WEIGHT, 1)
    tracks["evidence"][rows, sensor] = (tracks["evidence"][rows, sensor] + gain).clip(max=CERTAIN)
    tracks["hits"][rows, sensor] += 1
    tracks["weighted_hits"][rows, sensor] += weight
    tracks["misses"][rows] = 0
    for notes, column, votes in zip(
        tracks["notes"][rows], columns.tolist(), gain.tolist(), strict=True
    ):
        notes.vote(sensor, sightings.labels[column], votes)

    position_m = tracks["position_m"][rows]
    seen_at_m = tracks["seen_at_m"][rows, sensor] = look.to_sensor(position_m)
    range_m = np.linalg.norm(seen_at_m, axis=1)
    tracks["farthest_m"][rows, sensor] = np.maximum(tracks["farthest_m"][rows, sensor], range_m)
    newest = tracks["seen_ns"][rows].max(axis=1) <= look.stamp_ns
    tracks["seen_ns"][rows, sensor] = look.stamp_ns
    rows, spherical = rows[newest], sightings.spherical[columns[newest]]
    tracks["bearing_origin_m"][rows] = look.origin_m
    tracks["bearing"][rows] = spherical_axes(spherical)[:, 0] @ look.rotation.T
    tracks["in_vehicle_m"][rows] = apply(invert(look.map_tform_vehicle), position_m[newest])


def count_objections(tracks: Tracks, rows: Array, weight: float) -> None:
    """The camera took these tracks for something that is not litter."""
    tracks["objections"][rows] += 1
    tracks["evidence"][rows, CAMERA] = (tracks["evidence"][rows, CAMERA] - weight).clip(0)


def count_misses(tracks: Tracks, unseen: Mask, sightings: Sightings, weight: float) -> None:
    sensor, stamp_ns = sightings.sensor, sightings.look.stamp_ns
    rows = np.flatnonzero(unseen & (tracks["hits"][:, sensor] > 0))
    if not len(rows):
        return
    rows = rows[_should_show(tracks[rows], sightings)]
    tracks["misses"][rows] += 1
    tracks["all_misses"][rows, sensor] += 1
    tracks["evidence"][rows, sensor] = (tracks["evidence"][rows, sensor] - MISS * weight).clip(0)
    # A sensor that was once sure has the last word, unless the other one still sees the object.
    given_up = tracks["established"][rows, sensor] & (tracks["evidence"][rows, sensor] == 0)
    unopposed = tracks["seen_ns"][rows, 1 - sensor] < stamp_ns - SECOND_OPINION_NS
    tracks["evidence"][rows[given_up & unopposed]] = 0


def judge(tracks: Tracks, table: LabelTable) -> None:
    """Brings `established`, `vouched` and `live` up to date."""
    evidence = tracks["evidence"]
    sure = evidence >= CONFIRMED
    tracks["established"] |= sure
    vouched = (tracks["vouched"] | sure[:, CAMERA]) & (evidence[:, CAMERA] > 0)
    for row in np.flatnonzero(~vouched & sure[:, SONAR] & _camera_concurs(tracks)):
        notes = tracks["notes"][row]
        vouched[row] = table.agree(notes.label(CAMERA), notes.label(SONAR))
    held = (evidence > 0) & np.column_stack([vouched, tracks["established"][:, SONAR]])
    vetoed = tracks["objections"] > tracks["hits"][:, CAMERA]
    # Any two rays of a moving camera may pass for one object, if neither has a range.
    confirmed = sure.any(axis=1) & (tracks["ranged"] | (tracks["hits"][:, CAMERA] >= BEARING_LOOKS))
    tracks["live"] = (confirmed | (tracks["live"] & held.any(axis=1))) & ~vetoed
    tracks["established"][:, CAMERA] |= vouched
    tracks["vouched"] = vouched


def existence(tracks: Tracks) -> Floats:
    """From 0 to 1, and one half where a single sensor's evidence is half of what confirms."""
    return 1 / (1 + np.exp(CONFIRMED / 2 - tracks["evidence"].sum(axis=1)))


def _camera_concurs(tracks: Tracks) -> Mask:
    """Whether the camera has seen enough to vouch for what the sonar is sure of."""
    evidence, hits, weighted, misses = (
        tracks[name][:, CAMERA] for name in ("evidence", "hits", "weighted_hits", "all_misses")
    )
    scattered = (weighted >= SCATTERED_HITS) & (misses <= MISSES_PER_HIT * hits) & (evidence > 0)
    return (evidence >= BACKED) | scattered


def _should_show(tracks: Tracks, sightings: Sightings) -> Mask:
    """Well inside the view, and no farther than this sensor has shown that it can see."""
    sensor = sightings.sensor
    at_m = sightings.look.to_sensor(tracks["position_m"])
    range_m = np.linalg.norm(at_m, axis=1)
    ray = tracks["position_m"] - sightings.look.origin_m
    covariance_m2 = tracks["covariance_m2"]
    along_m2 = np.einsum("ni,nij,nj->n", ray, covariance_m2, ray) / range_m.clip(1e-3) ** 2
    across_m = np.sqrt((np.trace(covariance_m2, axis1=1, axis2=2) - along_m2).clip(0))
    margin_m = across_m + tracks["size_m"][:, sensor] / 6
    # However vague its position, it would show from where it showed before.
    shift_m = np.linalg.norm(at_m - tracks["seen_at_m"][:, sensor], axis=1)
    margin_m[(shift_m < SAME_VIEW_RAD * range_m) | (tracks["id"] == 0)] = 0
    near_enough = range_m < RANGE_MARGIN * tracks["farthest_m"][:, sensor]
    return near_enough & sightings.in_view(at_m, margin_m)
