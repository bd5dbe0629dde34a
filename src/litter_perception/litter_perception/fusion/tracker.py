"""Takes each look through association, the filter and the count of evidence."""

from collections import deque
from collections.abc import Callable

import numpy as np

from litter_perception.arrays import Array, Floats
from litter_perception.fusion import duplicates, evidence, positions
from litter_perception.fusion.association import associate
from litter_perception.fusion.labels import LabelTable
from litter_perception.fusion.settings import FusionSettings
from litter_perception.fusion.sightings import CAMERA, RANGE, Sightings
from litter_perception.fusion.tracks import PLACED_M, TRACK, Notes, Tracks, drift_m2, is_placed
from litter_perception.stamps import NS_PER_S

TENTATIVE_LIFE_NS = 20 * NS_PER_S
BEARING_LIFE_NS = 10 * NS_PER_S
"""A bearing from a place that the vehicle has left is of no use."""
RIDING_LIFE_NS = 4 * NS_PER_S
"""The same goes for a position in a frame that rides on the vehicle."""
MAX_RETIRED = 20_000


class Tracker:
    def __init__(
        self, settings: FusionSettings, table: LabelTable, new_id: Callable[[], int]
    ) -> None:
        self._settings, self._table, self._new_id = settings, table, new_id
        self.tracks: Tracks = np.zeros(0, TRACK)
        self.retired: deque[tuple[Tracks, bool]] = deque(maxlen=MAX_RETIRED)
        """Confirmed tracks that left the table, and whether each was merged into another."""
        self._serials = 0
        self._looked_ns = [0, 0]

    def update(self, sightings: Sightings, echo_serials: Array | None = None) -> Array:
        """Applies one look, and returns the serial of each sighting's track, or -1.

        `echo_serials` are those of the tracks whose echoes a keyframe's instances overlap.
        """
        sensor, look = sightings.sensor, sightings.look
        if echo_serials is None:
            echo_serials = np.full(len(sightings), -1)
        weight = evidence.look_weight(look.stamp_ns, self._looked_ns[sensor])
        self._looked_ns[sensor] = look.stamp_ns

        tracks = self.tracks
        drift = drift_m2(tracks, look.stamp_ns, look.travelled_m, self._settings)
        pairs = associate(tracks, drift, sightings)
        evidence.count_objections(tracks, pairs.tracks[~sightings.litter[pairs.sightings]], weight)
        unseen = np.ones(len(tracks), bool)
        unseen[pairs.tracks] = False
        evidence.count_misses(tracks, unseen, sightings, weight)
        hits = pairs[sightings.litter[pairs.sightings]]
        range_spent = echo_serials[hits.sightings] == tracks["serial"][hits.tracks]
        positions.refine(tracks, drift, sightings, hits, range_spent)
        if self._settings.rides_on_vehicle:
            # Without odometry there is no parallax, so a bearing simply follows its sighting.
            loose = ~tracks["ranged"][hits.tracks]
            positions.place(tracks, hits.tracks[loose], sightings, hits.sightings[loose])

        new_rows, new_columns = self._start_tracks(sightings, pairs.sightings, hits.tracks)
        rows, columns = np.append(hits.tracks, new_rows), np.append(hits.sightings, new_columns)
        evidence.count_hits(self.tracks, rows, sightings, columns, weight)
        serials = np.full(len(sightings), -1)
        serials[columns] = self.tracks["serial"][rows]
        sure = sightings.sigma[columns, RANGE] < 2 * PLACED_M
        sure |= self.tracks["echoes"][rows] >= duplicates.STEADY_ECHOES
        linked = self._sonar_twins(rows[sure], echo_serials[columns[sure]])
        self._merge(linked + duplicates.find_twins(self.tracks, rows))
        self._confirm()
        self.forget(look.stamp_ns)
        return serials

    def add(self, count: int, stamp_ns: int) -> Array:
        """Appends blank tracks, and returns their rows."""
        blank = np.zeros(count, TRACK)
        blank["serial"] = self._serials + np.arange(count)
        blank["first_ns"] = stamp_ns
        blank["notes"] = [Notes() for _ in range(count)]
        self._serials += count
        self.tracks = np.concatenate([self.tracks, blank])
        return np.arange(len(self.tracks) - count, len(self.tracks))

    def rows_of(self, serials: Array) -> Array:
        """-1 for a track that is gone."""
        known = np.append(self.tracks["serial"], np.iinfo(np.int64).max)
        rows = np.searchsorted(known, serials)
        return np.where(known[rows] == serials, rows, -1)

    def vouched_positions_m(self, serials: Array) -> Floats:
        """NaN for a track that is gone, or that the camera does not vouch for."""
        position_m = np.where(self.tracks["vouched"][:, None], self.tracks["position_m"], np.nan)
        return np.vstack([position_m, np.full(3, np.nan)])[self.rows_of(serials)]

    def placed_positions_m(self) -> Floats:
        return self.tracks["position_m"][self.tracks["vouched"] & is_placed(self.tracks)]

    def clear(self) -> None:
        self._remove(np.ones(len(self.tracks), bool), merged=False)

    def forget(self, stamp_ns: int) -> None:
        """Drops what faded before it was confirmed or has gone stale, and bounds the table."""
        tracks = self.tracks
        unseen_ns = stamp_ns - tracks["seen_ns"].max(axis=1)
        faded = (tracks["evidence"].max(axis=1) == 0) & (tracks["objections"] == 0)
        gone = (tracks["id"] == 0) & (faded | (unseen_ns > TENTATIVE_LIFE_NS))
        gone |= ~tracks["ranged"] & (unseen_ns > BEARING_LIFE_NS)
        if self._settings.rides_on_vehicle:
            gone |= unseen_ns > RIDING_LIFE_NS
        if len(tracks) > self._settings.max_tracks:
            by_worth = np.lexsort((unseen_ns, gone))
            gone[by_worth[self._settings.max_tracks :]] = True
        self._remove(gone, merged=False)

    def _start_tracks(self, sightings: Sightings, taken: Array, seen: Array) -> tuple[Array, Array]:
        free = sightings.may_start.copy()
        free[taken] = False
        columns = np.flatnonzero(free)
        if len(columns):
            columns = columns[~duplicates.are_parts(self.tracks[seen], sightings, columns)]
        if not len(columns):
            return columns, columns
        rows = self.add(len(columns), sightings.look.stamp_ns)
        positions.place(self.tracks, rows, sightings, columns)
        return rows, columns

    def _sonar_twins(self, rows: Array, echo_serials: Array) -> list[tuple[int, int]]:
        """Tracks of the sonar alone, whose echo has proved to be that of a camera's track."""
        others, tracks = self.rows_of(echo_serials), self.tracks
        twins = (others >= 0) & (tracks["hits"][others, CAMERA] == 0)
        twins[twins] = duplicates.coincide(tracks[rows[twins]], tracks[others[twins]])
        return list(zip(rows[twins].tolist(), others[twins].tolist(), strict=True))

    def _merge(self, twins: list[tuple[int, int]]) -> None:
        gone = np.zeros(len(self.tracks), bool)
        for pair in twins:
            if not gone[list(pair)].any():
                other, keeper = sorted(pair, key=lambda row: tuple(self.tracks["hits"][row]))
                duplicates.absorb(self.tracks, keeper, other)
                gone[other] = True
        self._remove(gone, merged=True)

    def _confirm(self) -> None:
        tracks = self.tracks
        evidence.judge(tracks, self._table)
        gone = np.zeros(len(tracks), bool)
        for row in np.flatnonzero(tracks["live"] & (tracks["id"] == 0)).tolist():
            former = duplicates.find_former_self(tracks, row)
            if former is None:
                tracks["id"][row] = self._new_id()
            else:
                duplicates.absorb(tracks, row, former)
                gone[former] = True
        self._remove(gone, merged=True)

    def _remove(self, gone: Array, *, merged: bool) -> None:
        if gone.any():
            rows = np.flatnonzero(gone & (self.tracks["id"] > 0))
            self.retired.extend((self.tracks[[row]], merged) for row in rows)
            self.tracks = self.tracks[~gone]
