"""What outlives the node: the planner's marks, and which ids are spent."""

from pathlib import Path
from typing import get_args

import numpy as np
import pydantic

from litter_perception.errors import InputError, SettingsError
from litter_perception.files import staged
from litter_perception.fusion.rig import Rig
from litter_perception.fusion.sightings import CAMERA, SONAR
from litter_perception.fusion.target import Mark
from litter_perception.fusion.tracker import Tracker
from litter_perception.geometry.transforms import apply
from litter_perception.stamps import NS_PER_S

FORMAT_VERSION = 1
RESTORED_SIGMA_M = 0.05
ID_BLOCK = 100
"""Ids are reserved on disk this many at a time, so that few confirmations wait for a write."""


class MarkedPlace(pydantic.BaseModel):
    id: int
    mark: Mark
    label: str
    frame_id: str
    position_m: tuple[float, float, float]
    size_m: float
    stamp_ns: int


class _State(pydantic.BaseModel):
    version: int = FORMAT_VERSION
    free_id: int = 1
    places: list[MarkedPlace] = []


class Ledger:
    """Without a path it keeps nothing, and ids start from 1."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._state = _read_state(path) if path and path.exists() else _State()
        self._next_id = self._state.free_id
        self.problem = ""
        """Why the last write failed. A full disk must not stop the targets."""

    @property
    def places(self) -> list[MarkedPlace]:
        return self._state.places

    def new_id(self) -> int:
        if self._next_id == self._state.free_id:
            self._state.free_id += ID_BLOCK
            self.save(self.places)
        self._next_id += 1
        return self._next_id - 1

    def save(self, places: list[MarkedPlace]) -> None:
        self._state.places, self.problem = places, ""
        if self._path is None:
            return
        try:
            with staged(self._path) as draft:
                draft.write_text(self._state.model_dump_json(indent=1), encoding="utf-8")
        except OSError as error:
            self.problem = f"marks will not survive a restart: {self._path}: {error.strerror}"


def mark_track(
    tracker: Tracker, ledger: Ledger, rig: Rig, target_id: int, mark: Mark, stamp_ns: int
) -> None:
    if mark not in get_args(Mark):
        raise InputError(f"the mark is '{mark}'; expected 'collected' or 'ignored'")
    rows = np.flatnonzero((tracker.tracks["id"] == target_id) & (target_id > 0))
    if not len(rows):
        raise InputError(f"there is no target {target_id}")
    _set_mark(tracker.tracks[rows[0]], mark)
    # All are saved anew, since they have moved with odometry since they were marked.
    tracks = tracker.tracks[tracker.tracks["marked"] & tracker.tracks["ranged"]]
    places = [
        MarkedPlace(
            id=int(track["id"]),
            mark=track["notes"].mark,
            label=track["notes"].label(CAMERA) or track["notes"].label(SONAR),
            frame_id=rig.settings.target_frame,
            position_m=apply(rig.target_tform_map, track["position_m"]).tolist(),
            size_m=track["size_m"].max(),
            stamp_ns=stamp_ns,
        )
        for track in tracks
    ]
    ledger.save([] if rig.settings.rides_on_vehicle else places)


def restore_marks(tracker: Tracker, ledger: Ledger, rig: Rig, stamp_ns: int) -> None:
    """Brings back each mark of this dive as a track, which claims its object when it is seen."""
    settings = rig.settings
    for place in ledger.places:
        age_s = (stamp_ns - place.stamp_ns) / NS_PER_S
        if place.frame_id != settings.target_frame or not -1 <= age_s <= settings.mark_lifetime_s:
            continue
        row = tracker.add(1, place.stamp_ns)[0]
        track = tracker.tracks[row]
        track["id"], track["size_m"] = place.id, place.size_m
        track["position_m"] = apply(rig.odometer.map_tform_target, np.array(place.position_m))
        track["covariance_m2"] = np.eye(3) * RESTORED_SIGMA_M**2
        track["hits"][CAMERA] = 1
        track["ranged"] = track["whole"] = True
        track["fixed_ns"] = track["seen_ns"][CAMERA] = place.stamp_ns
        track["notes"].vote(CAMERA, {place.label: 1.0}, 1.0)
        _set_mark(track, place.mark)


def _set_mark(track: np.void, mark: Mark) -> None:
    track["notes"].mark, track["marked"], track["collected"] = mark, True, mark == "collected"


def _read_state(path: Path) -> _State:
    cure = "delete it, or set state_file"
    try:
        state = _State.model_validate_json(path.read_bytes())
    except pydantic.ValidationError as error:
        cause = error.errors()[0]["msg"]
        raise SettingsError(f"{path} is not a state file of fusion ({cause}); {cure}") from None
    if state.version > FORMAT_VERSION:
        raise SettingsError(
            f"{path} has format {state.version}, and this release reads {FORMAT_VERSION}; {cure}"
        )
    return state
