"""Two results side by side, with no truth: what only one found, and which settings differ."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pymap3d
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from litter_lab.reports.page import write_page
from litter_lab.survey.earth import places
from litter_lab.survey.folder import SurveyFolder
from litter_lab.survey.model import Item, Survey
from litter_lab.survey.report import without_folders
from litter_perception.arrays import Floats

MATCH_M, MAX_MATCH_M = 0.3, 1.0
MATCH_SIGMAS = 2.5
MIN_IOU = 0.2
TRAIL_SLACK_S = 0.6
UNSET = "–"

Pair = tuple[Item, Item]


@dataclass(frozen=True)
class Run:
    name: str
    folder: SurveyFolder
    found: list[Item]
    only: list[Item]
    """What the other run did not find."""


@dataclass(frozen=True)
class Comparison:
    runs: tuple[Run, Run]
    pairs: list[Pair]
    settings: dict[str, tuple[object, object]]
    """Those that differ, and their value in each run."""
    caveat: str

    @property
    def disagreements(self) -> list[Pair]:
        return [(a, b) for a, b in self.pairs if (a.name, a.handling) != (b.name, b.handling)]


def compare(first: Path, second: Path) -> Comparison:
    """Runs of one recording are matched by place or picture, and two dives by latitude."""
    folders = SurveyFolder(first), SurveyFolder(second)
    a, b = (one.survey.model_copy(update={"items": tuple(one.items())}) for one in folders)
    caveat = ""
    if a.georeference and b.georeference and not _at_the_same_time(a.items, b.items):
        pairs = _assign(a.found, b.found, _costs_on_earth(a, b))
    else:
        costs = _costs_by_trail(a.found, b.found)
        if a.frame_id == b.frame_id:
            costs = np.fmin(costs, _costs_by_place(a.found, b.found))
        pairs = _assign(a.found, b.found, costs)
        if a.name != b.name:
            caveat = (
                f"These are runs of {a.name} and of {b.name}. Unless that is one recording, "
                "only a georeference in both can tell which targets are the same."
            )
    one, other = (
        Run(name, folder, survey.found, [item for item in survey.found if item.id not in paired])
        for name, folder, survey, paired in zip(
            _names(first, second),
            folders,
            (a, b),
            ({pair[side].id for pair in pairs} for side in (0, 1)),
            strict=True,
        )
    )
    return Comparison((one, other), pairs, _differences(*folders), caveat)


def write_comparison(path: Path, comparison: Comparison) -> None:
    title = " and ".join(run.name for run in comparison.runs)
    write_page(path, "comparison.html", title=title, comparison=comparison, runs=comparison.runs)


def _names(first: Path, second: Path) -> list[str]:
    """The shortest endings of the two paths that tell them apart."""
    paths = first.resolve(), second.resolve()
    if paths[0].name != paths[1].name or paths[0] == paths[1]:
        return [path.name for path in paths]
    return [str(path.relative_to(os.path.commonpath(paths))) for path in paths]


def _at_the_same_time(ones: Sequence[Item], others: Sequence[Item]) -> bool:
    starts = (min((item.first_seen_ns for item in items), default=0) for items in (ones, others))
    ends = (max((item.last_seen_ns for item in items), default=0) for items in (ones, others))
    return max(starts) <= min(ends)


def _assign(ones: list[Item], others: list[Item], costs: Floats) -> list[Pair]:
    """One to one, among the pairs whose cost is under 1."""
    fitting = costs < 1
    pairs = zip(*linear_sum_assignment(np.where(fitting, costs, 1)), strict=True)
    return [(ones[row], others[column]) for row, column in pairs if fitting[row, column]]


def _rows(vectors: Sequence[Sequence[float] | None]) -> Floats:
    return np.reshape([np.full(3, np.nan) if one is None else one for one in vectors], (-1, 3))


def _costs_by_place(ones: list[Item], others: list[Item]) -> Floats:
    gaps_m = cdist(*(_rows([item.position_m for item in items]) for items in (ones, others)))
    sigmas_m = [_rows([item.sigma_m for item in items]).max(axis=1) for items in (ones, others)]
    return gaps_m / np.clip(MATCH_SIGMAS * np.hypot.outer(*sigmas_m), MATCH_M, MAX_MATCH_M)


def _costs_on_earth(a: Survey, b: Survey) -> Floats:
    points_m, sigmas_m = [], []
    for survey in (a, b):
        by_id = places(survey)
        rows = [by_id.get(item.id, [np.nan] * 4) for item in survey.found]
        latitudes, longitudes, _, sigmas = np.reshape(rows, (-1, 4)).T
        points_m.append(np.column_stack(pymap3d.geodetic2ecef(latitudes, longitudes, 0)))
        sigmas_m.append(sigmas)
    return cdist(*points_m) / np.maximum(MATCH_SIGMAS * np.hypot.outer(*sigmas_m), MATCH_M)


def _costs_by_trail(ones: list[Item], others: list[Item]) -> Floats:
    """By how their boxes in the camera's frame overlap, at the time when they overlap most."""
    costs = np.full((len(ones), len(others)), np.nan)
    spans_s = [
        np.reshape(
            [(one.trail[0][0], one.trail[-1][0]) if one.trail else (np.nan,) * 2 for one in items],
            (-1, 2),
        )
        for items in (ones, others)
    ]
    since_s = np.maximum.outer(spans_s[0][:, 0], spans_s[1][:, 0])
    until_s = np.minimum.outer(spans_s[0][:, 1], spans_s[1][:, 1])
    for row, column in np.argwhere(since_s <= until_s + TRAIL_SLACK_S):
        times_s = np.linspace(since_s[row, column], until_s[row, column], 5)
        one, other = (_boxes(item, times_s) for item in (ones[row], others[column]))
        sides = np.minimum(one[:, 2:], other[:, 2:]) - np.maximum(one[:, :2], other[:, :2])
        shared = sides.clip(0).prod(axis=1)
        both = sum((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) for boxes in (one, other))
        costs[row, column] = (1 - np.max(shared / (both - shared + 1e-9))) / (1 - MIN_IOU)
    return costs


def _boxes(item: Item, times_s: Floats) -> Floats:
    trail_s, *edges = np.array(item.trail).T
    return np.column_stack([np.interp(times_s, trail_s, edge) for edge in edges])


def _differences(first: SurveyFolder, second: SurveyFolder) -> dict[str, tuple[object, object]]:
    parts = "litter_version", "input", "models", "settings"
    a, b = (
        dict(_flattened({part: folder.run.get(part, {}) for part in parts}))
        for folder in (first, second)
    )
    return {
        name.removeprefix("settings."): (
            without_folders(a.get(name, UNSET), name),
            without_folders(b.get(name, UNSET), name),
        )
        for name in a | b
        if a.get(name, UNSET) != b.get(name, UNSET)
    }


def _flattened(values: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{without_folders(name)}", value
