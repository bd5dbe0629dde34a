"""`targets.csv`, with a row for each target, and `kinds.csv`, with one for each kind."""

from collections.abc import Iterable
from pathlib import Path

from litter_lab.datasets.tables import as_text, write_rows
from litter_lab.survey.categories import category_of
from litter_lab.survey.coverage import Coverage
from litter_lab.survey.earth import Place, places
from litter_lab.survey.layout import picture_file
from litter_lab.survey.model import Item, Survey
from litter_perception.stamps import NS_PER_S

COLUMNS = (
    *("id", "label", "handling", "score", "x", "y", "z", "sigma_x", "sigma_y", "sigma_z"),
    *("length", "width", "height", "grasp_x", "grasp_y", "grasp_z", "grasp_width"),
    *("sensors", "first_seen", "last_seen", "status", "frame"),
    *("kind", "category", "time_s", "duration_s", "video_s", "picture", "outcome", "outcome_s"),
    *("latitude", "longitude", "depth", "sigma_horizontal", "utc", "model_label", "review"),
    "height_known",
)


def write_targets_csv(path: Path, survey: Survey) -> None:
    """Lengths are in metres and times in seconds. What is unknown is left empty."""
    by_id = places(survey)
    write_rows(path, COLUMNS, (_row(item, survey, by_id.get(item.id)) for item in survey.items))


def write_kinds_csv(path: Path, coverage: Coverage) -> None:
    rows = (
        [
            as_text(kind.name),
            *map(as_text, (kind.category.code, kind.category.name) if kind.category else ("", "")),
            kind.found,
            kind.collected,
            *_numbers([coverage.seen.area or None, kind.per_km2], digits=1),
        ]
        for kind in coverage.kinds()
    )
    columns = "kind", "category", "category_name", "found", "collected", "seen_m2", "per_km2"
    write_rows(path, columns, rows)


def _row(item: Item, survey: Survey, place: Place | None) -> list[object]:
    vectors = item.position_m, item.sigma_m, item.extent_m, item.grasp_m
    category = category_of(item, survey.categories)
    return [
        item.id,
        as_text(item.label),
        item.handling,
        *_numbers([item.score]),
        *_numbers(value for vector in vectors for value in vector or [None] * 3),
        *_numbers([item.grasp_width_m]),
        "+".join(item.sensors),
        *(
            "{}.{:09d}".format(*divmod(ns, NS_PER_S))
            for ns in (item.first_seen_ns, item.last_seen_ns)
        ),
        item.status,
        as_text(survey.frame_id),
        as_text(item.name),
        as_text(category.code if category else ""),
        *_numbers([item.time_s, item.duration_s, item.video_s], digits=1),
        next((picture_file(item.id, sensor) for sensor in sorted(item.pictures)), ""),
        item.outcome,
        *_numbers([item.outcome_s], digits=1),
        *_numbers(place[:2] if place else [None] * 2, digits=8),
        *_numbers(place[2:] if place else [None] * 2),
        item.utc,
        as_text(item.model_label),
        item.review,
        int(item.height_known) if item.extent_m else "",
    ]


def _numbers(values: Iterable[float | None], digits: int = 3) -> list[str]:
    return ["" if value is None else f"{value:.{digits}f}" for value in values]
