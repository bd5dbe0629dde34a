"""Turns both segmenters' results into tracked targets, and takes decisions on them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Event

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from litter_perception import wiring
from litter_perception.errors import InputError
from litter_perception.fusion.stage import Fusion
from litter_perception.fusion.target import Decision
from litter_perception.inputs import INPUT_TYPES
from litter_perception.messages.factory import Message
from litter_perception.messages.fused import FUSED_LABELS_TOPIC, FUSED_MASK_TOPIC, FusedMasks
from litter_perception.messages.outputs import picture_topics
from litter_perception.messages.segmentation import LABELS_TYPE, read_segmentation
from litter_perception.messages.targets import (
    DECISION_TYPE,
    EVENT_TYPE,
    write_decision,
    write_event,
    write_targets,
)
from litter_perception.node_settings import FusionNodeSettings
from litter_perception.settings import OFF
from litter_ros.environment import ros_home
from litter_ros.factory import make
from litter_ros.inputs import published_topics
from litter_ros.outputs import LATCHED
from litter_ros.process import run_node
from litter_ros.stage_node import StageNode

TF_QOS = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
TF_STATIC_QOS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
SEGMENTATION_QOS = QoSProfile(depth=30)
EVENT_QOS = QoSProfile(depth=100)
PREVIEW_TOPIC = "targets/preview"
"""The list at a rate that fits a tether."""
DRAWINGS_PERIOD_S = 0.5
DEFAULTS = FusionNodeSettings.parse({})


class FusionNode(StageNode[FusionNodeSettings]):
    default_name = "fusion"

    def load(self) -> None:
        self._fusion = Fusion(self.settings, self._state_path(), self.settings.sensors_off)
        self._feeder = wiring.FusionInputs(self._fusion, self.settings)
        self._fused_masks = FusedMasks()
        self._published, self._published_revision = self._fusion.targets(0), self._fusion.revision
        self.outputs.advertise({topic: kind for topic, (kind, _) in wiring.TARGET_OUTPUTS.items()})
        self.outputs.advertise({PREVIEW_TOPIC: wiring.TARGET_OUTPUTS["targets"][0]})
        self.outputs.advertise({"target_events": EVENT_TYPE, "decisions": DECISION_TYPE}, EVENT_QOS)
        self.outputs.advertise(picture_topics(FUSED_MASK_TOPIC))
        self.outputs.advertise({FUSED_LABELS_TOPIC: LABELS_TYPE}, LATCHED)

    def start(self) -> None:
        settings, types = self.settings, wiring.INPUTS
        if (tf := settings.tf_topic) != OFF:
            self.subscribe(tf, types["tf"], partial(self._feed, "tf"), TF_QOS)
            static = partial(self._feed, "tf_static")
            self.subscribe(f"{tf}_static", types["tf"], static, TF_STATIC_QOS)
        for role, topic in settings.topics().items():
            # Many vehicles have no altimeter, so one is missed only if it was given a name.
            optional = role == "altitude" and topic == DEFAULTS.altitude_topic
            self.listen(topic, INPUT_TYPES[role], partial(self._feed, role), optional=optional)
        for topic, callback in (
            ("camera/segmentation", self._take_frame),
            ("sonar/segmentation", partial(self._feed, "sonar/segmentation")),
        ):
            self.subscribe(topic, types[topic], self.counted(callback), SEGMENTATION_QOS)
        self.serve("mark_target", "litter_msgs/srv/MarkTarget", self._mark)
        self.serve("decide_target", "litter_msgs/srv/DecideTarget", self._decide)
        self.serve("reset_targets", "std_srvs/srv/Trigger", self._reset)
        self._announce_change = self.on_demand("a changed list", self._publish_change)
        self.every(1 / settings.publish_hz, self._publish_steadily)
        self.every(DRAWINGS_PERIOD_S, self._publish_drawings)
        self.while_active.callback(self._fusion.save)

    def halt(self) -> None:
        self.while_active.close()

    def problems(self) -> list[str]:
        sensors = {"camera": self._published.camera, "sonar": self._published.sonar}
        problems = [
            f"the {name} is blind: {status.reason}"
            for name, status in sensors.items()
            if status.state == "blind"
        ]
        # One sensor alone is a working system, and its segmenter reports a missing input.
        if all(status.state in ("silent", "off") for status in sensors.values()):
            problems.append("nothing arrives on camera/segmentation or sonar/segmentation")
        return problems + self._missed_tf() + self._feeder.problems()

    def details(self) -> dict[str, object]:
        published = self._published
        return {
            "targets": len(published.targets),
            "camera": published.camera.state,
            "sonar": published.sonar.state,
        }

    def _missed_tf(self) -> list[str]:
        """A vehicle may have no TF at all, but one that has it under another name is told."""
        tf = self.settings.tf_topic
        if tf == OFF or self.count_publishers(tf) or self.count_publishers(f"{tf}_static"):
            return []
        others = ", ".join(published_topics(self, INPUT_TYPES["tf"]))
        return [f"nobody publishes {tf}, but TF is on {others}; pass tf:="] if others else []

    def _state_path(self) -> Path | None:
        if self.settings.state_file != "auto":
            state_file = self.settings.state_file
            return None if state_file == OFF else Path(state_file).expanduser()
        return ros_home() / "litter" / f"{self.get_fully_qualified_name().lstrip('/')}.json"

    def _feed(self, role: str, message: Message) -> None:
        self._feeder.feed(role, message)
        self._follow_message()

    def _take_frame(self, message: Message) -> None:
        segmentation, wanted = read_segmentation(message), self.outputs.wanted
        self._fusion.add_camera(segmentation)
        self._follow_message()
        # An object that a pilot has added is not a frame of the video.
        is_frame = not any(one.pointed_out for one in segmentation.instances)
        if is_frame and any(map(wanted, [*picture_topics(FUSED_MASK_TOPIC), FUSED_LABELS_TOPIC])):
            fused = self._fusion.relabel(segmentation)
            self.outputs.publish_all(self._fused_masks.messages(make, fused, wanted))

    def _follow_message(self) -> None:
        self._stamp_ns()
        if self._fusion.revision != self._published_revision:
            self._announce_change()

    def _stamp_ns(self) -> int:
        """Targets go by the messages' clock, also when a bag plays without simulated time."""
        return self._fusion.stamp_at(self.get_clock().now().nanoseconds)

    def _publish_change(self) -> None:
        if self._fusion.revision != self._published_revision:
            self._publish_targets()

    def _publish_steadily(self) -> None:
        self._publish_targets()
        self._publish("detections_3d")

    def _publish_targets(self) -> None:
        """Each event comes before the list that shows its outcome."""
        self._published = self._fusion.targets(self._stamp_ns())
        self._published_revision = self._fusion.revision
        for event in self._fusion.take_events():
            self.outputs.publish("target_events", write_event(make, event))
        self._publish("targets")

    def _publish_drawings(self) -> None:
        self._publish("markers")
        if self.outputs.wanted(PREVIEW_TOPIC):
            self.outputs.publish(PREVIEW_TOPIC, write_targets(make, self._published))

    def _publish(self, topic: str) -> None:
        if self.outputs.wanted(topic):
            self.outputs.publish(topic, wiring.TARGET_OUTPUTS[topic][1](make, self._published))

    def _mark(self, request: Message, response: Message) -> Message:
        return self._answer(response, partial(self._fusion.mark, request.id, request.mark))

    def _decide(self, request: Message, response: Message) -> Message:
        decide = partial(self._fusion.decide, request.id, request.action, request.label)
        return self._answer(response, decide)

    def _answer(self, response: Message, decide: Callable[[], Decision]) -> Message:
        try:
            decision = decide()
        except InputError as error:
            response.message = str(error)
            return response
        self.outputs.publish("decisions", write_decision(make, decision))
        self._publish_targets()
        self._publish_drawings()
        response.success, response.message = True, "; ".join(self._fusion.problems())
        return response

    def _reset(self, request: Message, response: Message) -> Message:
        self._fusion.reset()
        self._publish_targets()
        response.success = True
        return response


def main(stop: Event) -> None:
    run_node(FusionNode, stop)
