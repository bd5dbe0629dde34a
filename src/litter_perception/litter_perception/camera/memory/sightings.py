"""Keeps what the camera last saw of each object, since a decision may come minutes later."""

import threading
from collections import OrderedDict, deque
from dataclasses import dataclass

import cv2

from litter_perception.camera.detectors.boxes import box_iou
from litter_perception.camera.recent import SmallFrame
from litter_perception.image_codec import encode_image
from litter_perception.segmentation import Box, Instance, Segmentation
from litter_perception.stamps import NS_PER_S

MAX_OBJECTS = 300
MAX_RECENT = 300
# A replay has other keyframes and ids than the dive had, so sightings are found by time and place.
TOLERANCE_NS = NS_PER_S
MIN_BOX_IOU = 0.25


@dataclass(frozen=True, eq=False)
class Sighting:
    frame_jpeg: bytes
    size: tuple[int, int]
    stamp_ns: int
    instance: Instance


class Sightings:
    """Any thread may call it."""

    def __init__(self) -> None:
        self._last: OrderedDict[int, Sighting] = OrderedDict()
        self._recent: deque[Sighting] = deque(maxlen=MAX_RECENT)
        self._in_use = threading.Lock()

    def add(self, frame: SmallFrame, segmentation: Segmentation) -> None:
        if not segmentation.litter:
            return
        jpeg = encode_image(frame.image_bgr, ".jpg", (cv2.IMWRITE_JPEG_QUALITY, 95))
        with self._in_use:
            for instance in segmentation.litter:
                sighting = Sighting(jpeg, frame.size, frame.stamp_ns, instance)
                self._recent.append(sighting)
                self._last.pop(instance.id, None)
                self._last[instance.id] = sighting
            while len(self._last) > MAX_OBJECTS:
                self._last.popitem(last=False)

    def find(self, stamp_ns: int, box: Box) -> Sighting | None:
        with self._in_use:
            kept = [*self._last.values(), *self._recent]
        near = [
            one
            for one in kept
            if abs(one.stamp_ns - stamp_ns) <= TOLERANCE_NS
            if box_iou(one.instance.region.box, box) >= MIN_BOX_IOU
        ]
        return min(
            near,
            key=lambda one: (abs(one.stamp_ns - stamp_ns), -box_iou(one.instance.region.box, box)),
            default=None,
        )
