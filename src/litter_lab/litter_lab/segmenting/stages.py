"""Either sensor's stage behind one face, so that commands need not tell them apart."""

from pathlib import Path
from typing import Any, Literal, Protocol

from litter_lab.recordings.sources import Source, open_frames, open_pings
from litter_lab.research.paper.loading import load_camera
from litter_perception.arrays import Pixels
from litter_perception.configuration import Configuration
from litter_perception.frame import Frame
from litter_perception.node_settings import SensorSettings
from litter_perception.segmentation import Segmentation
from litter_perception.sonar.ping import Ping
from litter_perception.sonar.profile import load_profile
from litter_perception.sonar.segmenter import SonarSegmenter

Sensor = Literal["camera", "sonar"]


class Stage(Protocol):
    def __call__(self, item: Any, /) -> Segmentation: ...


def open_source(
    path: Path, sensor: Sensor, configuration: Configuration, *, sequence: bool = False
) -> Source[Frame] | Source[Ping]:
    """In a bag, the topic is the one that the user named, or else the only one that fits."""
    if sensor == "camera":
        topic = chosen_topic(configuration.camera_segmenter)
        return open_frames(path, topic=topic, sequence=sequence, subfolders=True)
    sonar = configuration.sonar_segmenter
    profile = load_profile(sonar.profile)
    return open_pings(path, profile, topic=chosen_topic(sonar), sequence=sequence, subfolders=True)


def load_stage(sensor: Sensor, configuration: Configuration, *, sequence: bool = False) -> Stage:
    """In a sequence the camera works on keyframes, as its node does."""
    if sensor == "sonar":
        return SonarSegmenter(configuration.sonar_segmenter, prepare=True)
    segmenter = load_camera(configuration.camera_segmenter)
    if not sequence:
        return segmenter
    from litter_perception.camera.video import VideoSegmenter  # Slow to import.

    video = VideoSegmenter(segmenter, background=False)
    return lambda frame: video.push(frame)[-1][1]


def picture_of(item: Frame | Ping) -> Pixels:
    return item.image_bgr if isinstance(item, Frame) else item.echoes


def chosen_topic(settings: SensorSettings) -> str | None:
    """None if the user named none."""
    return settings.topic if "topic" in settings.model_fields_set else None
