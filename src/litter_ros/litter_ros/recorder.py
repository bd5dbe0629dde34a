"""Hands over the bytes of a graph's inputs and outputs as they arrive, for a bag."""

from collections.abc import Callable, Mapping, Sequence

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from litter_perception.configuration import Configuration
from litter_perception.inputs import INPUT_TYPES
from litter_perception.messages.segmentation import DETECTIONS_TYPE, LABELS_TYPE, SEGMENTATION_TYPE
from litter_perception.messages.targets import DECISION_TYPE, EVENT_TYPE
from litter_perception.settings import OFF
from litter_perception.wiring import TARGET_OUTPUTS
from litter_ros.diagnostics import DIAGNOSTICS_PERIOD_S, Diagnostics
from litter_ros.inputs import FOLLOW_PERIOD_S, FollowedTopic, published_topics

Topics = Mapping[str, Sequence[str]]
"""The types that each topic may have."""
Write = Callable[[str, str, bytes, int], None]
"""Takes a topic, its type, CDR bytes and the time of their arrival."""


def input_topics(configuration: Configuration) -> Topics:
    return {topic: INPUT_TYPES[role] for role, topic in configuration.live_topics().items()}


def output_topics(configuration: Configuration) -> Topics:
    """All but the pictures, which can be drawn again from these."""
    typenames = {topic: typename for topic, (typename, _) in TARGET_OUTPUTS.items()}
    typenames |= {"target_events": EVENT_TYPE, "decisions": DECISION_TYPE}
    typenames["/diagnostics"] = "diagnostic_msgs/msg/DiagnosticArray"
    for sensor in ("camera", "sonar"):
        typenames[f"{sensor}/segmentation"] = SEGMENTATION_TYPE
        typenames[f"{sensor}/detections"] = DETECTIONS_TYPE
        typenames[f"{sensor}/labels"] = LABELS_TYPE
    return {configuration.resolve(name): (typename,) for name, typename in typenames.items()}


class Recorder:
    def __init__(self, node: Node, topics: Topics, write: Write) -> None:
        self._node, self._write = node, write
        self._early: dict[tuple[str, bytes], str] = {}
        self._clock = Clock(clock_type=ClockType.STEADY_TIME)
        self.inputs = [self._tap(topic, typenames) for topic, typenames in topics.items()]
        self.written = 0
        node.create_timer(FOLLOW_PERIOD_S, self._follow, clock=self._clock)

    @classmethod
    def of_dive(cls, node: Node, configuration: Configuration, write: Write) -> "Recorder":
        """With every position fix, and with a status of its own, so that its death is noticed."""
        recorder = cls(node, {**input_topics(configuration), **output_topics(configuration)}, write)
        diagnostics = Diagnostics(node, configuration.resolve("recorder"))

        def tend() -> None:
            diagnostics.report([], {"state": "active", "messages": recorder.written})
            if configuration.launch.fix != OFF:
                recorder._tap_all(INPUT_TYPES["fix"])

        tend()
        node.create_timer(DIAGNOSTICS_PERIOD_S, tend, clock=recorder._clock)
        return recorder

    def _tap_all(self, typenames: Sequence[str]) -> None:
        tapped = {source.topic for source in self.inputs}
        found = published_topics(self._node, typenames)
        self.inputs += [self._tap(topic, typenames) for topic in found if topic not in tapped]

    def _tap(self, topic: str, typenames: Sequence[str]) -> FollowedTopic:
        def receive(data: bytes) -> None:
            assert source.connection
            self._receive(source.connection.topic, source.connection.typename, data)

        source = FollowedTopic(self._node, topic, typenames, receive, depth=100, raw=True)
        return source

    def _receive(self, topic: str, typename: str, data: bytes) -> None:
        now_ns = self._node.get_clock().now().nanoseconds
        if now_ns == 0:
            # Simulated time has not begun. Only latched messages will not come again.
            if topic.endswith("_static") or typename == LABELS_TYPE:
                self._early[topic, data] = typename
            return
        for (early_topic, early_data), early_type in self._early.items():
            self._write(early_topic, early_type, early_data, now_ns)
        self._early.clear()
        self._write(topic, typename, data, now_ns)
        self.written += 1

    def _follow(self) -> None:
        for source in self.inputs:
            source.follow()
