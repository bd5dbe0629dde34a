"""Segments the camera's keyframes, and carries their masks to every frame in between."""

from collections import deque
from threading import Event

from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.stage import CameraStage
from litter_perception.camera.video import Results
from litter_perception.errors import LitterError
from litter_perception.frame import Frame
from litter_perception.messages.detections import read_detections
from litter_perception.messages.factory import Message, read_time, write_header
from litter_perception.messages.images import read_frame
from litter_perception.messages.outputs import picture_messages, picture_topics
from litter_perception.messages.segmentation import (
    DETECTIONS_TYPE,
    LABELS_TYPE,
    write_labels,
    write_segmentation,
)
from litter_perception.messages.targets import read_decision
from litter_perception.node_settings import CameraNodeSettings
from litter_ros.factory import make
from litter_ros.inputs import CAMERA_TYPES
from litter_ros.outputs import LATCHED
from litter_ros.process import run_node
from litter_ros.segmenter_outputs import SegmenterOutputs
from litter_ros.sensor_node import SensorNode

ATTENTION_TOPIC = "camera/attention"
MAX_WAITING_DETECTIONS = 5


class CameraSegmenterNode(SensorNode[CameraNodeSettings]):
    default_name = "camera_segmenter"
    input_types = CAMERA_TYPES
    # The segmenter itself refuses those of its settings that would need another model.
    live_settings = SensorNode.live_settings | frozenset(CameraSettings.model_fields)

    def load(self) -> None:
        self._stage = CameraStage(
            _stage_settings(self.settings),
            live=True,
            guard=lambda: self.watchdog.watching("a keyframe"),
        )
        self.while_configured.callback(delattr, self, "_stage")
        self._keyframes = 0
        self._results = SegmenterOutputs(self, "camera")
        self.outputs.advertise(picture_topics(ATTENTION_TOPIC))
        self.outputs.advertise({"camera/labels": LABELS_TYPE}, LATCHED)
        self._labels: tuple[tuple[str, ...], float] | None = None
        self._publish_labels(self._stage.classes)

    def start(self) -> None:
        self.while_active.callback(self._stage.pause)
        self._detections: deque[Message] = deque(maxlen=MAX_WAITING_DETECTIONS)
        self.listen(self.settings.detections_topic, [DETECTIONS_TYPE], self._detections.append)
        self.subscribe("decisions", "litter_msgs/msg/Decision", self._learn)
        self.serve("add_target", "litter_msgs/srv/AddTarget", self._add_target, slow=True)
        self._results.start()
        super().start()

    def reconfigure(self, settings: CameraNodeSettings) -> None:
        self._stage.reconfigure(_stage_settings(settings))

    def process(self, message: Message) -> None:
        self._publish(self._stage.push(read_frame(message)))
        self._take_detections()

    def idle(self) -> None:
        self._take_detections()
        self._publish(self._stage.finished())

    def details(self) -> dict[str, object]:
        examples = len(self._stage.segmenter.setup.examples)
        return {"device": self._stage.device, "keyframes": self._keyframes, "remembered": examples}

    def _take_detections(self) -> None:
        """On the thread that takes the frames, since the stage wants both from one."""
        while self._detections:
            with self.rejecting():
                detections = read_detections(self._detections.popleft())
                self._publish(self._stage.push_detections(detections))

    def _learn(self, message: Message) -> None:
        self._stage.learn(read_decision(message))

    def _add_target(self, request: Message, response: Message) -> Message:
        response.message = "it failed; see the camera node's diagnostics"
        with self.rejecting():
            try:
                added = self._stage.point_out(
                    read_time(request.stamp), request.x, request.y, request.label
                )
            except LitterError as error:
                response.message = str(error)
                return response
            self.outputs.publish("camera/segmentation", write_segmentation(make, added))
            response.success, response.message = True, f"added as {added.label(added.instances[0])}"
            self._stage.learn_pointed_out(added)
        return response

    def _publish(self, results: Results) -> None:
        for frame, segmentation in results:
            self._publish_labels(segmentation.classes)
            self._results.publish(segmentation, frame.image_bgr)
            if not segmentation.carried:
                self._keyframes += 1
                self._publish_attention(frame)

    def _publish_attention(self, frame: Frame) -> None:
        wanted = self.outputs.wanted
        if not any(map(wanted, picture_topics(ATTENTION_TOPIC))):
            return
        if (picture := self._stage.segmenter.attention()) is not None:
            header = write_header(make, frame.stamp_ns, frame.frame_id)
            self.outputs.publish_all(
                picture_messages(make, ATTENTION_TOPIC, lambda: picture, "bgr8", header, wanted)
            )

    def _publish_labels(self, classes: tuple[str, ...]) -> None:
        """They change with the masks, which keep the old classes until the next keyframe."""
        threshold = self._stage.threshold
        if self._labels != (classes, threshold):
            self._labels = classes, threshold
            header = write_header(make, self.get_clock().now().nanoseconds, "")
            self.outputs.publish("camera/labels", write_labels(make, classes, header, threshold))


def _stage_settings(settings: CameraNodeSettings) -> CameraSettings:
    return CameraSettings(**settings.model_dump(include=set(CameraSettings.model_fields)))


def main(stop: Event) -> None:
    run_node(CameraSegmenterNode, stop)
