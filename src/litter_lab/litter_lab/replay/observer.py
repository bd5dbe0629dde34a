"""Follows a dive, replayed or recorded live, and keeps what its survey and video show."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from litter_lab.replay.dashboard import MapView, Moment, Observation
from litter_lab.replay.dive_video import DiveVideo, tick_of
from litter_lab.replay.fixes import FixLog
from litter_lab.replay.locating import locate
from litter_lab.replay.thumbnails import Thumbnails
from litter_lab.replay.timeline import Peaks, SensorTimeline, VehiclePath
from litter_lab.survey.coverage import SeenArea
from litter_lab.survey.layout import POSTER_FILE, picture_file
from litter_lab.survey.model import Item, Survey
from litter_perception.fusion.stage import Fusion
from litter_perception.fusion.target import Target, TargetEvent, TargetList
from litter_perception.geometry.transforms import TransformError
from litter_perception.messages.factory import Message
from litter_perception.segmentation import Handling
from litter_perception.stamps import NS_PER_S

HINDSIGHT_S = 2.5
"""A picture waits this long for its transform, and for the looks that confirm what it shows."""
LOOK_PERIOD_S = 0.3
LIST_PERIOD_S = 0.4


class Observer:
    """Its clock is that of the recorder, which runs on however wrong the stamps are.

    Fusion only lends its geometry here. Without it, there is no map.
    """

    def __init__(
        self,
        sensors: Sequence[str],
        origin_ns: int,
        start_ns: int,
        fusion: Fusion | None,
        video: DiveVideo,
    ) -> None:
        self._fusion, self._video, self._origin_ns = fusion, video, origin_ns
        self._start_s = self._now_s = self._moment_s = (start_ns - origin_ns) / NS_PER_S
        self._timelines = {sensor: SensorTimeline(sensor, self._start_s) for sensor in sensors}
        self._seen = {sensor: SeenArea() for sensor in sensors}
        self._observations: dict[str, Observation | None] = dict.fromkeys(sensors)
        self._looked_s: dict[str, float] = {}
        self._waiting: deque[tuple[float, Callable[[], None]]] = deque()
        self._targets: TargetList | None = None
        self._lists: deque[tuple[float, TargetList]] = deque()
        self._thumbnails, self._path, self._target_counts = Thumbnails(), VehiclePath(), Peaks()
        self._stamp_offset_s = -origin_ns / NS_PER_S
        self._stamp_offsets_s: dict[int, float] = {}
        """By target id: what turned its stamps into times when it was first listed."""
        self._left_s: dict[int, float] = {}
        self.fix_log = FixLog()
        self.stated_handlings: dict[str, Handling | None] = {}
        """Of each litter class of the models."""

    def add_input(self, role: str, log_ns: int) -> None:
        time_s = (log_ns - self._origin_ns) / NS_PER_S
        if ticks := max(0, tick_of(time_s) - tick_of(self._moment_s)):
            self._end_moment(ticks)
            self._moment_s = time_s
        self._now_s = max(self._now_s, time_s)
        if role in self._timelines:
            self._timelines[role].add_input(self._now_s)
        self._catch_up(self._now_s - HINDSIGHT_S)

    def add_result(self, sensor: str, observation: Observation, latency_s: float) -> None:
        time_s, result = self._now_s, observation.segmentation
        self._timelines[sensor].add_result(time_s, result, latency_s)
        self._observations[sensor] = observation
        spaced = time_s - self._looked_s.get(sensor, -LOOK_PERIOD_S) >= LOOK_PERIOD_S
        if spaced and not (result.carried or result.blind):
            self._looked_s[sensor] = time_s
            self._waiting.append((time_s, partial(self._study, sensor, time_s, observation)))
            stated = dict(zip(result.classes, result.handlings, strict=False))
            litter = (name for name in result.classes[1:] if name not in result.not_litter)
            self.stated_handlings |= {name: stated.get(name) for name in litter}

    def add_fix(self, message: Message) -> None:
        if self._fusion:
            self._waiting.append((self._now_s, partial(self.fix_log.add, message, self._fusion)))

    def add_targets(self, targets: TargetList) -> None:
        time_s, self._targets = self._now_s, targets
        if len(self._lists) > 1 and self._lists[-1][0] - self._lists[-2][0] < LIST_PERIOD_S:
            self._lists.pop()
        self._lists.append((time_s, targets))
        self._target_counts.add(time_s, len(targets.targets))
        # Within the recorder's own delay, the stamps are the better clock.
        offset_s = time_s - targets.stamp_ns / NS_PER_S
        if targets.stamp_ns and abs(offset_s - self._stamp_offset_s) > HINDSIGHT_S:
            self._stamp_offset_s = offset_s
        for target in targets.targets:
            self._stamp_offsets_s.setdefault(target.id, self._stamp_offset_s)
        for sensor, timeline in self._timelines.items():
            timeline.add_status(time_s, getattr(targets, sensor))

    def add_event(self, event: TargetEvent) -> None:
        if event.fate == "listed":
            self._left_s.pop(event.target.id, None)
        elif event.fate != "changed":
            self._left_s[event.target.id] = self._time_s(event.stamp_ns, self._stamp_offset_s)

    def finish(self) -> None:
        """Draws what was still waiting."""
        self._end_moment(1)
        self._catch_up(self._now_s)

    def survey(self, name: str, targets: Iterable[Target]) -> Survey:
        fusion, timelines = self._fusion, self._timelines
        return Survey(
            name=name,
            frame_id=fusion.settings.target_frame if fusion else "",
            z_down=bool(fusion and fusion.z_down),
            start_s=self._start_s,
            end_s=self._now_s,
            items=[self._item(one) for one in sorted(targets, key=lambda target: target.id)],
            classes=list(self.stated_handlings),
            track_m=self._path.points_m,
            target_counts=self._target_counts.points(),
            sensors={one: timelines[one].summary(self._seen[one].wkt()) for one in timelines},
            dropouts=[one for line in timelines.values() for one in line.dropouts(self._now_s)],
        )

    def pictures(self, survey: Survey) -> dict[str, bytes]:
        """JPEGs, by their names in the result folder."""
        jpegs = {
            picture_file(item.id, sensor): self._thumbnails.best[item.id, sensor].jpeg
            for item in survey.items
            for sensor in item.pictures
        }
        poster = self._video.poster_jpeg()
        return jpegs | ({POSTER_FILE: poster} if poster else {})

    def _time_s(self, stamp_ns: int, offset_s: float) -> float:
        return round(min(max(stamp_ns / NS_PER_S + offset_s, self._start_s), self._now_s), 3)

    def _item(self, target: Target) -> Item:
        position_s = self._video.position_s
        pictures = {
            sensor: best.picture.model_copy(
                update={"video_s": position_s(best.picture.time_s or 0)}
            )
            for sensor in self._timelines
            if (best := self._thumbnails.best.get((target.id, sensor)))
        }
        offset_s = self._stamp_offsets_s.get(target.id, self._stamp_offset_s)
        time_s = self._time_s(target.first_seen_ns, offset_s)
        saw = {"camera": target.seen_by_camera, "sonar": target.seen_by_sonar}
        shown_s = (picture.video_s for sensor, picture in pictures.items() if saw[sensor])
        return Item.from_target(
            target,
            time_s=time_s,
            first_video_s=position_s(time_s),
            video_s=next(shown_s, position_s(time_s)),
            outcome_s=self._left_s.get(target.id, self._time_s(target.last_seen_ns, offset_s)),
            pictures=pictures,
            trail=self._thumbnails.trails.get(target.id, ()),
        )

    def _end_moment(self, ticks: int) -> None:
        view = None
        if fusion := self._fusion:
            pose = None
            with suppress(TransformError):
                frames = fusion.settings.target_frame, fusion.settings.vehicle_frame
                pose = fusion.transforms.lookup(*frames, None)
                self._path.add(*pose[:2, 3].tolist())
            view = MapView(self._path.points_m.copy(), pose, fusion.z_down)
        observations = {name: one and one.reduced() for name, one in self._observations.items()}
        self._observations = observations.copy()
        moment = Moment(self._moment_s, observations, self._targets, view)
        self._waiting.append((self._moment_s, partial(self._draw, moment, ticks)))

    def _catch_up(self, until_s: float) -> None:
        while self._waiting and self._waiting[0][0] <= until_s:
            time_s, task = self._waiting.popleft()
            while len(self._lists) > 1 and self._lists[1][0] <= time_s:
                self._lists.popleft()
            task()

    def _recent_lists(self) -> list[TargetList]:
        return [targets for _, targets in reversed(self._lists)]

    def _study(self, sensor: str, time_s: float, observation: Observation) -> None:
        if (
            self._fusion
            and (corners_m := self._fusion.footprint(observation.segmentation)) is not None
        ):
            self._seen[sensor].add(corners_m)
        observation = observation.viewable()
        located = locate(sensor, observation.segmentation, self._recent_lists(), self._fusion)
        self._thumbnails.offer(sensor, time_s, observation, located)

    def _draw(self, moment: Moment, ticks: int) -> None:
        shown = {}
        for sensor, observation in moment.observations.items():
            if observation:
                result = observation.viewable().segmentation
                located = locate(sensor, result, self._recent_lists(), self._fusion)
                shown[sensor] = [located.shown.get(one) for one in result.instances]
        self._video.add(moment, shown, ticks)
