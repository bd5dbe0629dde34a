"""`litter_msgs/Preview`: a small picture with its instances, often enough for a pilot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from litter_perception.arrays import Pixels
from litter_perception.drawing import shrink
from litter_perception.errors import InputError
from litter_perception.fusion.target import Target
from litter_perception.image_codec import decode_image, encode_image
from litter_perception.messages.factory import Message, MessageFactory
from litter_perception.messages.segmentation import read_segmentation, write_segmentation
from litter_perception.segmentation import Segmentation

PREVIEW_TYPE = "litter_msgs/msg/Preview"
SIDE_PX = {"camera": 800, "sonar": 400}
JPEG_QUALITY = {"camera": 60, "sonar": 50}
BITS_PER_S = {"camera": 1.0e6, "sonar": 0.35e6}
MAX_HZ = {"camera": 10.0, "sonar": 4.0}


@dataclass(frozen=True, eq=False)
class Preview:
    segmentation: Segmentation
    jpeg: bytes
    target_ids: tuple[int, ...]
    """For each instance; 0 if it shows no target."""

    def image(self) -> Pixels:
        """At the input's size again, so that the masks fit it."""
        size = self.segmentation.width, self.segmentation.height
        return cv2.resize(decode_image(self.jpeg), size, interpolation=cv2.INTER_LINEAR)


def write_preview(
    make: MessageFactory,
    sensor: str,
    segmentation: Segmentation,
    image: Pixels,
    targets: Sequence[Target | None],
) -> Message:
    if view := segmentation.sonar:
        segmentation = replace(segmentation, sonar=replace(view, echoes=view.echoes[:1, :1]))
    ids = [target.id if target else 0 for target in targets] or [0] * len(segmentation.instances)
    return make(
        PREVIEW_TYPE,
        segmentation=write_segmentation(make, segmentation),
        jpeg=np.frombuffer(small_jpeg(sensor, image), np.uint8),
        target_ids=np.array(ids, np.uint32),
    )


def read_preview(message: Message) -> Preview:
    segmentation, ids = read_segmentation(message.segmentation), tuple(map(int, message.target_ids))
    if len(ids) != len(segmentation.instances):
        raise InputError(
            f"the preview has {len(ids)} ids for {len(segmentation.instances)} instances"
        )
    return Preview(segmentation, bytes(memoryview(message.jpeg)), ids)


def small_jpeg(sensor: str, image: Pixels) -> bytes:
    quality = cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY[sensor]
    return encode_image(shrink(image, SIDE_PX[sensor]), ".jpg", quality)


def pause_after_s(sensor: str, size_bytes: int) -> float:
    """How long a preview of this size uses up its sensor's share of the tether."""
    return max(1 / MAX_HZ[sensor], 8 * size_bytes / BITS_PER_S[sensor])
