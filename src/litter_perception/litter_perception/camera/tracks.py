"""Gives a keyframe's candidates the ids of earlier ones, and knows whose labels are settled."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from litter_perception.segmentation import Instance

MIN_IOU = 0.2
MAX_MISSES = 2
# A label is settled while its score is clear of the threshold and the view is much the same.
CLEAR_MARGIN = 0.2
MAX_GROWTH = 1.6
MAX_LABEL_AGE_NS = 2_000_000_000


@dataclass(frozen=True, eq=False)
class Track:
    instance: Instance
    named_ns: int
    """When the model last classified it, rather than only finding and outlining it again."""
    named_area: int
    misses: int = 0
    """Keyframes in a row that did not find it. A missed track keeps its id but is not shown."""

    def is_settled(self, stamp_ns: int, threshold: float) -> bool:
        return (
            abs(self.instance.score - threshold) >= CLEAR_MARGIN
            and 1 / MAX_GROWTH < self.instance.region.area / self.named_area < MAX_GROWTH
            and 0 < stamp_ns - self.named_ns < MAX_LABEL_AGE_NS
        )


def continue_tracks(
    earlier: list[Track], candidates: list[Instance], new_ids: Iterator[int]
) -> list[Track]:
    """`earlier` must have been moved to the candidates' frame."""
    unclaimed = {track.instance.id: track for track in earlier}
    tracks = [
        replace(unclaimed.pop(one.id), instance=one, misses=0) for one in candidates if one.id
    ]
    named = [one for one in candidates if not one.id]
    ids = _match(named, [track.instance for track in unclaimed.values()])
    for index, one in enumerate(named):
        identified = replace(one, id=ids.get(index) or next(new_ids))
        unclaimed.pop(identified.id, None)
        tracks.append(Track(identified, one.looked_ns, one.region.area))
    missed = [replace(track, misses=track.misses + 1) for track in unclaimed.values()]
    return tracks + [track for track in missed if track.misses <= MAX_MISSES]


def _match(candidates: list[Instance], earlier: list[Instance]) -> dict[int, int]:
    """The earlier id for the index of each candidate that has one."""
    ious = np.array([[new.region.iou(old.region) for old in earlier] for new in candidates])
    ious = ious.reshape(len(candidates), len(earlier))
    pairs = zip(*linear_sum_assignment(ious, maximize=True), strict=True)
    return {new: earlier[old].id for new, old in pairs if ious[new, old] >= MIN_IOU}
