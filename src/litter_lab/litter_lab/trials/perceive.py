"""Fusion's inputs for one dive. They are made once and kept, since that is the slow part."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from litter_lab.evaluation.targets import TruthObject, read_truth
from litter_lab.recordings.bags import BAG_FOLDER, TRUTH_FILE, BagReader, BagWriter
from litter_lab.recordings.message_types import make_message
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.messages import message, schedule
from litter_lab.simulator.recording import record_dive
from litter_lab.simulator.settings import DiveSettings
from litter_lab.simulator.truth import litter_in_view, write_truth
from litter_lab.trials.flaws import flawed_keyframe, flawed_ping
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.video import VideoSegmenter
from litter_perception.files import staged
from litter_perception.messages.factory import Message
from litter_perception.messages.images import read_frame
from litter_perception.messages.pings import read_ping
from litter_perception.messages.segmentation import read_segmentation, write_segmentation
from litter_perception.segmentation import Segmentation
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.sonar.settings import SonarSettings

KEYFRAME_HZ = 1.0
CAMERA, SONAR = "camera/segmentation", "sonar/segmentation"
INPUT_NAMES = {
    "/tf": "tf",
    "/tf_static": "tf_static",
    "/altitude": "altitude",
    "/camera/camera_info": "camera_info",
    "/camera/image_raw/compressed": CAMERA,
    "/sonar/image": SONAR,
}


class Input(NamedTuple):
    arrival_ns: int
    name: str
    """One of `wiring.INPUTS`."""
    content: Message | Segmentation


class Perceived(NamedTuple):
    inputs: list[Input]
    truth: list[TruthObject]


def by_true_masks(settings: DiveSettings, folder: Path) -> Perceived:
    dive = Dive(settings.model_copy(update={"camera_hz": KEYFRAME_HZ}))
    if not folder.exists():
        with staged(folder) as draft:
            draft.mkdir()
            write_truth(draft / TRUTH_FILE, litter_in_view(dive))
    inputs = _kept(folder / "masks", lambda: flawed_inputs(dive))
    return Perceived(inputs, read_truth(folder / TRUTH_FILE))


def by_models(settings: DiveSettings, folder: Path, threads: int) -> Perceived:
    """The folder is that of `litter simulate`, and is rendered if it is missing."""
    if not folder.exists():
        with staged(folder) as draft:
            record_dive(settings, draft)
    bag = folder / BAG_FOLDER
    camera = _kept(folder / "camera", lambda: _segment_frames(bag, threads))
    sonar = _kept(folder / "sonar", lambda: _segment_pings(bag, threads))
    others = [topic for topic, name in INPUT_NAMES.items() if name not in (CAMERA, SONAR)]
    return Perceived([*_read(bag, others), *camera, *sonar], read_truth(folder / TRUTH_FILE))


def flawed_inputs(dive: Dive) -> Iterator[Input]:
    rng = np.random.default_rng(dive.settings.seed)
    flawed = {CAMERA: flawed_keyframe, SONAR: flawed_ping}
    for event in schedule(dive):
        name = INPUT_NAMES[event.topic]
        content = flawed[name](dive, event.time_s, rng) if name in flawed else message(dive, event)
        yield Input(dive.stamp_ns(event.time_s), name, content)


def _segment_frames(bag: Path, threads: int) -> Iterator[Input]:
    video = VideoSegmenter(_camera_segmenter(threads), background=False)
    for frame in _read(bag, ["/camera/image_raw/compressed"]):
        ((_, segmentation),) = video.push(read_frame(frame.content))
        yield frame._replace(content=segmentation)


def _segment_pings(bag: Path, threads: int) -> Iterator[Input]:
    segmenter = SonarSegmenter(SonarSettings(threads=threads), prepare=True)
    for ping in _read(bag, ["/sonar/image"]):
        yield ping._replace(content=segmenter(read_ping(ping.content, segmenter.profile)))


@cache
def _camera_segmenter(threads: int) -> CameraSegmenter:
    settings = CameraSettings(max_keyframe_hz=KEYFRAME_HZ, threads=threads)
    return CameraSegmenter(settings, prepare=True)


def _read(bag: Path, topics: list[str] | None = None) -> Iterator[Input]:
    with BagReader(bag) as reader:
        for record in reader.records(topics):
            yield Input(
                record.log_ns, INPUT_NAMES.get(record.topic, record.topic[1:]), record.read()
            )


def _kept(bag: Path, produce: Callable[[], Iterator[Input]]) -> list[Input]:
    if not bag.exists():
        with staged(bag) as draft, BagWriter(draft) as writer:
            for arrival_ns, name, content in produce():
                if isinstance(content, Segmentation):
                    content = write_segmentation(make_message, content)
                writer.write(f"/{name}", content, arrival_ns)
    return [
        one._replace(content=read_segmentation(one.content)) if one.name in (CAMERA, SONAR) else one
        for one in _read(bag)
    ]
