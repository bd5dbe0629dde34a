"""Turns a pilot's decisions into the examples of the site memory."""

from collections import defaultdict

import cv2

from litter_perception.arrays import Pixels
from litter_perception.camera.class_names import UNNAMED, names_no_litter
from litter_perception.camera.describer import Describer
from litter_perception.camera.memory.sightings import Sightings
from litter_perception.camera.recent import SmallFrame, rescaled, size_of
from litter_perception.camera.regions import grown_box
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.site_examples import MAX_EXAMPLES, Example
from litter_perception.fusion.target import Decision
from litter_perception.image_codec import decode_image, encode_image
from litter_perception.segmentation import BACKGROUND, Box, Region, Segmentation

PICTURE_PX = 96


class Teacher:
    """Call it from one thread at a time."""

    def __init__(self, segmenter: CameraSegmenter, sightings: Sightings) -> None:
        self._segmenter, self._sightings = segmenter, sightings
        self._taught: dict[int, list[Example | None]] = defaultdict(lambda: [None])
        """For each target, its example after each of its decisions."""

    def learn(self, decision: Decision) -> None:
        """A target has one example at most: that of its last decision."""
        history = self._taught[decision.target.id]
        before = history[-1]
        if decision.action == "undo":
            del history[max(1, len(history) - 1) :]
        elif decision.action in ("confirm", "reject", "relabel"):
            history.append(self._example_of(decision))
        else:
            history.append(before)
        self._swap(before, history[-1])

    def learn_pointed_out(self, frame: SmallFrame, segmentation: Segmentation) -> None:
        for one in segmentation.instances:
            if region := rescaled(one.region, frame.size, size_of(frame.image_bgr)):
                label = segmentation.label(one)
                example = make_example(
                    self._segmenter.describer, frame.image_bgr, region, True, label, frame.stamp_ns
                )
                self._swap(None, example)

    def _example_of(self, decision: Decision) -> Example | None:
        """None if the camera has not seen the target, or not lately enough."""
        seen = decision.target.camera_sighting
        sighting = seen and self._sightings.find(seen.stamp_ns, seen.box)
        if not sighting:
            return None
        image_bgr = decode_image(sighting.frame_jpeg)
        region = rescaled(sighting.instance.region, sighting.size, size_of(image_bgr))
        if not region:
            return None
        label = decision.label if decision.action == "relabel" else decision.target.label
        label = UNNAMED if label.strip() in ("", BACKGROUND) else label
        is_litter = not (
            decision.action == "reject"
            or label in self._segmenter.not_litter
            or (label not in self._segmenter.classes and names_no_litter(label))
        )
        describer = self._segmenter.describer
        return make_example(describer, image_bgr, region, is_litter, label, sighting.stamp_ns)

    def _swap(self, old: Example | None, new: Example | None) -> None:
        if old is not new:
            examples = [one for one in self._segmenter.setup.examples if one is not old]
            self._segmenter.remember(tuple(filter(None, (*examples, new)))[-MAX_EXAMPLES:])


def make_example(
    describer: Describer,
    image_bgr: Pixels,
    region: Region,
    is_litter: bool,
    label: str,
    stamp_ns: int = 0,
) -> Example:
    around = grown_box(region.box, max(region.box[2:]) // 4)
    crop = image_bgr[(around.intersection(Box(0, 0, *size_of(image_bgr))) or region.box).slices]
    size = [max(1, side * PICTURE_PX // max(size_of(crop))) for side in size_of(crop)]
    picture = encode_image(cv2.resize(crop, size, interpolation=cv2.INTER_AREA), ".jpg")
    return Example(is_litter, label, stamp_ns, describer(image_bgr, [region])[0], picture)
