"""The seabed that was seen, from above, and how much litter lies on each square kilometre."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from litter_lab.survey.categories import category_of
from litter_lab.survey.model import Category, Survey
from litter_perception.arrays import Floats

TOLERANCE_M = 0.02
BATCH = 200
WIDEST_GAP_M = 10.0
"""Unseen seabed between two lanes is a gap. A wider stretch was not meant to be surveyed."""
THINNEST_GAP_M = 0.3
ENCLOSED_SHARE = 0.7
"""A bay in the survey's outer edge has less seen seabed around it than this."""
M2_PER_KM2 = 1e6


class SeenArea:
    """The union of one sensor's footprints."""

    def __init__(self) -> None:
        self._parts: list[BaseGeometry] = []

    def add(self, corners_m: Floats) -> None:
        self._parts.append(shapely.make_valid(shapely.Polygon(corners_m[:, :2])))
        if len(self._parts) > BATCH:
            self._parts = [self._union()]

    def wkt(self) -> str:
        return shapely.to_wkt(self._union(), rounding_precision=3) if self._parts else ""

    def _union(self) -> BaseGeometry:
        # Growing and shrinking closes the slivers between successive footprints.
        union = shapely.union_all(self._parts).buffer(TOLERANCE_M, quad_segs=1)
        return union.buffer(-TOLERANCE_M, quad_segs=1).simplify(TOLERANCE_M)


class KindCount(NamedTuple):
    name: str
    category: Category | None
    found: int
    collected: int
    per_km2: float | None


class Coverage:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self.by_sensor = {
            sensor: shapely.make_valid(shapely.from_wkt(summary.seen_wkt))
            for sensor, summary in survey.sensors.items()
            if summary.seen_wkt
        }
        self.seen = shapely.union_all(list(self.by_sensor.values()))

    @cached_property
    def gaps(self) -> BaseGeometry:
        closed = self.seen.buffer(WIDEST_GAP_M / 2).buffer(-WIDEST_GAP_M / 2)
        shore = self.seen.buffer(TOLERANCE_M)
        enclosed = shapely.union_all(
            [
                part
                for part in polygons(closed.difference(self.seen))
                if part.boundary.intersection(shore).length > ENCLOSED_SHARE * part.length
            ]
        )
        return enclosed.buffer(-THINNEST_GAP_M / 2).buffer(THINNEST_GAP_M / 2).simplify(TOLERANCE_M)

    def per_km2(self, count: int) -> float | None:
        return count / self.seen.area * M2_PER_KM2 if self.seen.area else None

    def kinds(self) -> list[KindCount]:
        """The commonest first."""
        items = self._survey.found
        collected = Counter(item.name for item in items if item.status == "collected")
        categories = {item.name: category_of(item, self._survey.categories) for item in items}
        return [
            KindCount(name, categories[name], count, collected[name], self.per_km2(count))
            for name, count in Counter(item.name for item in items).most_common()
        ]


def polygons(area: BaseGeometry) -> list[shapely.Polygon]:
    """Anticlockwise, with holes clockwise."""
    parts = shapely.get_parts(shapely.get_parts(area))
    return [shapely.geometry.polygon.orient(part) for part in parts if part.area]
