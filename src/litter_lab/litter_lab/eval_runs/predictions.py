"""Labelled frames paired with results: from stills, a replayed recording or a recorded live run."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2

from litter_lab.datasets.dataset import Dataset, Sample
from litter_lab.recordings.bags import BagReader
from litter_lab.recordings.images import read_sonar_image
from litter_lab.recordings.topics import require_named
from litter_lab.segmenting.stages import Sensor, Stage, load_stage, open_source, picture_of
from litter_perception.arrays import Pixels
from litter_perception.configuration import Configuration
from litter_perception.errors import InputError
from litter_perception.frame import Frame
from litter_perception.messages.segmentation import SEGMENTATION_TYPE, read_segmentation
from litter_perception.segmentation import Segmentation
from litter_perception.sonar.ping import Ping, ping_from_image
from litter_perception.sonar.profile import load_profile
from litter_perception.stamps import NS_PER_S

SCENE_NS = 10 * NS_PER_S
"""Frames this close in a recording are resampled together, as one scene."""

Predictions = Iterator[tuple[Sample, Segmentation]]


@dataclass(frozen=True, eq=False)
class RecordedSample(Sample):
    """Labels whose picture is a frame of a recording."""

    labels: Sample
    picture: Pixels

    @classmethod
    def of(cls, labels: Sample, item: Frame | Ping) -> "RecordedSample":
        scene = str(item.stamp_ns // SCENE_NS)
        shared = labels.name, labels.path, scene, labels.classes, labels.not_litter
        return cls(*shared, labels, picture_of(item))

    def image(self) -> Pixels:
        is_grey = self.picture.ndim == 2
        return cv2.cvtColor(self.picture, cv2.COLOR_GRAY2BGR) if is_grey else self.picture

    def truth(self) -> Segmentation:
        return self.labels.truth()


class Predictor:
    """One sensor's configured model. It counts the time spent in the model, and nothing else."""

    def __init__(self, sensor: Sensor, configuration: Configuration) -> None:
        self._sensor: Sensor = sensor
        self._configuration = configuration
        self._frames, self._seconds = 0, 0.0

    @property
    def frames_per_s(self) -> float:
        return self._frames / self._seconds if self._frames else float("nan")

    def on_stills(self, dataset: Dataset) -> Predictions:
        stage = load_stage(self._sensor, self._configuration)
        profile = load_profile(self._configuration.sonar_segmenter.profile)
        for sample in dataset.samples:
            if self._sensor == "camera":
                yield sample, self._timed(stage, Frame(sample.image()))
            else:
                ping = ping_from_image(read_sonar_image(sample.path), profile)
                yield sample, self._timed(stage, ping)

    def on_recording(self, path: Path, dataset: Dataset) -> Predictions:
        """Unlabelled frames are segmented too, so that masks are carried as in a real run."""
        stage = load_stage(self._sensor, self._configuration, sequence=True)
        for sample, item in self._labelled(path, dataset):
            result = self._timed(stage, item)
            if sample:
                yield sample, result

    def as_recorded(self, path: Path, dataset: Dataset) -> Predictions:
        """Scores what the node published. A frame that it dropped counts as one with no litter."""
        wanted = {item.stamp_ns: sample for sample, item in self._labelled(path, dataset) if sample}
        published: dict[int, Segmentation] = {}
        with BagReader(path) as bag:
            name = f"{self._configuration.namespace}/{self._sensor}/segmentation"
            for record in bag.records([require_named(bag, name, [SEGMENTATION_TYPE])]):
                result = read_segmentation(record.read())
                # A keyframe's own result follows the carried one of the same stamp.
                if result.stamp_ns in wanted:
                    published[result.stamp_ns] = result
        for stamp_ns, sample in wanted.items():
            height, width = sample.picture.shape[:2]
            nothing = replace(result, width=width, height=height, instances=(), sonar=None)
            yield sample, published.get(stamp_ns, nothing)

    def _labelled(
        self, path: Path, dataset: Dataset
    ) -> Iterator[tuple[RecordedSample | None, Frame | Ping]]:
        waiting = {Path(sample.name).stem: sample for sample in dataset.samples}
        for stem, _, item in open_source(path, self._sensor, self._configuration, sequence=True):
            labels = waiting.pop(stem, None)
            yield (RecordedSample.of(labels, item) if labels else None), item
            if not waiting:
                return
        raise InputError(
            f"{path} has no frame '{next(iter(waiting))}'; name labels by their frame's number, "
            "from 000000 on, as `litter segment` does"
        )

    def _timed(self, stage: Stage, item: Frame | Ping) -> Segmentation:
        start_s = time.perf_counter()
        result = stage(item)
        self._seconds += time.perf_counter() - start_s
        self._frames += 1
        return result
