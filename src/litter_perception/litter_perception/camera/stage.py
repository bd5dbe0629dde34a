"""The camera stage, as the node and replay both run it: video, a user's detector and the pilot."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from litter_perception.camera.detectors.boxes import DetectedFrame, Detections
from litter_perception.camera.detectors.topic import Pairing, with_names
from litter_perception.camera.memory.sightings import Sightings
from litter_perception.camera.memory.teacher import Teacher
from litter_perception.camera.pointing import point_out
from litter_perception.camera.recent import RecentFrames, SmallFrame
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.site_examples import write_site_file
from litter_perception.camera.video import Guard, Results, VideoSegmenter
from litter_perception.frame import Frame
from litter_perception.fusion.target import Decision
from litter_perception.segmentation import Segmentation

logger = logging.getLogger(__name__)

SKIPPED_FRAME_NS = 200_000_000
"""A replay with a stride may lack the very frame at which the pilot pointed."""


class CameraStage:
    """One thread pushes frames and detections. The pilot's calls may come from any other.

    Live, keyframes are looked at in the background, and the site file is kept up to date.
    A replay only reads that file.
    """

    def __init__(
        self,
        settings: CameraSettings,
        *,
        live: bool,
        prepare: bool = False,
        guard: Guard = nullcontext,
    ) -> None:
        self._live, self._guard = live, guard
        if live and _lacks_site_file(settings):
            logger.info("Starting the site file %s.", settings.site_file)
            write_site_file(Path(settings.site_file), ())
        self.segmenter = CameraSegmenter(settings, prepare=prepare)
        self.device = self.segmenter.device
        if live:
            # Loaded now, so that the pilot's first click is as prompt as the others.
            _ = self.segmenter.outliner.sam, self.segmenter.describer.dino
        self._video = VideoSegmenter(self.segmenter, background=live, guard=guard)
        self._pairing = Pairing() if settings.takes_detections else None
        self._recent, self._sightings = RecentFrames(), Sightings()
        self._teacher = Teacher(self.segmenter, self._sightings)
        self._teaching = threading.Lock()

    @property
    def classes(self) -> tuple[str, ...]:
        return self.segmenter.classes

    @property
    def threshold(self) -> float:
        return self.segmenter.threshold

    def push(self, frame: Frame) -> Results:
        """With another node's detections, only the frames that it looked at give results."""
        if self._pairing is None:
            return self._segment(frame)
        return self._segment_detected(self._pairing.add_frame(frame))

    def push_detections(self, detections: Detections) -> Results:
        assert self._pairing, "the settings name no detections_topic"
        named = with_names(detections, self.segmenter.settings.class_names)
        return self._segment_detected(self._pairing.add_detections(named))

    def finished(self) -> Results:
        """The keyframe that was done in the background since the last call, if any."""
        return self._noted(self._video.finished())

    def point_out(self, stamp_ns: int, x: int, y: int, label: str = "") -> Segmentation:
        """The object at a pixel of a recent frame. Pass it to fusion and `learn_pointed_out`."""
        frame = self._recent.at(stamp_ns)
        return point_out(self.segmenter, frame, x, y, label, next(self._video.ids))

    def learn_pointed_out(self, segmentation: Segmentation) -> None:
        frame = self._recent.at(segmentation.stamp_ns, SKIPPED_FRAME_NS)
        self._sightings.add(frame, segmentation)
        with self._changing_memory():
            self._teacher.learn_pointed_out(frame, segmentation)

    def learn(self, decision: Decision) -> None:
        with self._changing_memory():
            self._teacher.learn(decision)

    def reconfigure(self, settings: CameraSettings) -> None:
        """What was learnt with no site file goes into the one that is named."""
        if settings.site_file == self.segmenter.settings.site_file:
            # New prompts take seconds, for which no decision should wait.
            self.segmenter.reconfigure(settings)
            return
        with self._changing_memory():
            before = self.segmenter.setup
            if is_new := _lacks_site_file(settings):
                write_site_file(Path(settings.site_file), before.examples)
            self.segmenter.reconfigure(settings)
            if not (is_new or before.settings.site_file):
                self.segmenter.remember(self.segmenter.setup.examples + before.examples)

    def pause(self) -> None:
        """Waits for a keyframe in work and drops it. The next frame starts afresh."""
        self._video.close()
        ids = self._video.ids
        self._video = VideoSegmenter(self.segmenter, background=self._live, guard=self._guard)
        self._video.ids = ids

    def _segment_detected(self, frame: DetectedFrame | None) -> Results:
        if frame is None:
            return self.finished()
        self.segmenter.add_classes([one.label for one in frame.found])
        return self._segment(frame)

    def _segment(self, frame: Frame) -> Results:
        results = self._video.push(frame)
        self._recent.add(SmallFrame.of(frame))
        return self._noted(results)

    def _noted(self, results: Results) -> Results:
        for frame, segmentation in results:
            if segmentation.litter and not segmentation.carried:
                self._sightings.add(SmallFrame.of(frame), segmentation)
        return results

    @contextmanager
    def _changing_memory(self) -> Iterator[None]:
        with self._teaching:
            before = self.segmenter.setup.examples
            yield
            setup = self.segmenter.setup
            if self._live and setup.settings.site_file and setup.examples is not before:
                write_site_file(Path(setup.settings.site_file), setup.examples)


def _lacks_site_file(settings: CameraSettings) -> bool:
    return bool(settings.site_file) and not Path(settings.site_file).expanduser().exists()
