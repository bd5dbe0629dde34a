"""A reviewed result as labelled frames, in which only what somebody judged has a label."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from litter_lab.datasets.clean import spread
from litter_lab.datasets.dataset import Dataset, Sample
from litter_lab.datasets.litter_classes import classes_of
from litter_lab.progress import progress
from litter_lab.recordings.bags import BAG_FOLDER, BagReader
from litter_lab.replay.feed import Excerpt, Feed, Rejections
from litter_lab.replay.video_feed import VideoFeed
from litter_lab.survey.folder import SurveyFolder
from litter_lab.survey.model import Item
from litter_perception.arrays import Pixels
from litter_perception.camera.regions import grown_box
from litter_perception.configuration import load_configuration
from litter_perception.errors import InputError
from litter_perception.frame import Frame
from litter_perception.image_codec import decode_image, encode_image
from litter_perception.messages.images import read_frame
from litter_perception.messages.segmentation import read_segmentation
from litter_perception.node_settings import CameraNodeSettings
from litter_perception.segmentation import Box, Region, Segmentation

logger = logging.getLogger(__name__)

NO_LITTER = "judged to be no litter"
"""The class of a rejected object, and of the seabed that a reviewer saw around each object."""
VIEWS_OF_EACH = 4
SURROUNDINGS = 0.5
"""How far around an object the reviewer saw, in units of its size."""


@dataclass(frozen=True, eq=False)
class JudgedSample(Sample):
    jpeg: bytes
    regions: tuple[tuple[Region, str], ...]
    size: tuple[int, int]

    def image(self) -> Pixels:
        return decode_image(self.jpeg)

    def truth(self) -> Segmentation:
        instances = (self._instance(one, self.classes.index(name)) for one, name in self.regions)
        return Segmentation(*self.size, self.classes, tuple(instances), self.not_litter)


@dataclass(frozen=True)
class _View:
    item: Item
    region: Region
    keyframe: Segmentation


def load_reviewed(path: Path) -> Dataset:
    """The masks come from the result's bag, and the pictures from the recording that it names."""
    folder = SurveyFolder(path)
    judged = [
        item
        for item in folder.items()
        if (item.approved or item.status == "rejected") and "camera" in item.pictures
    ]
    views: dict[int, list[_View]] = defaultdict(list)
    for view in _views(path / BAG_FOLDER, judged):
        views[view.keyframe.stamp_ns].append(view)
    if not any(view.item.approved for seen in views.values() for view in seen):
        raise InputError(
            f"nobody has confirmed a target that the camera saw in {path}; run `litter review`"
        )
    labels = sorted({_label(view.item) for seen in views.values() for view in seen})
    classes, not_litter = classes_of([*labels, NO_LITTER], path)
    not_litter |= {NO_LITTER}
    samples = []
    for frame in progress(_frames(folder), "Reading", unit=" frames", leave=False):
        if seen := views.pop(frame.stamp_ns, None):
            # Views of one target are held back together.
            group = str(min(view.item.id for view in seen))
            size = seen[0].keyframe.width, seen[0].keyframe.height
            name, jpeg = f"{path.name}_{frame.stamp_ns}.jpg", encode_image(frame.image_bgr, ".jpg")
            samples.append(
                JudgedSample(name, path, group, classes, not_litter, jpeg, _regions(seen), size)
            )
        if not views:
            break
    if views:
        raise InputError(
            f"the recording that {path} was made from lacks {len(views)} of its frames"
        )
    logger.info("Took %d frames of %d judged targets.", len(samples), len(judged))
    return Dataset(classes, not_litter, tuple(samples))


def _label(item: Item) -> str:
    return item.label if item.approved else NO_LITTER


def _views(bag_path: Path, items: list[Item]) -> Iterator[_View]:
    """A few keyframes from all along the track that gave each item its picture."""
    by_instance = {item.pictures["camera"].instance_id: item for item in items}
    by_instance.pop(0, None)
    seen: dict[tuple[int, bool], list[_View]] = defaultdict(list)
    with BagReader(bag_path) as bag:
        topics = [one for one in bag.topics if one.endswith("/camera/segmentation")]
        for record in bag.records(topics):
            message = record.read()
            if any(one.id in by_instance and not one.carried for one in message.instances):
                keyframe = read_segmentation(message)
                for one in keyframe.instances:
                    if item := by_instance.get(one.id):
                        seen[item.id, one.pointed_out].append(_View(item, one.region, keyframe))
    for track in seen.values():
        # What a pilot pointed out keeps its id from the dive, which a replay may give to another.
        if any(view.keyframe.stamp_ns == view.item.pictures["camera"].stamp_ns for view in track):
            yield from spread(track, VIEWS_OF_EACH)


def _regions(seen: list[_View]) -> tuple[tuple[Region, str], ...]:
    """The judged objects, and their surroundings without any object that nobody judged."""
    keyframe = seen[0].keyframe
    frame = Box(0, 0, keyframe.width, keyframe.height)
    around = np.zeros((keyframe.height, keyframe.width), bool)
    for view in seen:
        box = view.region.box
        if grown := grown_box(box, round(SURROUNDINGS * max(box[2:]))).intersection(frame):
            around[grown.slices] = True
    regions = [(view.region, _label(view.item)) for view in seen]
    if seabed := Region.from_mask(around & (keyframe.instance_mask() == 0)):
        regions.append((seabed, NO_LITTER))
    return tuple(regions)


def _frames(folder: SurveyFolder) -> Iterator[Frame]:
    """With the stamps that the replay gave them."""
    source = folder.run.get("input", {})
    if "videos" in source:
        excerpt = Excerpt(source["start_s"], source["end_s"], source["stride"])
        yield from (one.message for one in VideoFeed(list(map(Path, source["videos"])), excerpt))
        return
    if "camera" not in source.get("topics", ()):
        raise InputError(f"{folder.path} names no camera recording; make it with `litter replay`")
    camera = CameraNodeSettings.parse(folder.run["settings"]["camera_segmenter"])
    configuration = replace(load_configuration(), camera_segmenter=camera)
    rejections = Rejections()
    with BagReader(Path(source["bag"])) as bag:
        for arrival in Feed(bag, {"camera": source["topics"]["camera"]}, configuration, rejections):
            with rejections.counting("camera"):
                yield read_frame(arrival.message)
