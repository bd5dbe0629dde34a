"""One track for each object, although masks break into parts and odometry drifts."""

import numpy as np
from scipy.spatial.distance import cdist

from litter_perception.arrays import Array, Mask
from litter_perception.fusion.association import GATE
from litter_perception.fusion.labels import leader
from litter_perception.fusion.sightings import CAMERA, RANGE, SONAR, Sightings
from litter_perception.fusion.tracks import Tracks, footprint_m, grown, is_placed

PART_SIZE = 0.6
"""A mask under this share of an object's size, and within it, is a part of it."""
TOUCHING_M = 0.04
STEADY_ECHOES, HEIGHT_DOUBT_M = 4, 0.3
"""A match that holds for this many keyframes outweighs the seabed that the echo was put on."""
MOVED_M = 0.7
MOVED_AFTER_MISSES = 2
_SUMMED = ("hits", "weighted_hits", "all_misses", "echoes", "objections")
_GREATEST = ("seen_ns", "farthest_m", "size_m", "evidence", "established")
_EITHER = ("live", "vouched", "marked", "collected")


def are_parts(tracks: Tracks, sightings: Sightings, columns: Array) -> Mask:
    """Which of these sightings only show a piece of one of these tracks."""
    spherical, size_m = sightings.spherical[columns], 2 * footprint_m(tracks)
    inside = cdist(sightings.look.to_map(spherical), tracks["position_m"]) < size_m / 2
    inside &= (is_placed(tracks) | (tracks["hits"][:, CAMERA] == 0)) & sightings.ranged[
        columns, None
    ]
    if sightings.sensor == CAMERA:
        # A can in a tire is a target of its own.
        inside &= (sightings.size_rad[columns] * spherical[:, RANGE])[:, None] < PART_SIZE * size_m
        for column, row in np.argwhere(inside):
            label = leader(sightings.labels[columns[column]])
            inside[column, row] = label == tracks["notes"][row].label(CAMERA)
    return inside.any(axis=1)


def find_twins(tracks: Tracks, seen: Array) -> list[tuple[int, int]]:
    """Pairs of rows, one of them just seen, that lie in one another and were never told apart."""
    reach_m, ranged = footprint_m(tracks) + TOUCHING_M, tracks["ranged"]
    gap_m = cdist(tracks["position_m"][seen], tracks["position_m"])
    close = (gap_m < np.maximum(reach_m[seen, None], reach_m)) & ranged & ranged[seen, None]
    # A track that could be anywhere along its ray lies in another only by chance.
    placed = is_placed(tracks) | (tracks["hits"][:, CAMERA] == 0)
    # What was collected is gone, and whatever shows in its place lay under it.
    placed &= ~tracks["collected"]
    close &= placed & placed[seen, None]
    close[np.arange(len(seen)), seen] = False
    twins = []
    for slot, other in np.argwhere(close).tolist():
        first, second = tracks[seen[slot]], tracks[other]
        if second["serial"] in first["notes"].neighbours:
            continue
        if _seen_apart(first, second):
            first["notes"].neighbours.append(int(second["serial"]))
            second["notes"].neighbours.append(int(first["serial"]))
        elif _alike(first, second):
            twins.append((int(seen[slot]), other))
    return twins


def coincide(first: Tracks, second: Tracks) -> Mask:
    """Row by row, whether a track of the camera's and one of the sonar's may lie in one place."""
    gap_m = first["position_m"] - second["position_m"]
    slack_m2 = (first["size_m"].max(axis=1) / 5) ** 2
    spread_m2 = grown(first["covariance_m2"] + second["covariance_m2"], slack_m2)
    spread_m2[first["echoes"] >= STEADY_ECHOES, 2, 2] += HEIGHT_DOUBT_M**2
    distance2 = (gap_m * np.linalg.solve(spread_m2, gap_m[..., None])[..., 0]).sum(axis=1)
    return distance2 < GATE


def find_former_self(tracks: Tracks, row: int) -> int | None:
    """The like target nearby that went missing as this one appeared: it moved, or odometry did."""
    new = tracks[row]
    gap_m = np.linalg.norm(tracks["position_m"] - new["position_m"], axis=1)
    missing = (tracks["misses"] >= MOVED_AFTER_MISSES) & ~tracks["collected"] & (tracks["id"] > 0)
    missing &= (tracks["seen_ns"].max(axis=1) < new["first_ns"]) & tracks["ranged"] & new["ranged"]
    rows = np.flatnonzero(missing & (gap_m < MOVED_M))
    for other in rows[gap_m[rows].argsort()].tolist():
        both = (tracks["hits"][other] > 0) & (new["hits"] > 0)
        sensor = CAMERA if both[CAMERA] else SONAR
        ratio = tracks["size_m"][other, sensor] / max(new["size_m"][sensor], 1e-3)
        label = tracks["notes"][other].label(sensor)
        if both[sensor] and 0.5 < ratio < 2 and label == new["notes"].label(sensor):
            return other
    return None


def absorb(tracks: Tracks, keeper: int, other: int) -> None:
    """Gives one row the other's history and the better id. It keeps its own position."""
    kept, gone = tracks[keeper], tracks[other]
    # A planner may be on its way to a target that the camera vouches for, so that id stays.
    if _claim(gone) > _claim(kept):
        kept["id"], gone["id"] = gone["id"], kept["id"]
    newer = gone["seen_ns"] > kept["seen_ns"]
    for name in ("seen_at_m", "fixed_from_m", "spans_m"):
        kept[name][newer] = gone[name][newer]
    for name in _SUMMED:
        kept[name] += gone[name]
    for name in _GREATEST + _EITHER:
        kept[name] = np.maximum(kept[name], gone[name])
    kept["first_ns"] = min(kept["first_ns"], gone["first_ns"])
    notes = kept["notes"]
    notes.mark = notes.mark or gone["notes"].mark
    for sensor, votes in enumerate(gone["notes"].votes):
        notes.vote(sensor, votes, 1.0)


def _claim(track: np.void) -> tuple[bool, bool, bool, int]:
    return track["id"] > 0, track["marked"], track["established"][CAMERA], -track["id"]


def _seen_apart(first: np.void, second: np.void) -> bool:
    """Whether one look showed both, and neither could be a part of the other."""
    sensor = CAMERA if first["hits"][CAMERA] or second["hits"][CAMERA] else SONAR
    if not 0 < first["seen_ns"][sensor] == second["seen_ns"][sensor]:
        return False
    small_m, large_m = sorted((first["size_m"][sensor], second["size_m"][sensor]))
    return bool(small_m > PART_SIZE * large_m) or not _alike(first, second)


def _alike(first: np.void, second: np.void) -> bool:
    labels = {first["notes"].label(CAMERA), second["notes"].label(CAMERA)}
    return len(labels - {""}) <= 1
