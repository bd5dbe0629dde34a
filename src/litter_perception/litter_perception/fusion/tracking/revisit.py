"""Knows a target again after odometry has drifted, when its place alone no longer tells.

Drift displaces all targets of one neighbourhood alike. So a find is matched with the like target
whose displacement the drift allows and the other finds share.
"""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from litter_perception.arrays import Floats
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.viewpoint import length
from litter_perception.fusion.tracking.decisions import withdraw_approval
from litter_perception.fusion.tracking.duplicates import share_a_label
from litter_perception.fusion.tracking.track import State, Track

REMEMBERED_MATCHES = 8


class _Match(NamedTuple):
    find: Track
    known: Track
    shift_m: Floats
    noise_m2: float
    """The variance of the shift, in an average direction."""
    surprise2: float
    then_m: float
    now_m: float
    """The odometer's drift at the two sightings."""


def is_stale(track: Track, drift_m: float) -> bool:
    drifted = drift_m - track.estimate.drift_m > tuning.STALE_DRIFT_M
    return drifted and track.state is not State.COLLECTED


class Revisits:
    def __init__(self) -> None:
        self._recent: deque[_Match] = deque(maxlen=REMEMBERED_MATCHES)

    def clear(self) -> None:
        self._recent.clear()

    def recognise(
        self, finds: Sequence[Track], stale: Sequence[Track]
    ) -> tuple[list[tuple[Track, Track]], set[Track]]:
        """The finds that are known targets, with those targets, and the finds that may yet be."""
        # The finds that are placed go first, and in a crowd the rest wait for a later look.
        ranged = (find for find in finds if find.estimate.ranged)
        finds = sorted(ranged, key=lambda find: (not find.estimate.at_rest, find.id > 0))
        known = [track for track in stale if track.id and track.estimate.ranged]
        matches, doubtful = _possible_matches(finds, known)
        if not matches:
            return [], doubtful
        costs = self._costs(matches)
        find_ids, known_ids = np.array([(id(one.find), one.known.id) for one in matches]).T
        is_open, pairs = np.ones(len(matches), bool), []
        can_take = np.array([_can_take(match) for match in matches])
        for index in np.argsort(costs).tolist():
            match, cost = matches[index], costs[index]
            if cost > tuning.REVISIT_COST + tuning.REVISIT_VOTE or not is_open[index]:
                continue
            same_find, same_known = find_ids == find_ids[index], known_ids == known_ids[index]
            rival_cost = costs[(same_find != same_known) & is_open & can_take].min(initial=np.inf)
            # Like objects that stay hard to tell apart had better swap ids than be listed twice.
            if match.find.camera.hits > tuning.MIN_RAYS and not match.known.verdicts:
                rival_cost = np.inf
            if can_take[index] and cost < min(
                tuning.REVISIT_COST, rival_cost - tuning.REVISIT_LEAD
            ):
                if cost >= match.surprise2 and length(match.shift_m) > match.known.size_m:
                    withdraw_approval(match.known)  # Nothing backs it, so it may be a neighbour.
                pairs.append((match.find, match.known))
                is_open &= ~(same_find | same_known)
                self._recent.append(match)
            else:
                doubtful.add(match.find)
        return pairs, doubtful - {find for find, _ in pairs}

    def _costs(self, matches: list[_Match]) -> Floats:
        everyone, count = [*matches, *self._recent], len(matches)
        shifts_m = np.array([one.shift_m for one in everyone])
        noise_m2 = np.array([one.noise_m2 for one in everyone])
        readings_m = np.array([(one.then_m, one.now_m) for one in everyone])
        find_ids, known_ids = np.array([(id(one.find), id(one.known)) for one in everyone]).T
        # Two shifts differ by the drift between the sightings, on each visit.
        apart_m = cdist(readings_m[:count], readings_m, "cityblock")
        spread_m2 = noise_m2[:count, None] + noise_m2 + apart_m**2
        agree = cdist(shifts_m[:count], shifts_m, "sqeuclidean") < tuning.GATE / 2 * spread_m2
        telling = spread_m2 < np.diff(readings_m[:count]) ** 2
        is_other = (find_ids[:count, None] != find_ids) & (known_ids[:count, None] != known_ids)
        backers = [len(set(find_ids[backs].tolist())) for backs in agree & telling & is_other]
        votes = backers - (telling & ~agree)[:, count:].sum(axis=1)
        return np.array([match.surprise2 for match in matches]) - tuning.REVISIT_VOTE * votes


def _possible_matches(finds: list[Track], stale: list[Track]) -> tuple[list[_Match], set[Track]]:
    """A bounded number of them, and the finds that were not tried."""
    if not finds or not stale:
        return [], set()
    (find_m, find_m2, now_m), (known_m, known_m2, then_m) = map(_columns, (finds, stale))
    drifted_m = now_m[:, None] - then_m
    slack_m2 = np.trace(find_m2, axis1=1, axis2=2)[:, None] + np.trace(known_m2, axis1=1, axis2=2)
    distances2 = cdist(find_m, known_m, "sqeuclidean") / (drifted_m**2 + slack_m2)
    first_ns = np.array([[find.first_seen_ns] for find in finds])
    distances2[first_ns <= [known.last_seen.stamp_ns for known in stale]] = np.inf
    rows = np.flatnonzero(distances2.min(axis=1) < tuning.REVISIT_GATE).tolist()
    matches = []
    for row in rows[: tuning.REVISIT_FINDS]:
        for column in distances2[row].argsort()[: tuning.REVISIT_CANDIDATES].tolist():
            find, known = finds[row], stale[column]
            if distances2[row, column] < tuning.REVISIT_GATE and _are_alike(find, known):
                size_m = tuning.REVISIT_SIGMA_M + tuning.SIZE_SLACK * known.size_m
                noise_m2 = find_m2[row] + known_m2[column] + size_m**2 / 2 * np.eye(3)
                shift_m = find_m[row] - known_m[column]
                spread_m2 = noise_m2 + drifted_m[row, column] ** 2 * np.eye(3)
                surprise2 = float(shift_m @ np.linalg.solve(spread_m2, shift_m))
                numbers = noise_m2.trace() / 3, surprise2, then_m[column], now_m[row]
                matches.append(_Match(find, known, shift_m, *numbers))
    untried = (
        row for row in rows[tuning.REVISIT_FINDS :] if distances2[row].min() < tuning.REVISIT_COST
    )
    return matches, {finds[row] for row in untried}


def _columns(tracks: Sequence[Track]) -> tuple[Floats, Floats, Floats]:
    return (
        np.array([track.position_m for track in tracks]),
        np.array([track.estimate.covariance_m2 for track in tracks]),
        np.array([track.estimate.drift_m for track in tracks]),
    )


def _are_alike(find: Track, known: Track) -> bool:
    if not (find.camera.hits and known.camera.hits):
        return not find.camera.hits or (find.sonar.hits > 0 and known.sonar.hits > 0)
    ratio = find.camera.size_m / known.camera.size_m
    whole = all(one.camera.outline and one.camera.outline.whole for one in (find, known))
    limit = tuning.ALIKE_SIZE_RATIO if whole else tuning.MAX_SIZE_RATIO
    return 1 / limit < ratio < limit and share_a_label(find.camera, known.camera)


def _can_take(match: _Match) -> bool:
    """A find takes a target's place only if it is placed at least as well."""
    if match.find.camera.hits:
        return match.find.estimate.at_rest
    return match.find.sonar.sure and not match.known.camera.hits
