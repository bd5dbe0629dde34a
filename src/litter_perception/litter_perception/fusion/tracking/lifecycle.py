"""The one state machine of tracks. Each change that a planner would notice becomes an event.

```
TENTATIVE ─► LISTED ◄─► LOST, EXCLUDED        by evidence, and by the exclusion boxes
               ▲▼
   COLLECTED, IGNORED, REJECTED               by a decision, and back by its undoing
any ─► MERGED, FORGOTTEN                      for good
```
"""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from litter_perception.fusion import tuning
from litter_perception.fusion.settings import FusionSettings
from litter_perception.fusion.target import Fate, Target, TargetEvent
from litter_perception.fusion.tracking.describe import describe
from litter_perception.fusion.tracking.handling import judge
from litter_perception.fusion.tracking.store import TrackStore
from litter_perception.fusion.tracking.track import Opinion, State, Track
from litter_perception.labels import LabelTable, Meaning
from litter_perception.segmentation import Handling

FATES: dict[State, tuple[Fate, str]] = {
    State.LISTED: ("listed", "it has been seen"),
    State.LOST: ("lost", "it should have been seen, and was not"),
    State.EXCLUDED: ("excluded", "it is inside an exclusion box"),
    State.COLLECTED: ("collected", "the planner marked it"),
    State.IGNORED: ("ignored", "the planner marked it"),
    State.REJECTED: ("rejected", "a pilot rejected it"),
    State.MERGED: ("merged", "it is one object with another target"),
    State.FORGOTTEN: ("forgotten", ""),
}


def next_state(track: Track) -> State:
    if mark := track.verdict.mark:
        return State(mark)
    seen = track.camera.sure or track.sonar.sure
    if not seen or (track.opinion.vetoes and not track.verdict.approved):
        return State.LOST if track.id else State.TENTATIVE
    if track.boxed:
        return State.EXCLUDED if track.id else State.TENTATIVE
    # Any two rays of a moving camera may pass for one object.
    settled = track.estimate.measured or len(track.rays) >= tuning.MIN_RAYS or track.sonar.sure
    return State.LISTED if track.id or settled or track.verdict.approved else State.TENTATIVE


class Lifecycle:
    def __init__(
        self, settings: FusionSettings, table: LabelTable, new_id: Callable[[], int]
    ) -> None:
        self._settings, self.table, self._new_id = settings, table, new_id
        self.store = TrackStore()
        self.by_id: dict[int, Track] = {}
        self.listed: dict[Track, None] = {}
        self.rejected: dict[Track, None] = {}
        self.stated: dict[str, Handling | None] = {}
        """The handlings that the segmenters state for their classes."""
        self.events: deque[TargetEvent] = deque(maxlen=tuning.MAX_KEPT)
        self.retired: dict[int, Target] = {}
        self.merged_into: dict[int, int] = {}
        self.changed_ids: dict[int, None] = {}
        """Since they were last saved."""
        self.now_ns = 0

    def settle(self, track: Track, cause: str = "", *, hold_back: bool = False) -> None:
        """Works out a track's labels, handling and state, after anything of it has changed."""
        track.target = None
        self.store.put(track)
        state = State.TENTATIVE if hold_back and not track.id else next_state(track)
        if state is State.TENTATIVE:
            return
        track.id = track.id or self._new_id()
        before = track.handling
        self._judge(track)
        if state is not track.state:
            if state is State.LOST and track.opinion.vetoes:
                cause = cause or "the camera takes it for something that is not litter"
            self._enter(track, state, cause)
        elif state is State.LISTED and track.handling != before:
            self._announce(track, "changed", cause or track.reason or "all evidence is in")
        self._file(track)

    def restore(self, track: Track) -> None:
        """Takes in a track of before a restart."""
        if track.handling == "hazard" and self.meaning(track.camera.label) == "unknown":
            self.stated[track.camera.label] = "hazard"  # Until the segmenter says so again.
        track.state = next_state(track)
        self._judge(track)
        self.store.put(track)
        self._file(track)

    def merge(self, keeper: Track, other: Track) -> None:
        """Ends `other`, whose evidence the keeper has taken. The id with the better claim stays."""
        if _claim(other) > _claim(keeper):
            self._unfile(keeper)
            self._unfile(other)
            for name in ("id", "state", "handling", "vouched_as", "verdicts"):
                mine, theirs = getattr(keeper, name), getattr(other, name)
                setattr(keeper, name, theirs)
                setattr(other, name, mine)
            self._file(keeper)
        keeper.verdicts = keeper.verdicts or other.verdicts
        if other.id:
            self.merged_into[other.id] = keeper.id
        self._end(other, State.MERGED, "", keeper.id)

    def forget(self, track: Track, cause: str) -> None:
        self._end(track, State.FORGOTTEN, cause)

    def start_anew(self, track: Track) -> None:
        """Its place holds another object. The decisions stay with the old id, which ends here."""
        self._end(track, State.FORGOTTEN, "its place holds another object")
        track.id, track.state, track.verdicts = 0, State.TENTATIVE, []
        track.handling = track.vouched_as = "inspect"
        track.first_seen_ns, track.opinion = track.last_seen.stamp_ns, Opinion()
        track.camera.votes, track.sonar.votes = {}, {}
        track.sonar.presence, track.sonar.sure = 0.0, False

    def meaning(self, label: str) -> Meaning:
        return self.table.meaning(label, self.stated.get(label))

    def describe(self, track: Track) -> Target:
        if track.target is None:
            track.target = describe(track, self._settings)
            track.had_grasp = track.target.grasp is not None
        return track.target

    def history(self) -> list[Target]:
        """A target that the camera ever vouched for keeps that handling, so no false one hides."""
        return [*self.retired.values(), *map(self._for_history, self.by_id.values())]

    def _judge(self, track: Track) -> None:
        track.label_scores = self.table.combine(track.camera.votes, track.sonar.votes)
        needs_approval = self._settings.approval == "pilot"
        track.handling, track.reason = judge(track, self.table, self.stated, needs_approval)
        if track.handling != "inspect":
            track.vouched_as = track.handling

    def _enter(self, track: Track, state: State, cause: str, merged_into: int = 0) -> None:
        track.state, track.target = state, None
        fate, usual_cause = FATES[state]
        self._announce(track, fate, cause or usual_cause, merged_into)

    def _announce(self, track: Track, fate: Fate, cause: str, merged_into: int = 0) -> None:
        frame_id, target = self._settings.target_frame, self.describe(track)
        self.events.append(TargetEvent(self.now_ns, frame_id, fate, cause, target, merged_into))

    def _end(self, track: Track, state: State, cause: str, merged_into: int = 0) -> None:
        self.store.remove(track)
        if not track.id:
            return
        self._unfile(track)
        track.label_scores = self.table.combine(track.camera.votes, track.sonar.votes)
        # What was collected stays so in the dive's history.
        if state is State.MERGED or not track.verdict.mark:
            self._enter(track, state, cause, merged_into)
        else:
            self._announce(track, "forgotten", cause)
        self._retire(track)

    def _retire(self, track: Track) -> None:
        self.retired[track.id] = self._for_history(track)
        if len(self.retired) > tuning.MAX_KEPT:
            oldest = next(iter(self.retired))
            del self.retired[oldest]
            self.merged_into.pop(oldest, None)

    def _for_history(self, track: Track) -> Target:
        return replace(self.describe(track), handling=track.vouched_as)

    def _file(self, track: Track) -> None:
        self.by_id[track.id], self.changed_ids[track.id] = track, None
        for state, group in ((State.LISTED, self.listed), (State.REJECTED, self.rejected)):
            if track.state is state:
                group[track] = None
            else:
                group.pop(track, None)

    def _unfile(self, track: Track) -> None:
        if self.by_id.get(track.id) is track:
            del self.by_id[track.id]
            self.changed_ids[track.id] = None
        self.listed.pop(track, None)
        self.rejected.pop(track, None)


def _claim(track: Track) -> tuple[bool, bool, bool, int]:
    """A planner may be on its way to a target that the camera vouches for, so that id stays."""
    return track.id > 0, bool(track.verdicts), track.vouched_as != "inspect", -track.id
