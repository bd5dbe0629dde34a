"""Every track of a dive, found by place, so that a look costs the same however many there are."""

from collections.abc import Iterator
from itertools import product

from litter_perception.arrays import Floats
from litter_perception.fusion.tracking.track import Track

CELL_M = 4.0

Cell = tuple[int, int]


class TrackStore:
    """Dicts stand in for sets, since their order repeats from run to run."""

    def __init__(self) -> None:
        self._cell_of: dict[Track, Cell] = {}
        self._cells: dict[Cell, dict[Track, None]] = {}

    def __len__(self) -> int:
        return len(self._cell_of)

    def __iter__(self) -> Iterator[Track]:
        return iter(self._cell_of)

    def __contains__(self, track: Track) -> bool:
        return track in self._cell_of

    def put(self, track: Track) -> None:
        """Adds a track, or files it anew after it has moved."""
        x_m, y_m, _ = track.position_m.tolist()
        cell = int(x_m // CELL_M), int(y_m // CELL_M)
        if self._cell_of.get(track) != cell:
            self.remove(track)
            self._cell_of[track] = cell
            self._cells.setdefault(cell, {})[track] = None

    def remove(self, track: Track) -> None:
        if (cell := self._cell_of.pop(track, None)) is not None:
            del self._cells[cell][track]
            if not self._cells[cell]:
                del self._cells[cell]

    def near(self, point_m: Floats, reach_m: float) -> list[Track]:
        """At least those within reach."""
        columns, rows = (
            range(int((middle_m - reach_m) // CELL_M), int((middle_m + reach_m) // CELL_M) + 1)
            for middle_m in point_m[:2].tolist()
        )
        if len(columns) * len(rows) > len(self._cells):
            cells = [cell for cell in self._cells if cell[0] in columns and cell[1] in rows]
        else:
            cells = list(product(columns, rows))
        return [track for cell in cells for track in self._cells.get(cell, ())]
