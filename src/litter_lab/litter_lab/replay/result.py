"""Sums a dive up as its survey, and writes the result folder."""

import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from litter_lab.evaluation.targets import TargetScores, TruthObject, score_targets
from litter_lab.provenance import RUN_FILE
from litter_lab.replay.feed import Rejections
from litter_lab.replay.observer import Observer
from litter_lab.survey.categories import read_categories
from litter_lab.survey.earth import Site, georeference
from litter_lab.survey.folder import SurveyFolder, save_survey
from litter_lab.survey.layout import PARTIAL_FILE
from litter_lab.survey.model import Category, Georeference, Survey, TruthScores
from litter_lab.survey.report import describe_dropout
from litter_perception.configuration import Configuration
from litter_perception.errors import InputError
from litter_perception.fusion.target import Target
from litter_perception.labels import LabelTable


@dataclass(frozen=True)
class SurveyOptions:
    site: Site = field(default_factory=Site)
    categories: Mapping[str, Category] = field(default_factory=read_categories)


@dataclass(frozen=True)
class ReplayResult:
    survey: Survey
    targets: tuple[Target, ...]
    """Every target that was ever confirmed, in its final state."""
    provenance: dict[str, Any]
    truth: list[TruthObject] | None

    @property
    def partial(self) -> bool:
        return self.survey.partial

    @property
    def scores(self) -> TargetScores | None:
        return None if self.truth is None else score_targets(self.targets, self.truth)

    @property
    def standing(self) -> list[Target]:
        """Those that were not later lost, rejected, or found to be another target."""
        found = {item.id for item in self.survey.found}
        return [target for target in self.targets if target.id in found]

    @property
    def notices(self) -> list[str]:
        survey = self.survey
        return [*survey.notices, *(describe_dropout(one, survey) for one in survey.dropouts)]


def list_rejections(topics: Mapping[str, str], rejections: Rejections) -> list[str]:
    return [
        f"{topics.get(role, role)}: {count} rejected: {cause}"
        for role, causes in rejections.counts.items()
        for cause, count in causes.most_common()
    ]


def list_damage(damage: Iterable[str], paths: Sequence[Path]) -> list[str]:
    """Without the folders that the recordings lie in, since a report is passed on."""
    folders = {f"{path.parent}{os.sep}" for path in paths if path.parent.name}
    notices = list(dict.fromkeys(damage))
    for folder in sorted(folders, key=len, reverse=True):
        notices = [notice.replace(folder, "") for notice in notices]
    return notices


def sum_up(
    observer: Observer,
    name: str,
    targets: Sequence[Target],
    notices: Sequence[str],
    configuration: Configuration,
    options: SurveyOptions,
    truth: list[TruthObject] | None,
) -> Survey:
    survey = observer.survey(_printable(name), targets)
    notices = [*notices, *_busy_sensors(survey)]
    tie = None
    try:
        tie = _tie_to_earth(survey, observer, configuration, options.site)
    except InputError as error:
        notices.append(f"Targets have no latitude and longitude: {error}.")
    table, stated = LabelTable.load(configuration.fusion.label_table), observer.stated_handlings
    more: dict[str, object] = {
        "notices": tuple(_printable(notice) for notice in notices),
        "georeference": tie,
        "categories": dict(options.categories),
        "handlings": {label: table.handling({label: 1.0}, stated) for label in stated},
    }
    if truth is not None:
        scores = score_targets(targets, truth)
        errors_m = {match.target.id: match.error_m for match in scores.matches}
        more["truth"] = _truth_scores(scores, truth)
        more["items"] = tuple(
            item.model_copy(update={"error_m": errors_m.get(item.id)}) for item in survey.items
        )
    return survey.model_copy(update=more)


def write_result(folder: Path, result: ReplayResult, pictures: Mapping[str, bytes]) -> None:
    survey = result.survey
    run = {
        **result.provenance,
        "partial": survey.partial,
        "notices": result.notices,
        "messages": {
            sensor: summary.model_dump(include={"received", "segmented"})
            for sensor, summary in survey.sensors.items()
        },
    }
    (folder / RUN_FILE).write_text(json.dumps(run, indent=2) + "\n")
    if survey.partial:
        (folder / PARTIAL_FILE).write_text(survey.notices[0] + "\n")
    save_survey(folder, survey, pictures)
    SurveyFolder(folder).write_outputs()


def _busy_sensors(survey: Survey) -> list[str]:
    return [
        f"{sensor}: no keyframe was finished; the computer was too busy"
        for sensor, summary in survey.sensors.items()
        if summary.segmented and not summary.looks
    ]


def _tie_to_earth(
    survey: Survey, observer: Observer, configuration: Configuration, site: Site
) -> Georeference | None:
    fixes = observer.fix_log.fixes
    if site == Site() and not observer.fix_log.received:
        return None
    if not survey.frame_id or configuration.fusion.rides_on_vehicle:
        raise InputError("they have no positions in a frame that is fixed to the seabed")
    if not (site.origin_deg or fixes):
        raise InputError(
            "no valid NavSatFix came while the vehicle's pose was known; give --origin"
        )
    return georeference(site, fixes, survey.z_down, configuration.fusion.drift_per_m)


def _truth_scores(scores: TargetScores, truth: list[TruthObject]) -> TruthScores:
    figures = {name: getattr(scores, name) for name in ("recall", "precision", "median_error_m")}
    return TruthScores(
        objects=[(one.label, one.position_m.tolist()) for one in truth],
        **{name: None if math.isnan(value) else value for name, value in figures.items()},
    )


def _printable(text: str) -> str:
    """A file's name need not be valid UTF-8."""
    return text.encode(errors="replace").decode()
