"""Which of a long dive's targets fit into one list."""

from collections.abc import Collection

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.fusion.geometry.viewpoint import length
from litter_perception.fusion.tracking.track import Track
from litter_perception.stamps import NS_PER_S


class Shortlist:
    """The nearest targets, and hazards first for up to half of the list."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._chosen: list[Track] = []
        self._chosen_ns = 0

    def choose(self, tracks: Collection[Track], here_m: Floats, stamp_ns: int) -> list[Track]:
        if len(tracks) <= self._limit:
            self._chosen_ns = 0
            return sorted(tracks, key=lambda track: track.id)
        # Going through them all is too slow for every list.
        if abs(stamp_ns - self._chosen_ns) >= NS_PER_S:
            everyone = list(tracks)
            range_m = length(np.array([track.position_m for track in everyone]) - here_m)
            hazards = np.flatnonzero([track.handling == "hazard" for track in everyone])
            range_m[hazards[range_m[hazards].argsort()[: self._limit // 2]]] = 0
            nearest = [everyone[row] for row in range_m.argpartition(self._limit)[: self._limit]]
            self._chosen, self._chosen_ns = sorted(nearest, key=lambda track: track.id), stamp_ns
        return [track for track in self._chosen if track in tracks]
