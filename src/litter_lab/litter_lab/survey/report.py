"""`report.html`: what was found, where it lies, what was covered, and what happened when."""

import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from litter_lab.reports.page import write_page
from litter_lab.survey.charts import Axis, Chart
from litter_lab.survey.coverage import Coverage, polygons
from litter_lab.survey.earth import from_above, places
from litter_lab.survey.layout import POSTER_FILE, VIDEO_FILE, picture_file
from litter_lab.survey.model import Dropout, Point, Survey
from litter_perception.arrays import Floats

PAGE_ROWS = 100
NAMED_SPANS = 3


class Strip(NamedTuple):
    """One chart of the timeline."""

    name: str
    chart: Chart
    lines: dict[str, str]
    """The path of each series."""
    dropouts: list[Dropout]


class Map:
    """The survey from above."""

    def __init__(self, survey: Survey, coverage: Coverage) -> None:
        self._z_down = survey.z_down
        true_m = [place_m for _, place_m in survey.truth.objects] if survey.truth else []
        places_m = [*true_m, *(item.position_m for item in survey.found if item.position_m)]
        corners_m = shapely.get_coordinates(coverage.seen.envelope)
        points_m = [*survey.track_m, *(place_m[:2] for place_m in places_m), *corners_m]
        self.chart = Chart.map_of(from_above(points_m or [(0, 0)], survey.z_down))
        self.north_deg = None
        """Clockwise from the top of the page."""
        if survey.georeference:
            self.north_deg = (0 if survey.z_down else 90) - survey.georeference.heading_deg

    def place(self, point_m: tuple[float, ...]) -> str:
        right_m, up_m = from_above(point_m, self._z_down)
        return f"left:{self.chart.x.percent(right_m)}%;top:{self.chart.y.percent(up_m)}%"

    def line(self, points_m: tuple[Point, ...]) -> str:
        return self.chart.line(from_above(np.reshape(points_m, (-1, 2)), self._z_down))

    def area(self, area: BaseGeometry) -> str:
        rings = (ring for part in polygons(area) for ring in (part.exterior, *part.interiors))
        return "".join(self.line(ring.coords) + "z" for ring in rings)


def write_report(path: Path, survey: Survey, coverage: Coverage, run: Mapping[str, object]) -> None:
    """Takes the pictures from the folder of `path`."""
    folder = path.parent
    write_page(
        path,
        "dive.html",
        title=survey.name,
        survey=survey,
        coverage=coverage,
        kinds=coverage.kinds(),
        outcomes=Counter(item.outcome for item in survey.items),
        handlings=Counter(item.handling for item in survey.found),
        rows=sorted(survey.items, key=lambda item: not item.counted),
        page_rows=PAGE_ROWS,
        places=places(survey),
        map=Map(survey, coverage),
        strips=_strips(survey),
        dropouts=[describe_dropout(one, survey) for one in survey.dropouts],
        picture=lambda item, sensor: read_picture(folder, picture_file(item.id, sensor)),
        poster=read_picture(folder, POSTER_FILE),
        video_file=VIDEO_FILE if (folder / VIDEO_FILE).is_file() else "",
        run=json.dumps(without_folders(run), indent=2, ensure_ascii=False),
    )


def read_picture(folder: Path, name: str) -> bytes | None:
    return (folder / name).read_bytes() if (folder / name).is_file() else None


def describe_dropout(dropout: Dropout, survey: Survey) -> str:
    spans = ", ".join(
        f"{since:.1f} to {until:.1f} s" for since, until in dropout.spans_s[:NAMED_SPANS]
    )
    when = f"from {spans}"
    if dropout.length_s >= 0.99 * (survey.end_s - survey.start_s):
        when = "for the whole dive"
    elif len(dropout.spans_s) > NAMED_SPANS:
        when = f"{len(dropout.spans_s)} times and {dropout.length_s:.1f} s in all, first {when}"
    return f"The {dropout.sensor}, {when}: {dropout.cause}."


def without_folders(value: object, key: str = "") -> object:
    """A report is passed on, and should not tell where its author keeps files."""
    if isinstance(value, Mapping):
        return {
            without_folders(name): without_folders(part, f"{key}.{name}")
            for name, part in value.items()
        }
    if isinstance(value, list):
        return [without_folders(part, key) for part in value]
    is_path = isinstance(value, str) and PurePath(value).is_absolute() and "topic" not in key
    return PurePath(str(value)).name if is_path else value


def _strips(survey: Survey) -> list[Strip]:
    time_axis = Axis(survey.start_s, max(survey.end_s, survey.start_s + 1), 7)

    def strip(name: str, series: Mapping[str, tuple[Point, ...]]) -> Strip:
        peak = max([2, *(value for points in series.values() for _, value in points)])
        chart = Chart(time_axis, Axis(peak * 1.05, 0, 3))
        dropouts = [one for one in survey.dropouts if one.sensor in series]
        lines = {
            sensor: chart.line(_broken(points, [one for one in dropouts if one.sensor == sensor]))
            for sensor, points in series.items()
        }
        return Strip(name, chart, lines, dropouts if len(series) == 1 else [])

    latency = "From stamp to result, ms" if survey.live else "Time to segment, ms"
    sensors = survey.sensors.items()
    return [
        *(strip(f"Litter seen by the {name}", {name: one.detections}) for name, one in sensors),
        strip("Targets on the list", {"targets": survey.target_counts}),
        strip(latency, {name: one.latencies_ms for name, one in sensors}),
    ]


def _broken(points: tuple[Point, ...], dropouts: list[Dropout]) -> Floats:
    """A line must not bridge a time in which nothing was seen."""
    rows = np.reshape(points, (-1, 2)).astype(float)
    middles_s = sorted(np.mean(span) for one in dropouts for span in one.spans_s)
    return np.insert(rows, np.searchsorted(rows[:, 0], middles_s), np.nan, axis=0)
