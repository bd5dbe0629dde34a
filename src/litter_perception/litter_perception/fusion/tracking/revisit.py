"""Knows a target again after odometry has drifted, when its place alone no longer tells.

Drift displaces all targets of one neighbourhood alike. So a find is matched with the like target
whose displacement the drift allows and the other finds share.
"""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.fusion import tuning
from litter_perception.fusion.tracking.decisions import withdraw_approval
from litter_perception.fusion.tracking.duplicates import share_a_label
from litter_perception.fusion.tracking.track import State, Track

REMEMBERED_MATCHES = 8


class _Match(NamedTuple):
    find: Track
    known: Track
    shift_m: Floats
    noise_m2: Floats
    """The covariance of the shift."""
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
        matches = _possible_matches(finds, [track for track in stale if track.id])
        if not matches:
            return [], set()
        costs = self._costs(matches)
        pairs, doubtful, used = [], set[Track](), set[Track]()
        for index in np.argsort(costs).tolist():
            match = matches[index]
            if costs[index] > tuning.REVISIT_COST + tuning.REVISIT_VOTE or used & {
                match.find,
                match.known,
            }:
                continue
            rival_costs = [
                cost
                for other, cost in zip(matches, costs, strict=True)
                if (other.find is match.find) != (other.known is match.known)
                and not used & {other.find, other.known}
                and _can_take(other)
            ]
            clear = min(rival_costs, default=np.inf) > costs[index] + tuning.REVISIT_LEAD
            if clear and costs[index] < tuning.REVISIT_COST and _can_take(match):
                is_lone = costs[index] >= match.surprise2
                if is_lone and np.linalg.norm(match.shift_m) > match.known.size_m:
                    withdraw_approval(match.known)  # It may yet be a neighbour.
                pairs.append((match.find, match.known))
                used |= {match.find, match.known}
                self._recent.append(match)
            else:
                doubtful.add(match.find)
        return pairs, doubtful - used

    def _costs(self, matches: list[_Match]) -> Floats:
        everyone = [*matches, *self._recent]
        shifts_m = np.array([one.shift_m for one in everyone])
        noise_m2 = np.array([one.noise_m2 for one in everyone])
        readings_m = np.array([(one.then_m, one.now_m) for one in everyone])
        count = len(matches)
        # Two shifts differ by the drift between the sightings, on each visit.
        apart_m = np.abs(readings_m[:count, None] - readings_m).sum(axis=2)
        spread_m2 = noise_m2[:count, None] + noise_m2 + apart_m[..., None, None] ** 2 * np.eye(3)
        agree = _surprise2(shifts_m[:count, None] - shifts_m, spread_m2) < tuning.GATE / 2
        drifted_m = np.diff(readings_m[:count])
        telling = np.sqrt(np.trace(spread_m2, axis1=2, axis2=3) / 3) < drifted_m
        votes = np.zeros(count)
        for row, match in enumerate(matches):
            backers = {
                other.find
                for other, backs in zip(everyone, agree[row] & telling[row], strict=True)
                if backs and other.find is not match.find and other.known is not match.known
            }
            votes[row] = len(backers) - np.count_nonzero((telling & ~agree)[row, count:])
        return np.array([match.surprise2 for match in matches]) - tuning.REVISIT_VOTE * votes


def _possible_matches(finds: Sequence[Track], stale: Sequence[Track]) -> list[_Match]:
    finds, stale = ([one for one in group if one.estimate.ranged] for group in (finds, stale))
    if not finds or not stale:
        return []
    (find_m, find_m2, now_m), (known_m, known_m2, then_m) = map(_columns, (finds, stale))
    drifted_m = now_m[:, None] - then_m
    slack_m2 = np.trace(find_m2, axis1=1, axis2=2)[:, None] + np.trace(known_m2, axis1=1, axis2=2)
    shifts_m = find_m[:, None] - known_m
    near = (shifts_m**2).sum(axis=2) < tuning.REVISIT_GATE * (drifted_m**2 + slack_m2)
    matches = []
    for row, column in np.argwhere(near).tolist():
        find, known = finds[row], stale[column]
        if find.first_seen_ns > known.last_seen.stamp_ns and _are_alike(find, known):
            size_m = tuning.REVISIT_SIGMA_M + tuning.SIZE_SLACK * known.size_m
            noise_m2 = find_m2[row] + known_m2[column] + size_m**2 / 2 * np.eye(3)
            shift_m = shifts_m[row, column]
            surprise2 = _surprise2(shift_m, noise_m2 + drifted_m[row, column] ** 2 * np.eye(3))
            readings_m = then_m[column], now_m[row]
            matches.append(_Match(find, known, shift_m, noise_m2, float(surprise2), *readings_m))
    return matches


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


def _surprise2(offsets_m: Floats, spread_m2: Floats) -> Floats:
    return (offsets_m * np.linalg.solve(spread_m2, offsets_m[..., None])[..., 0]).sum(axis=-1)
