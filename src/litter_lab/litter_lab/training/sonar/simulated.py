"""Simulated pings, for what no tank holds: rocks, fish, open seabed and longer ranges."""

from collections.abc import Iterator, Sequence
from itertools import islice

import cv2
import numpy as np

from litter_lab.progress import progress
from litter_lab.simulator.random_pings import MIXED, random_pings
from litter_lab.simulator.sonar import LabelledPing, Sonar
from litter_lab.training.sonar.tiles import IGNORED, NATURAL, Tile, cut_tiles
from litter_perception.arrays import Pixels
from litter_perception.geometry.sonar import PolarGrid, SonarGeometry
from litter_perception.sonar.ping import Ping

NATURAL_KINDS = ("rock", "fish")
CLASS_OF_KIND = {"carton": "drink-carton", "rope": "chain"}
"""Other kinds go by their own name. Rope looks like chain, and is the same hazard."""
PINGS_PER_SERIES = 25
FIRST_SEED = 1_000_000
"""Lower seeds are left for evaluation."""
WIDE_SONAR = Sonar(beams=256, fan_deg=130, aperture_deg=20, max_range_m=4.5)
SERIES: tuple[tuple[Sequence[str], Sonar | None], ...] = (
    *[(MIXED, Sonar()), (MIXED, None)] * 4,
    (NATURAL_KINDS, Sonar()),
    (MIXED, WIDE_SONAR),
    ((), None),
)


def as_ping(simulated: LabelledPing) -> Ping:
    grid = PolarGrid(simulated.ranges_m, simulated.bearings_rad)
    return Ping(simulated.echoes, SonarGeometry.polar(grid, "x_forward", simulated.aperture_rad))


def simulated_tiles(count: int, classes: Sequence[str]) -> list[Tile]:
    """The first `count` of a fixed, endless sequence of pings, labelled with `classes`."""
    series = (tile for index in range(count) for tile in series_tiles(index, classes))
    return list(progress(islice(series, count), "simulating", count, leave=False))


def series_tiles(index: int, classes: Sequence[str]) -> Iterator[Tile]:
    kinds, sonar = SERIES[index % len(SERIES)]
    for ping in islice(random_pings(FIRST_SEED + index, kinds, sonar), PINGS_PER_SERIES):
        tiles = cut_tiles(as_ping(ping), _labels(ping, classes))
        # The scene lies straight ahead, so the outer tiles of a wide fan show little.
        middle = tiles[len(tiles) // 2]
        # Exact highlights are thinner than any outline that a person draws.
        grown = cv2.dilate(middle.labels, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
        yield Tile(middle.echoes, np.where(middle.labels == 0, grown, middle.labels))


def _labels(ping: LabelledPing, classes: Sequence[str]) -> Pixels:
    labels = np.zeros(ping.ids.shape, np.uint8)
    for body, kind in ping.kinds.items():
        name, mask = CLASS_OF_KIND.get(kind, kind), ping.ids == body
        if kind in NATURAL_KINDS:
            labels[mask] = NATURAL
        elif name in classes:
            labels[mask] = classes.index(name)
        else:
            around = cv2.dilate(mask.view(np.uint8), np.ones((5, 5), np.uint8))
            labels[(around > 0) & (labels == 0)] = IGNORED
    return labels
