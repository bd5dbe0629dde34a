"""What a segmenter publishes on which topic. Live nodes and replay both write through here."""

from collections.abc import Callable, Iterator
from typing import Literal

from litter_perception.arrays import Array, Pixels
from litter_perception.drawing import as_fan_with, draw_overlay, shrink
from litter_perception.fusion.target import TargetList
from litter_perception.messages.factory import Message, MessageFactory, write_header
from litter_perception.messages.images import (
    COMPRESSED_TYPE,
    IMAGE_TYPE,
    write_compressed,
    write_image,
)
from litter_perception.messages.segmentation import (
    DETECTIONS_TYPE,
    SEGMENTATION_TYPE,
    write_detections,
    write_segmentation,
)
from litter_perception.segmentation import Segmentation
from litter_perception.shown_targets import shown_targets

Sensor = Literal["camera", "sonar"]
Wanted = Callable[[str], bool]
"""Whether anybody reads a topic. What nobody reads is never made."""
Messages = Iterator[tuple[str, Message]]
"""Messages with their topics, which are relative to the graph's namespace."""

TETHER_SIDE_PX = 1280


def picture_topics(topic: str) -> dict[str, str]:
    """The message type of a picture's two topics."""
    return {topic: IMAGE_TYPE, f"{topic}/compressed": COMPRESSED_TYPE}


def picture_messages(
    make: MessageFactory,
    topic: str,
    draw: Callable[[], Array],
    encoding: str,
    header: Message,
    wanted: Wanted,
) -> Messages:
    """Compressed, a mask stays exact, and a colour picture becomes small enough for a tether."""
    compressed_topic = f"{topic}/compressed"
    raw, compressed = wanted(topic), wanted(compressed_topic)
    if not (raw or compressed):
        return
    picture = draw()
    if raw:
        yield topic, write_image(make, picture, encoding, header)
    if compressed and encoding == "bgr8":
        small = shrink(picture, TETHER_SIDE_PX)
        yield compressed_topic, write_compressed(make, small, encoding, header)
    elif compressed:
        yield compressed_topic, write_compressed(make, picture, encoding, header, jpeg_quality=None)


def segmenter_topics(sensor: Sensor) -> dict[str, str]:
    """The message type of each topic of `segmenter_messages`."""
    return {
        f"{sensor}/segmentation": SEGMENTATION_TYPE,
        f"{sensor}/detections": DETECTIONS_TYPE,
        **picture_topics(f"{sensor}/mask"),
        **picture_topics(f"{sensor}/instances"),
        **picture_topics(f"{sensor}/overlay"),
    }


def segmenter_messages(
    make: MessageFactory,
    sensor: Sensor,
    segmentation: Segmentation,
    image: Pixels,
    wanted: Wanted,
    targets: TargetList | None = None,
) -> Messages:
    """The outputs for one frame or ping, the one that fusion waits for first.

    `targets` are named in the overlay.
    """
    for name, write in (("segmentation", write_segmentation), ("detections", write_detections)):
        if wanted(topic := f"{sensor}/{name}"):
            yield topic, write(make, segmentation)
    header = write_header(make, segmentation.stamp_ns, segmentation.frame_id)
    pictures: tuple[tuple[str, Callable[[], Array], str], ...] = (
        ("mask", segmentation.class_mask, "mono8"),
        ("instances", segmentation.instance_mask, "mono16"),
        ("overlay", lambda: _overlay(sensor, segmentation, image, targets), "bgr8"),
    )
    for name, draw, encoding in pictures:
        yield from picture_messages(make, f"{sensor}/{name}", draw, encoding, header, wanted)


def _overlay(
    sensor: Sensor, segmentation: Segmentation, image: Pixels, targets: TargetList | None
) -> Pixels:
    shown = shown_targets(segmentation, targets, sensor) if targets else []
    if sensor == "sonar":
        image, segmentation, shown = as_fan_with(image, segmentation, shown)
    return draw_overlay(image, segmentation, shown)
