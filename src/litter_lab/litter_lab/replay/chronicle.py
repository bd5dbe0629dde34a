"""Follows a dive, replayed or recorded live, and keeps what its report and video show."""

from collections import deque
from contextlib import suppress

from litter_lab.recordings.video import VideoWriter
from litter_lab.replay.feed import Feed
from litter_lab.replay.portraits import Portraits
from litter_lab.reports.crops import as_jpeg
from litter_lab.reports.dashboard import Sight, draw_dashboard
from litter_lab.reports.dive import Story
from litter_lab.reports.timeline import SensorTimeline
from litter_perception.arrays import Floats
from litter_perception.fusion.stage import Fusion
from litter_perception.fusion.target import TargetList
from litter_perception.geometry.transforms import TransformError
from litter_perception.stamps import NS_PER_S

VIDEO_HZ = 10
LONGEST_PAUSE_FRAMES = 2 * VIDEO_HZ
# A picture waits for the transform at its stamp, and for the looks that confirm what it shows.
PORTRAIT_DELAY_S = 1.5
PORTRAIT_PERIOD_S = 0.3


class Chronicle:
    """Its clock is that of the recorder, which runs on however wrong the stamps are."""

    def __init__(self, feed: Feed, fusion: Fusion, video: VideoWriter | None) -> None:
        sensors = feed.sensors
        self._portraits = Portraits(fusion)
        timelines = {sensor: SensorTimeline() for sensor in sensors}
        self._story = Story(timelines, self._portraits.jpegs, has_video=video is not None)
        self._story.start_s = self._story.end_s = (feed.start_ns - feed.origin_ns) / NS_PER_S
        self._fusion, self._origin_ns, self._video = fusion, feed.origin_ns, video
        self._sights: dict[str, Sight | None] = dict.fromkeys(sensors)
        self._looks: dict[str, deque[tuple[float, Sight]]] = {one: deque() for one in sensors}
        self._targets: TargetList | None = None
        self._poster_merit = -1
        self._last_video_frame: int | None = None

    def add_input(self, role: str, log_ns: int) -> None:
        story, time_s = self._story, (log_ns - self._origin_ns) / NS_PER_S
        story.end_s = max(story.end_s, time_s)
        if role in story.timelines:
            story.timelines[role].add_input(time_s)

    def add_sight(self, sensor: str, sight: Sight, latency_s: float) -> None:
        time_s, looks = self._story.end_s, self._looks[sensor]
        self._story.timelines[sensor].add_result(time_s, sight.segmentation, latency_s)
        self._sights[sensor] = sight
        spaced = not looks or time_s - looks[-1][0] >= PORTRAIT_PERIOD_S
        if spaced and not sight.segmentation.carried:
            looks.append((time_s, sight))
        self._take_portraits(time_s - PORTRAIT_DELAY_S)

    def add_targets(self, targets: TargetList) -> None:
        story, self._targets = self._story, targets
        story.frame_id = targets.frame_id
        story.target_counts.add(story.end_s, len(targets.targets))
        for target in targets.targets:
            story.confirmed_s.setdefault(target.id, story.end_s)
        for sensor, timeline in story.timelines.items():
            timeline.add_status(getattr(targets, sensor).reason)
        frame_tform_vehicle = None
        with suppress(TransformError):
            frames = targets.frame_id, self._fusion.settings.vehicle_frame
            frame_tform_vehicle = self._fusion.transforms.lookup(*frames, None)
            story.track.add(*frame_tform_vehicle[:2, 3])
        self._take_portraits(story.end_s - PORTRAIT_DELAY_S)
        self._draw(targets, frame_tform_vehicle)

    def finish(self) -> Story:
        self._take_portraits(self._story.end_s)
        return self._story

    def _take_portraits(self, until_s: float) -> None:
        for sensor, looks in self._looks.items():
            while looks and looks[0][0] <= until_s:
                _, sight = looks.popleft()
                if self._targets:
                    self._portraits.offer(sensor, sight, self._targets)

    def _draw(self, targets: TargetList, frame_tform_vehicle: Floats | None) -> None:
        story = self._story
        frame = round(story.end_s * VIDEO_HZ)
        due = 1 if self._last_video_frame is None else frame - self._last_video_frame
        self._last_video_frame = frame
        found = [len(sight.segmentation.litter) for sight in self._sights.values() if sight]
        merit = len(found) + len(targets.targets) + 4 * sum(min(count, 3) for count in found)
        if merit <= self._poster_merit and not (self._video and due):
            return
        path_m = story.track.points_m
        picture = draw_dashboard(story.end_s, self._sights, targets, path_m, frame_tform_vehicle)
        if merit > self._poster_merit:
            self._poster_merit, story.poster_jpeg = merit, as_jpeg(picture)
        if self._video:
            for _ in range(min(due, LONGEST_PAUSE_FRAMES)):
                self._video.write(picture)
