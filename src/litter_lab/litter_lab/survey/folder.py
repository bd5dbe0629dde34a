"""A result folder: the models' answer, a reviewer's word on it, and the files made of both."""

import json
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, timezone
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import ValidationError

from litter_lab.datasets.tables import read_versioned_json
from litter_lab.provenance import RUN_FILE, read_run
from litter_lab.survey import layout
from litter_lab.survey.coverage import Coverage
from litter_lab.survey.gis import features, write_geojson, write_kml
from litter_lab.survey.model import FORMAT_VERSION, Item, Stored, Survey
from litter_lab.survey.report import read_picture, write_report
from litter_lab.survey.tables import write_kinds_csv, write_targets_csv
from litter_lab.survey.upgrade import OLD_REPORT_FILE, read_old_result
from litter_perception.errors import InputError
from litter_perception.files import staged

StoredT = TypeVar("StoredT", bound=Stored)


class Verdict(Stored):
    id: int
    action: Literal["confirm", "reject", "relabel", "undo"]
    label: str = ""
    utc: str = ""


class Review(Stored):
    format_version: int = FORMAT_VERSION
    verdicts: tuple[Verdict, ...] = ()
    """In the order in which they were given."""


def save_survey(path: Path, survey: Survey, pictures: Mapping[str, bytes]) -> None:
    """`pictures` are JPEGs, by their names in `layout`."""
    for name, jpeg in pictures.items():
        (path / name).parent.mkdir(exist_ok=True)
        (path / name).write_bytes(jpeg)
    _write(path / layout.SURVEY_FILE, survey)


class SurveyFolder:
    """Opening it changes nothing, and no verdict ever changes `survey`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.run = read_run(path) or {}
        self._unsaved_pictures: dict[str, bytes] = {}
        if (path / layout.SURVEY_FILE).is_file():
            self.survey = _read(path / layout.SURVEY_FILE, Survey)
        elif self.run and (path / layout.TARGETS_FILE).is_file():
            self.survey, self._unsaved_pictures = read_old_result(path, self.run)
        else:
            raise InputError(
                f"{path} is no result of litter replay, report or demo; "
                f"expected a folder with {layout.TARGETS_FILE} and {RUN_FILE}"
            )
        review_path = path / layout.REVIEW_FILE
        self._review = _read(review_path, Review) if review_path.exists() else Review()
        self._items = {item.id: item for item in self.survey.items}

    @property
    def video(self) -> Path | None:
        path = self.path / layout.VIDEO_FILE
        return path if path.is_file() else None

    def items(self) -> list[Item]:
        """With the review applied."""
        standing = self._standing_verdicts()
        return [self._judged(item, standing[item.id]) for item in self.survey.items]

    def picture(self, target_id: int, sensor: str) -> bytes | None:
        if target_id not in self._items or sensor not in self._items[target_id].pictures:
            return None
        name = layout.picture_file(target_id, sensor)
        return self._unsaved_pictures.get(name) or read_picture(self.path, name)

    def decide(self, target_id: int, action: str, label: str = "") -> Item:
        """Stores a verdict, and gives the item as it then is."""
        if target_id not in self._items:
            raise InputError(f"{self.survey.name} has no target {target_id}")
        if action == "relabel" and not label.strip():
            raise InputError("relabel needs a label")
        if action == "undo" and not self._standing_verdicts()[target_id]:
            raise InputError(f"target {target_id} has no verdict to undo")
        utc = datetime.now(timezone.utc).isoformat(timespec="seconds")
        try:
            verdict = Verdict(id=target_id, action=action, label=label.strip(), utc=utc)
        except ValidationError:
            raise InputError(f"expected confirm, reject, relabel or undo, got '{action}'") from None
        review = Review(verdicts=(*self._review.verdicts, verdict))
        _write(self.path / layout.REVIEW_FILE, review)
        self._review = review
        return self._judged(self._items[target_id], self._standing_verdicts()[target_id])

    def write_outputs(self) -> None:
        """Replaces the tables, the maps and the report, each of them whole."""
        path = self.path
        if not (path / layout.SURVEY_FILE).exists():
            save_survey(path, self.survey, self._unsaved_pictures)
            # Only that page has the timeline and the track.
            if (path / layout.REPORT_FILE).exists():
                (path / layout.REPORT_FILE).rename(path / OLD_REPORT_FILE)
        survey = self.survey.model_copy(update={"items": tuple(self.items())})
        coverage = Coverage(survey)
        write_targets_csv(path / layout.TARGETS_FILE, survey)
        write_kinds_csv(path / layout.KINDS_FILE, coverage)
        if survey.georeference:
            on_earth = list(features(survey, coverage))
            write_geojson(path / layout.GEOJSON_FILE, on_earth)
            write_kml(path / layout.KML_FILE, survey.name, on_earth)
        write_report(path / layout.REPORT_FILE, survey, coverage, self.run)

    def _standing_verdicts(self) -> dict[int, list[Verdict]]:
        standing: dict[int, list[Verdict]] = defaultdict(list)
        for verdict in self._review.verdicts:
            if verdict.action == "undo":
                del standing[verdict.id][-1:]
            else:
                standing[verdict.id].append(verdict)
        return standing

    def _judged(self, item: Item, verdicts: list[Verdict]) -> Item:
        # To vouch for a target that was lost or rejected during the dive is to count it.
        accepted = {"approved": True} | ({} if item.counted else {"status": "confirmed"})
        status = {"status": item.status}
        for verdict in verdicts:
            change: dict[str, object]
            if verdict.action == "reject":
                change = {"status": "rejected", "approved": False, "outcome_s": None}
                change["review"] = "rejected"
            else:
                change = {**status, **accepted, "review": "confirmed"}
            if verdict.action == "relabel":
                change |= self._relabelled(item, verdict.label)
            item = item.model_copy(update=change)
        return item

    def _relabelled(self, item: Item, label: str) -> dict[str, object]:
        handling = self.survey.handlings.get(label, "inspect")
        change: dict[str, object] = {"label": label, "handling": handling, "review": "relabelled"}
        if label != item.label:
            change |= {"kind": "", "reason": ""}
        if handling != "collect":
            change |= {"grasp_m": None, "grasp_width_m": None}
        return change


def _read(path: Path, kind: type[StoredT]) -> StoredT:
    try:
        return kind.model_validate(read_versioned_json(path, FORMAT_VERSION))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise InputError(f"{path} is damaged at '{where}': {problem['msg']}") from None


def _write(path: Path, stored: Stored) -> None:
    with staged(path) as draft:
        draft.write_text(json.dumps(stored.model_dump(mode="json")) + "\n")
