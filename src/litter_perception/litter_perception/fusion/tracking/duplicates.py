"""One track for each object, although two sensors see it and masks break into parts."""

from collections.abc import Sequence

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.viewpoint import dot, length
from litter_perception.fusion.measurement.detections import Echoes, Rays
from litter_perception.fusion.tracking.evidence import add_votes
from litter_perception.fusion.tracking.track import Evidence, State, Track


def find_twins(seen: Sequence[Track], nearby: Sequence[Track]) -> list[tuple[Track, Track]]:
    """Pairs of a track that was just seen, and another whose last look that one explains."""
    # What was collected is gone, and whatever shows in its place lay under it.
    hosts, others = (
        [track for track in group if track.state is not State.COLLECTED] for group in (seen, nearby)
    )
    hosts = [host for host in hosts if host.estimate.measured or not host.camera.hits]
    twins = []
    for group, misses_m in (
        ([other for other in others if len(other.rays)], _ray_misses_m),
        ([other for other in others if not len(other.rays) and len(other.echoes)], _arc_misses_m),
    ):
        if hosts and group:
            positions_m = np.array([host.position_m for host in hosts])[:, None]
            reach_m = np.array([[host.size_m / 2 + tuning.TOUCHING_M] for host in hosts])
            close = misses_m(positions_m, group) < reach_m
            # Most are simply neighbours of a like size, which one look showed side by side.
            (host_ns, host_m), (other_ns, other_m) = (
                np.array([_last_outline(track) for track in side]).T for side in (hosts, group)
            )
            close &= (host_ns[:, None] != other_ns) | (other_m < tuning.PART_SIZE * host_m[:, None])
            twins += [(hosts[row], group[column]) for row, column in np.argwhere(close).tolist()]
    return [(host, other) for host, other in twins if host is not other and _is_same(host, other)]


def absorb(keeper: Track, other: Track) -> None:
    """Gives one track the other's evidence. It keeps its own place and shape."""
    keeper.first_seen_ns = min(keeper.first_seen_ns, other.first_seen_ns)
    _pool(keeper.camera, other.camera)
    _pool(keeper.sonar, other.sonar)
    mine, theirs = keeper.opinion, other.opinion
    if other.camera.hits:
        mine.log_odds = max(mine.log_odds, theirs.log_odds)
        mine.steady |= theirs.steady
        mine.pointed_out |= theirs.pointed_out
        mine.litter_votes += theirs.litter_votes
        mine.objection_votes += theirs.objection_votes
        mine.kinds = add_votes(mine.kinds, 1.0, theirs.kinds, 1.0)


def share_a_label(first: Evidence, second: Evidence) -> bool:
    """Whether the leading label of either has a fair share of the other's votes."""
    return any(
        one.votes.get(other.label, 0) > tuning.ALIKE_LABEL_SHARE * sum(one.votes.values())
        for one, other in ((first, second), (second, first))
    )


def _last_outline(track: Track) -> tuple[float, float]:
    """Its stamp and size. The sonar's stamps are negative, so as not to equal the camera's."""
    if track.camera.hits:
        return track.camera.seen_ns, track.camera.size_m
    return -track.sonar.seen_ns, track.sonar.size_m


def _ray_misses_m(positions_m: Floats, tracks: Sequence[Track]) -> Floats:
    rays = Rays.of(np.array([track.rays[-1] for track in tracks]))
    sight_m = positions_m - rays.origin_m
    return length(sight_m - rays.direction * dot(sight_m, rays.direction).clip(0)[..., None])


def _arc_misses_m(positions_m: Floats, tracks: Sequence[Track]) -> Floats:
    echoes = Echoes.of(np.array([track.echoes[-1] for track in tracks]))
    sight_m = positions_m - echoes.origin_m
    return np.hypot(length(sight_m) - echoes.range_m, dot(sight_m, echoes.port))


def _is_same(host: Track, other: Track) -> bool:
    gap_m = other.position_m - host.position_m
    spread_m2 = other.estimate.search_m2 + host.estimate.covariance_m2
    spread_m2 = spread_m2 + (host.size_m / 2 + tuning.TOUCHING_M) ** 2 / tuning.GATE * np.eye(3)
    if gap_m @ np.linalg.solve(spread_m2, gap_m) > tuning.GATE:
        return False
    if not other.camera.hits:
        # An echo within a target is that target's. Two of the sonar's own may be neighbours.
        return bool(host.camera.hits) or _is_part_or_same(host.sonar, other.sonar)
    if not host.camera.hits or not share_a_label(host.camera, other.camera):
        return False  # A can in a tire is a target of its own.
    if other.camera.size_m >= tuning.PART_SIZE * host.camera.size_m:
        return _is_part_or_same(host.camera, other.camera)
    # A small find without a range may as well lie before or behind the large one.
    return other.estimate.measured and _is_within(host, gap_m)


def _is_within(host: Track, offset_m: Floats) -> bool:
    if host.shape is None or host.shape.may_stand:
        return False
    sides = np.array([host.shape.axis, np.cross(host.shape.up, host.shape.axis), host.shape.up])
    return bool(
        (np.abs(sides @ offset_m) < host.shape.extent_m / 2 + [0, 0, tuning.TOUCHING_M]).all()
    )


def _is_part_or_same(host: Evidence, other: Evidence) -> bool:
    if set(host.stamps_ns).isdisjoint(other.stamps_ns):
        return other.size_m < tuning.ALIKE_SIZE_RATIO * host.size_m
    return other.size_m < tuning.PART_SIZE * host.size_m


def _pool(mine: Evidence, theirs: Evidence) -> None:
    if theirs.seen_ns > mine.seen_ns:
        mine.stamps_ns, mine.sighting = theirs.stamps_ns, theirs.sighting
    mine.hits += theirs.hits
    mine.presence, mine.sure = max(mine.presence, theirs.presence), mine.sure or theirs.sure
    mine.farthest_m = max(mine.farthest_m, theirs.farthest_m)
    mine.size_m = mine.size_m or theirs.size_m
    mine.votes = add_votes(mine.votes, 1.0, theirs.votes, 1.0)
