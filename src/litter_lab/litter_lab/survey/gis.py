"""`targets.geojson` and `targets.kml`: the targets, the track and the area seen, in WGS 84."""

import html
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from litter_lab.reports.page import write_page
from litter_lab.survey.categories import category_of
from litter_lab.survey.coverage import Coverage, polygons
from litter_lab.survey.earth import longitudes_latitudes, places
from litter_lab.survey.layout import picture_file
from litter_lab.survey.model import Survey
from litter_perception.files import staged

DEGREE_DIGITS = 8
"""About a millimetre."""


class Feature(NamedTuple):
    name: str
    geometry: BaseGeometry
    properties: dict[str, str | float | None]


def features(survey: Survey, coverage: Coverage) -> Iterator[Feature]:
    """Only what was found is a point; rejected, lost and merged targets stay in the table."""
    tie, by_id = survey.georeference, places(survey)
    assert tie

    def on_earth(shape: BaseGeometry) -> BaseGeometry:
        return shapely.transform(
            shape, lambda xy: longitudes_latitudes(xy, tie, survey.z_down).round(DEGREE_DIGITS)
        )

    for item in survey.found:
        if place := by_id.get(item.id):
            category = category_of(item, survey.categories)
            point = shapely.Point(
                np.round([place.longitude_deg, place.latitude_deg], DEGREE_DIGITS)
            )
            properties: dict[str, str | float | None] = {
                "feature": "target",
                **item.model_dump(include={"id", "label", "handling", "model_label", "review"}),
                "kind": item.name,
                "category": category.code if category else None,
                "score": round(item.score, 3),
                "outcome": item.outcome,
                "depth_m": round(place.depth_m, 2),
                "sigma_horizontal_m": round(place.sigma_m, 2),
                "sigma_depth_m": round(item.sigma_m[2], 2) if item.sigma_m else None,
                "utc": item.utc or None,
                "picture": picture_file(item.id, min(item.pictures)) if item.pictures else None,
            }
            yield Feature(f"{item.id} {item.name}", point, properties)
    if len(survey.track_m) > 1:
        yield Feature("Track", on_earth(shapely.LineString(survey.track_m)), {"feature": "track"})
    for sensor, area in coverage.by_sensor.items():
        if area.area:
            properties = {"feature": "seen", "sensor": sensor, "area_m2": round(area.area, 1)}
            seen = shapely.MultiPolygon(polygons(on_earth(area)))
            yield Feature(f"Seen by the {sensor}", seen, properties)


def write_geojson(path: Path, all_features: list[Feature]) -> None:
    listed = [
        {
            "type": "Feature",
            "geometry": shapely.geometry.mapping(one.geometry),
            "properties": one.properties,
        }
        for one in all_features
    ]
    with staged(path) as draft:
        draft.write_text(json.dumps({"type": "FeatureCollection", "features": listed}) + "\n")


def write_kml(path: Path, name: str, all_features: list[Feature]) -> None:
    write_page(path, "targets.kml", name=name, features=all_features, balloon=_balloon)


def _balloon(feature: Feature) -> str:
    """Viewers read a description as HTML, so its text is escaped once more."""
    facts = {name: value for name, value in feature.properties.items() if value not in (None, "")}
    picture = f'<img src="{facts.pop("picture")}"><br>' if "picture" in facts else ""
    return picture + "<br>".join(html.escape(f"{name}: {value}") for name, value in facts.items())
