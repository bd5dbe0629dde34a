"""A node's publishers, by topic."""

from collections.abc import Iterable, Mapping

from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile

from litter_perception.messages.factory import Message
from litter_ros.factory import interface_class

RELIABLE = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# Reliable, so that any subscriber connects; shallow, so that a slow one holds few frames.
PICTURES = QoSProfile(depth=2)


class Outputs:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publishers: dict[str, Publisher] = {}

    def advertise(self, typenames: Mapping[str, str], qos: QoSProfile | None = None) -> None:
        """Takes the message type of each topic."""
        for topic, typename in typenames.items():
            default = PICTURES if typename.endswith("Image") else RELIABLE
            self._publishers[topic] = self._node.create_publisher(
                interface_class(typename), topic, qos or default
            )

    def wanted(self, topic: str) -> bool:
        return bool(self._publishers[topic].get_subscription_count())

    def publish(self, topic: str, message: Message) -> None:
        self._publishers[topic].publish(message)

    def publish_all(self, messages: Iterable[tuple[str, Message]]) -> None:
        for topic, message in messages:
            self.publish(topic, message)

    def close(self) -> None:
        while self._publishers:
            self._node.destroy_publisher(self._publishers.popitem()[1])
