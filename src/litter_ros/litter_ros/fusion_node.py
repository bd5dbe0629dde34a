"""Turns both segmenters' results into tracked targets, and takes the planner's marks."""

from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from litter_perception import wiring
from litter_perception.errors import InputError
from litter_perception.fusion.stage import Fusion
from litter_perception.fusion.target import TargetList
from litter_perception.geometry.transforms import TIME_JUMP_NS
from litter_perception.inputs import INPUT_TYPES
from litter_perception.messages.factory import Message, write_header
from litter_perception.messages.outputs import picture_messages, picture_topics
from litter_perception.messages.segmentation import LABELS_TYPE, read_segmentation, write_labels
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
MARKERS_PERIOD_S = 0.5
DEFAULTS = FusionNodeSettings.parse({})


class FusionNode(StageNode[FusionNodeSettings]):
    default_name = "fusion"

    def load(self) -> None:
        self._fusion = Fusion(self.settings, self._state_path())
        self._feeder = wiring.FusionInputs(self._fusion, self.settings)
        self._fused_classes: tuple[str, ...] = ()
        self._clock_offset_ns = 0
        self._published = self._fusion.targets(0)
        self.outputs.advertise({topic: kind for topic, (kind, _) in wiring.TARGET_OUTPUTS.items()})
        self.outputs.advertise(picture_topics("fused/mask"))
        self.outputs.advertise({"fused/labels": LABELS_TYPE}, LATCHED)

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
        self.serve("reset_targets", "std_srvs/srv/Trigger", self._reset)
        self.every(1 / settings.publish_hz, self._publish_targets)
        self.every(MARKERS_PERIOD_S, lambda: self._publish("markers", self._published))

    def problems(self) -> list[str]:
        sensors = {"camera": self._published.camera, "sonar": self._published.sonar}
        problems = [
            f"the {name} is blind: {status.reason}"
            for name, status in sensors.items()
            if status.state == "blind"
        ]
        # One sensor alone is a working system, and its segmenter reports a missing input.
        if all(status.state == "silent" for status in sensors.values()):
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

    def _feed(self, name: str, message: Message) -> None:
        before_ns = self._fusion.now_ns
        self._feeder.feed(name, message)
        self._follow_clock(before_ns)

    def _take_frame(self, message: Message) -> None:
        segmentation, before_ns = read_segmentation(message), self._fusion.now_ns
        self._fusion.add_camera(segmentation)
        self._follow_clock(before_ns)
        if not any(map(self.outputs.wanted, [*picture_topics("fused/mask"), "fused/labels"])):
            return
        fused = self._fusion.relabel(segmentation)
        header = write_header(make, fused.stamp_ns, fused.frame_id)
        if fused.classes != self._fused_classes:
            self._fused_classes = fused.classes
            self.outputs.publish("fused/labels", write_labels(make, fused.classes, header))
        self.outputs.publish_all(
            picture_messages(
                make, "fused/mask", fused.class_mask, "mono8", header, self.outputs.wanted
            )
        )

    def _follow_clock(self, before_ns: int) -> None:
        """Targets go by the messages' clock, also when a bag plays without simulated time."""
        offset_ns = self._fusion.now_ns - self.get_clock().now().nanoseconds
        # The delay of messages wavers, which must not make the list's stamps run backwards.
        wavers = 0 < self._clock_offset_ns - offset_ns < TIME_JUMP_NS
        if self._fusion.now_ns != before_ns and not wavers:
            self._clock_offset_ns = offset_ns

    def _publish_targets(self) -> None:
        stamp_ns = self.get_clock().now().nanoseconds + self._clock_offset_ns
        self._published = self._fusion.targets(max(stamp_ns, self._fusion.now_ns))
        for topic in ("targets", "detections_3d"):
            self._publish(topic, self._published)

    def _publish(self, topic: str, targets: TargetList) -> None:
        if self.outputs.wanted(topic):
            self.outputs.publish(topic, wiring.TARGET_OUTPUTS[topic][1](make, targets))

    def _mark(self, request: Any, response: Any) -> Any:
        try:
            self._fusion.mark(request.id, request.mark)
        except InputError as error:
            response.message = str(error)
        else:
            response.success, response.message = True, "; ".join(self._fusion.problems())
        return response

    def _reset(self, request: Any, response: Any) -> Any:
        self._fusion.reset()
        response.success = True
        return response


def main(stop: Event) -> None:
    run_node(FusionNode, stop)
