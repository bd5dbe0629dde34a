"""Hands over the bytes of a graph's inputs and outputs as they arrive, for a bag."""

from collections.abc import Callable, Mapping, Sequence

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from litter_perception.configuration import Configuration
from litter_perception.messages.segmentation import DETECTIONS_TYPE, LABELS_TYPE, SEGMENTATION_TYPE
from litter_perception.node_settings import OFF
from litter_perception.wiring import TARGET_OUTPUTS
from litter_ros.inputs import CAMERA_TYPES, FOLLOW_PERIOD_S, SONAR_TYPES, Input

Topics = Mapping[str, Sequence[str]]
"""The types that each topic may have."""
Write = Callable[[str, str, bytes, int], None]
"""Takes a topic, its type, CDR bytes and the time of their arrival."""


def input_topics(configuration: Configuration) -> Topics:
    topics: Topics = {
        configuration.camera_segmenter.topic: CAMERA_TYPES,
        configuration.sonar_segmenter.topic: SONAR_TYPES,
        configuration.fusion.camera_info_topic: ("sensor_msgs/msg/CameraInfo",),
        configuration.fusion.altitude_topic: ("sensor_msgs/msg/Range",),
        "/tf": ("tf2_msgs/msg/TFMessage",),
        "/tf_static": ("tf2_msgs/msg/TFMessage",),
    }
    return _within(configuration, {name: topics[name] for name in topics if name != OFF})


def output_topics(configuration: Configuration) -> Topics:
    """All but the pictures, which can be drawn again from these."""
    typenames = {topic: typename for topic, (typename, _) in TARGET_OUTPUTS.items()}
    typenames["/diagnostics"] = "diagnostic_msgs/msg/DiagnosticArray"
    for sensor in ("camera", "sonar"):
        typenames[f"{sensor}/segmentation"] = SEGMENTATION_TYPE
        typenames[f"{sensor}/detections"] = DETECTIONS_TYPE
        typenames[f"{sensor}/labels"] = LABELS_TYPE
    return _within(configuration, {name: (typename,) for name, typename in typenames.items()})


class Recorder:
    def __init__(self, node: Node, topics: Topics, write: Write) -> None:
        self._node, self._write = node, write
        self._early: dict[tuple[str, bytes], str] = {}
        self.inputs = [self._tap(topic, typenames) for topic, typenames in topics.items()]
        node.create_timer(
            FOLLOW_PERIOD_S, self._follow, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )

    def _tap(self, topic: str, typenames: Sequence[str]) -> Input:
        def receive(data: bytes) -> None:
            assert source.connection
            self._receive(source.connection.topic, source.connection.typename, data)

        source = Input(self._node, topic, typenames, receive, depth=100, raw=True)
        return source

    def _receive(self, topic: str, typename: str, data: bytes) -> None:
        now_ns = self._node.get_clock().now().nanoseconds
        if now_ns == 0:
            # Simulated time has not begun. Only latched messages will not come again.
            if topic == "/tf_static" or typename == LABELS_TYPE:
                self._early[topic, data] = typename
            return
        for (early_topic, early_data), early_type in self._early.items():
            self._write(early_topic, early_type, early_data, now_ns)
        self._early.clear()
        self._write(topic, typename, data, now_ns)

    def _follow(self) -> None:
        for source in self.inputs:
            source.follow()


def _within(configuration: Configuration, topics: Topics) -> Topics:
    return {configuration.resolve(name): typenames for name, typenames in topics.items()}
