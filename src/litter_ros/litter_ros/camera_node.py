"""Segments the camera's keyframes, and carries their masks to every frame in between."""

from collections.abc import Iterable
from threading import Event

from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.video import VideoSegmenter
from litter_perception.frame import Frame
from litter_perception.messages.factory import Message, write_header
from litter_perception.messages.images import read_frame
from litter_perception.messages.outputs import (
    picture_messages,
    picture_topics,
    segmenter_messages,
    segmenter_topics,
)
from litter_perception.messages.segmentation import LABELS_TYPE, write_labels
from litter_perception.node_settings import CameraNodeSettings
from litter_perception.segmentation import Segmentation
from litter_ros.factory import make
from litter_ros.inputs import CAMERA_TYPES
from litter_ros.outputs import LATCHED
from litter_ros.process import run_node
from litter_ros.sensor_node import SensorNode

ATTENTION_TOPIC = "camera/attention"


class CameraSegmenterNode(SensorNode[CameraNodeSettings]):
    default_name = "camera_segmenter"
    input_types = CAMERA_TYPES
    # The segmenter itself refuses those of its settings that would need another model.
    live_settings = SensorNode.live_settings | frozenset(CameraSettings.model_fields)

    def load(self) -> None:
        self._segmenter = CameraSegmenter(_stage_settings(self.settings))
        self.while_configured.callback(delattr, self, "_segmenter")
        self._keyframes = 0
        self.outputs.advertise(segmenter_topics("camera") | picture_topics(ATTENTION_TOPIC))
        self.outputs.advertise({"camera/labels": LABELS_TYPE}, LATCHED)
        self._labels: tuple[tuple[str, ...], float] | None = None
        self._publish_labels(self._segmenter.classes)

    def start(self) -> None:
        self._video = VideoSegmenter(self._segmenter, background=True)
        self.while_active.callback(delattr, self, "_video")
        self.while_active.callback(self._video.close)
        super().start()

    def reconfigure(self, settings: CameraNodeSettings) -> None:
        self._segmenter.reconfigure(_stage_settings(settings))

    def process(self, message: Message) -> None:
        self._publish(self._video.push(read_frame(message)))

    def idle(self) -> None:
        self._publish(self._video.finished())

    def details(self) -> dict[str, object]:
        return {"device": self._segmenter.device, "keyframes": self._keyframes}

    def _publish(self, results: Iterable[tuple[Frame, Segmentation]]) -> None:
        wanted = self.outputs.wanted
        for frame, segmentation in results:
            self._publish_labels(segmentation.classes)
            self.outputs.publish_all(
                segmenter_messages(make, "camera", segmentation, frame.image_bgr, wanted)
            )
            if not segmentation.carried:
                self._keyframes += 1
                self._publish_attention(frame)

    def _publish_attention(self, frame: Frame) -> None:
        wanted = self.outputs.wanted
        if not any(map(wanted, picture_topics(ATTENTION_TOPIC))):
            return
        if (picture := self._segmenter.attention()) is not None:
            header = write_header(make, frame.stamp_ns, frame.frame_id)
            self.outputs.publish_all(
                picture_messages(make, ATTENTION_TOPIC, lambda: picture, "bgr8", header, wanted)
            )

    def _publish_labels(self, classes: tuple[str, ...]) -> None:
        """They change with the masks, which keep the old classes until the next keyframe."""
        threshold = self._segmenter.threshold
        if self._labels != (classes, threshold):
            self._labels = classes, threshold
            header = write_header(make, self.get_clock().now().nanoseconds, "")
            self.outputs.publish("camera/labels", write_labels(make, classes, header, threshold))


def _stage_settings(settings: CameraNodeSettings) -> CameraSettings:
    return CameraSettings(**settings.model_dump(include=set(CameraSettings.model_fields)))


def main(stop: Event) -> None:
    run_node(CameraSegmenterNode, stop)
