"""Makes a dive's inputs once and keeps them, since that is the slow part."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from litter_lab.recordings.bags import BagReader, BagWriter
from litter_lab.recordings.message_types import make_message
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.kinds import KINDS
from litter_lab.simulator.messages import Event, message, schedule
from litter_lab.simulator.true_masks import camera_masks, sonar_masks
from litter_lab.trials.inputs import CAMERA, SONAR, TimedInput
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.video import VideoSegmenter
from litter_perception.files import staged
from litter_perception.messages.images import read_frame
from litter_perception.messages.pings import read_ping
from litter_perception.messages.segmentation import read_segmentation, write_segmentation
from litter_perception.segmentation import Segmentation
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.sonar.settings import SonarSettings

KEYFRAME_HZ = 1.0
INPUT_NAMES = {
    "/tf": "tf",
    "/tf_static": "tf_static",
    "/altitude": "altitude",
    "/camera/camera_info": "camera_info",
    "/camera/image_raw/compressed": CAMERA,
    "/sonar/image": SONAR,
}
_SIMULATOR = ("litter_lab/simulator", "litter_lab/trials/store.py")
_MODELS = tuple(
    f"litter_perception/{part}" for part in ("camera", "sonar", "enhance", "inference", "data")
)

Segmenter = Callable[[float], Segmentation]
"""Gives a sensor's result at a time of the dive."""


@dataclass(frozen=True)
class InputStore:
    """A bag is named by all the settings, code and weights that made it, so none goes stale."""

    folder: Path

    def rendered(self, dive: Dive) -> list[TimedInput]:
        """With a mask of every body in each keyframe and ping; its class is the body's kind."""
        return self._kept("masks", _SIMULATOR, dive, lambda: render(dive))

    def segmented(self, dive: Dive, threads: int) -> list[TimedInput]:
        """With the default models' results on the rendered pixels."""
        return self._kept("models", _SIMULATOR + _MODELS, dive, lambda: _segment(dive, threads))

    def _kept(
        self,
        what: str,
        sources: tuple[str, ...],
        dive: Dive,
        produce: Callable[[], list[TimedInput]],
    ) -> list[TimedInput]:
        settings = dive.settings
        variant = hashlib.sha256(settings.model_dump_json().encode()).hexdigest()[:8]
        folder = self.folder / f"{what}-{_digest(sources)}"
        bag = folder / f"{settings.world}-{settings.seed}-{variant}"
        if not bag.exists():
            with staged(bag) as draft, BagWriter(draft, compress=False) as writer:
                for arrival_ns, name, content in produce():
                    if isinstance(content, Segmentation):
                        content = write_segmentation(make_message, content)
                    writer.write(f"/{name}", content, arrival_ns)
        return list(_read(bag))


def render(dive: Dive) -> list[TimedInput]:
    kinds = {kind: kind for kind in KINDS}
    return _inputs(
        dive,
        {
            CAMERA: lambda time_s: camera_masks(dive, time_s, kinds),
            SONAR: lambda time_s: sonar_masks(dive, time_s, kinds),
        },
    )


def _segment(dive: Dive, threads: int) -> list[TimedInput]:
    camera, sonar = _models(threads)
    video = VideoSegmenter(camera, background=False)

    def segment_frame(time_s: float) -> Segmentation:
        frame = read_frame(message(dive, Event(time_s, "/camera/image_raw/compressed")))
        return video.push(frame)[0][1]

    def segment_ping(time_s: float) -> Segmentation:
        return sonar(read_ping(message(dive, Event(time_s, "/sonar/image")), sonar.profile))

    return _inputs(dive, {CAMERA: segment_frame, SONAR: segment_ping})


def _inputs(dive: Dive, segmenters: dict[str, Segmenter]) -> list[TimedInput]:
    inputs = []
    for event in schedule(dive):
        name = INPUT_NAMES[event.topic]
        content = segmenters[name](event.time_s) if name in segmenters else message(dive, event)
        inputs.append(TimedInput(dive.stamp_ns(event.time_s), name, content))
    return inputs


@cache
def _models(threads: int) -> tuple[CameraSegmenter, SonarSegmenter]:
    return (
        CameraSegmenter(CameraSettings(max_keyframe_hz=KEYFRAME_HZ, threads=threads), prepare=True),
        SonarSegmenter(SonarSettings(threads=threads), prepare=True),
    )


def _read(bag: Path) -> Iterator[TimedInput]:
    with BagReader(bag) as reader:
        for record in reader.records():
            name, content = record.topic[1:], record.read()
            is_masks = name in (CAMERA, SONAR)
            yield TimedInput(
                record.log_ns, name, read_segmentation(content) if is_masks else content
            )


@cache
def _digest(sources: tuple[str, ...]) -> str:
    digest = hashlib.sha256()
    for source in sources:
        package, _, part = source.partition("/")
        root = Path(str(files(package) / part))
        for path in sorted([root, *root.rglob("*")]):
            if path.is_file() and path.suffix != ".pyc":
                digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
