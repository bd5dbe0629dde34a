"""What outlives the node: targets, the decisions on them, and which ids are spent.

The file has a JSON object on each line, and grows by the targets that changed. So saving costs the
same however long the dive, and a crash can spoil only the last line.
"""

import json
import os
from collections.abc import Iterable
from pathlib import Path

import pydantic

from litter_perception.errors import SettingsError
from litter_perception.files import staged
from litter_perception.fusion.target import Mark
from litter_perception.fusion.tracking.track import Verdict
from litter_perception.segmentation import Handling

FORMAT_VERSION = 2
ID_BLOCK = 100
"""Ids are reserved on disk this many at a time, so that few confirmations wait for a write."""
SLACK_RECORDS = 10_000
"""The file is written anew once it holds this many more records than twice the targets."""


class SavedTarget(pydantic.BaseModel):
    id: int
    frame_id: str
    position_m: tuple[pydantic.FiniteFloat, pydantic.FiniteFloat, pydantic.FiniteFloat]
    size_m: pydantic.PositiveFloat
    stamp_ns: int
    sigma_m: float = 0.05
    drift_m: float = 0.0
    seen_from_m: float = 2.0
    camera_votes: dict[str, float] = {}
    sonar_votes: dict[str, float] = {}
    kind: str = ""
    handling: Handling = "inspect"
    present: bool = True
    verdicts: list[Verdict] = []
    pointed_out: bool = False


class _MarkedPlace(SavedTarget):
    """A record of format 1, which was one object and held marks alone."""

    mark: Mark
    label: str

    def upgraded(self) -> SavedTarget:
        fields = self.model_dump(exclude={"mark", "label"})
        news = {"camera_votes": {self.label: 1.0}, "verdicts": [Verdict(mark=self.mark)]}
        return SavedTarget(**fields | news)


class _Line(pydantic.BaseModel):
    version: int = FORMAT_VERSION
    free_id: int = 1
    stamp_ns: int = 0
    drift_m: float = 0.0
    targets: list[SavedTarget] = []
    gone_ids: list[int] = []
    places: list[_MarkedPlace] = []


class StateFile:
    """Without a path it keeps nothing, and ids start from 1."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self.targets: dict[int, SavedTarget] = {}
        self._free_id = 1
        self.stamp_ns, self.drift_m = 0, 0.0
        """The time and the odometer's reading of the last save."""
        for line in _read_lines(path) if path and path.exists() else ():
            self._take(line)
        self._next_id = self._free_id
        self._records: int | None = None
        """In the file; None until it has been written whole."""
        self.problem = ""
        """Why the last write failed. A full disk must not stop the targets."""

    def new_id(self) -> int:
        if self._next_id == self._free_id:
            self._free_id += ID_BLOCK
            self.save([], [], self.stamp_ns, self.drift_m, durable=True)
        self._next_id += 1
        return self._next_id - 1

    def save(
        self,
        targets: list[SavedTarget],
        gone_ids: Iterable[int],
        stamp_ns: int,
        drift_m: float,
        *,
        durable: bool = False,
    ) -> None:
        """`durable` waits for the disk, so that even a power cut loses nothing."""
        if self._path is None:
            return
        line = _Line(free_id=self._free_id, stamp_ns=stamp_ns, drift_m=drift_m, targets=targets)
        line.gone_ids = [one for one in gone_ids if one in self.targets]
        self._take(line)
        try:
            if self._records is None or self._records > 2 * len(self.targets) + SLACK_RECORDS:
                line.targets, line.gone_ids = list(self.targets.values()), []
                with staged(self._path) as draft:
                    _append(draft, line, durable=True)
                self._records = 0
            else:
                _append(self._path, line, durable=durable)
            self._records, self.problem = self._records + len(line.targets) + 1, ""
        except OSError as error:
            self._records = None
            self.problem = f"marks will not survive a restart: {self._path}: {error.strerror}"

    def _take(self, line: _Line) -> None:
        targets = line.targets + [place.upgraded() for place in line.places]
        self.targets |= {target.id: target for target in targets}
        for gone_id in line.gone_ids:
            self.targets.pop(gone_id, None)
        self._free_id, self.drift_m = line.free_id, line.drift_m
        self.stamp_ns = max([line.stamp_ns, *(place.stamp_ns for place in line.places)])


def _append(path: Path, line: _Line, *, durable: bool) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(line.model_dump_json(exclude={"places"}) + "\n")
        if durable:
            file.flush()
            os.fsync(file.fileno())


def _read_lines(path: Path) -> list[_Line]:
    cure = "delete it, or set state_file"
    try:
        text = path.read_text("utf-8-sig")
        first, end = json.JSONDecoder().raw_decode(text.lstrip())
        if isinstance(first, dict) and int(first.get("version", 0)) > FORMAT_VERSION:
            raise SettingsError(
                f"{path} has format {first['version']}, and this release reads up to "
                f"{FORMAT_VERSION}; {cure}"
            )
        # What follows the last line's end was being written when the node stopped.
        rest = filter(str.strip, text.lstrip()[end:].split("\n")[:-1])
        return [_Line.model_validate(first), *map(_Line.model_validate_json, rest)]
    except (ValueError, TypeError) as error:
        cause = error.errors()[0]["msg"] if isinstance(error, pydantic.ValidationError) else error
        raise SettingsError(f"{path} is not a state file of fusion ({cause}); {cure}") from None
