"""Publishes a segmenter's results, with the targets' ids in the pictures that people watch."""

import time

from rclpy.serialization import serialize_message

from litter_perception import wiring
from litter_perception.arrays import Pixels
from litter_perception.fusion.target import TargetList
from litter_perception.messages.factory import Message
from litter_perception.messages.outputs import (
    Sensor,
    picture_topics,
    segmenter_messages,
    segmenter_topics,
)
from litter_perception.messages.previews import PREVIEW_TYPE, pause_after_s, write_preview
from litter_perception.messages.targets import read_targets
from litter_perception.segmentation import Segmentation
from litter_perception.shown_targets import shown_targets
from litter_ros.factory import make
from litter_ros.outputs import PICTURES
from litter_ros.stage_node import StageNode

TARGETS_TYPE, _ = wiring.TARGET_OUTPUTS["targets"]
TARGETS_LIFE_S = 2.0
"""After this long without a list, a picture no longer says that anything may be collected."""


class SegmenterOutputs:
    """Make it in the node's `load`, and call `start` in the node's."""

    def __init__(self, node: StageNode, sensor: Sensor) -> None:
        self._node, self._sensor = node, sensor
        self._overlay_topics = picture_topics(f"{sensor}/overlay")
        self._preview_topic = f"{sensor}/preview"
        self._preview_due_s = 0.0
        self._carried_ns = -1
        self._heard: tuple[Message, float] | None = None
        node.outputs.advertise(segmenter_topics(sensor))
        node.outputs.advertise({self._preview_topic: PREVIEW_TYPE}, PICTURES)

    def start(self) -> None:
        self._node.listen(
            "targets", [TARGETS_TYPE], self._hear, optional=True, wanted=self._watched
        )

    def publish(self, segmentation: Segmentation, image: Pixels) -> None:
        outputs = self._node.outputs
        targets = self._targets() if any(map(outputs.wanted, self._overlay_topics)) else None
        outputs.publish_all(
            segmenter_messages(make, self._sensor, segmentation, image, outputs.wanted, targets)
        )
        # A keyframe that was done in the background would make the video jump back.
        late = not segmentation.carried and segmentation.stamp_ns <= self._carried_ns
        self._carried_ns = segmentation.stamp_ns if segmentation.carried else -1
        if not late and outputs.wanted(self._preview_topic):
            self._offer_preview(segmentation, image)

    def _offer_preview(self, segmentation: Segmentation, image: Pixels) -> None:
        if (now_s := time.monotonic()) < self._preview_due_s:
            return
        targets = self._targets()
        shown = shown_targets(segmentation, targets, self._sensor) if targets else []
        message = write_preview(make, self._sensor, segmentation, image, shown)
        self._preview_due_s = now_s + pause_after_s(self._sensor, len(serialize_message(message)))
        self._node.outputs.publish(self._preview_topic, message)

    def _watched(self) -> bool:
        return any(map(self._node.outputs.wanted, [*self._overlay_topics, self._preview_topic]))

    def _hear(self, message: Message) -> None:
        self._heard = message, time.monotonic()

    def _targets(self) -> TargetList | None:
        if (heard := self._heard) and time.monotonic() - heard[1] < TARGETS_LIFE_S:
            return read_targets(heard[0])
        return None
