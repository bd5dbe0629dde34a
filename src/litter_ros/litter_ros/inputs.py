"""Subscribes to a sensor's topic in whatever form it is published, and says why it is silent."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from litter_perception.messages.factory import Message
from litter_perception.messages.images import COMPRESSED_TYPE, IMAGE_TYPE
from litter_perception.messages.pings import PING_TYPE
from litter_ros.factory import interface_class

CAMERA_TYPES = (IMAGE_TYPE, COMPRESSED_TYPE)
SONAR_TYPES = (PING_TYPE, IMAGE_TYPE, COMPRESSED_TYPE)

FOLLOW_PERIOD_S = 0.2
PATIENCE_S = 3.0
"""Discovery can take this long, and a sensor is silent after it."""


class Connection(NamedTuple):
    topic: str
    typename: str
    reliability: ReliabilityPolicy
    durability: DurabilityPolicy


class Input:
    """Follows the publishers of a topic: their type, their QoS, and `/compressed` below it."""

    def __init__(
        self,
        node: Node,
        topic: str,
        typenames: Sequence[str],
        callback: Callable[[Message], None],
        *,
        optional: bool = False,
        wanted: Callable[[], bool] = lambda: True,
        depth: int = 5,
        raw: bool = False,
    ) -> None:
        """With `raw`, the callback gets each message's bytes."""
        self._depth, self._raw = depth, raw
        self._node, self._typenames, self._callback = node, typenames, callback
        self._optional, self._wanted = optional, wanted
        self.topic: str = node.resolve_topic_name(topic)
        self.connection: Connection | None = None
        self._subscription: Any = None
        self._published = False
        self._heard_s = time.monotonic()

    def follow(self) -> Connection | None:
        """Call it every `FOLLOW_PERIOD_S`. Returns a connection that it has just made."""
        if not self._wanted():
            self.close()
            return None
        found = self._find()
        self._published = found is not None
        # A subscription outlives its publishers, so that a returning one loses no message.
        if found is None or found == self.connection:
            return None
        self.close()
        qos = QoSProfile(
            depth=self._depth, reliability=found.reliability, durability=found.durability
        )
        self._subscription = self._node.create_subscription(
            interface_class(found.typename), found.topic, self._receive, qos, raw=self._raw
        )
        self.connection = found
        return found

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self.connection = None
        self._heard_s = time.monotonic()

    def problem(self) -> str | None:
        if self._optional or time.monotonic() - self._heard_s < PATIENCE_S:
            return None
        if self._published:
            return f"{self.topic} has a publisher, but no message is arriving"
        graph = dict(self._node.get_topic_names_and_types())
        expected = " or ".join(self._typenames)
        if self._node.count_publishers(self.topic):
            return f"{self.topic} is {' and '.join(graph.get(self.topic, ()))}; expected {expected}"
        own = self._node.get_namespace().rstrip("/") + "/"
        others = sorted(
            topic
            for topic, typenames in graph.items()
            if set(typenames) & set(self._typenames)
            and self._node.count_publishers(topic)
            and (own == "/" or not topic.startswith(own))
        )
        return f"nobody publishes {self.topic}; topics of type {expected}: " + (
            ", ".join(others) or "none"
        )

    def _receive(self, message: Message) -> None:
        self._heard_s = time.monotonic()
        self._callback(message)

    def _find(self) -> Connection | None:
        candidates = [(self.topic, self._typenames)]
        if COMPRESSED_TYPE in self._typenames:
            candidates.append((f"{self.topic}/compressed", [COMPRESSED_TYPE]))
        for topic, typenames in candidates:
            publishers = self._node.get_publishers_info_by_topic(topic)
            for typename in typenames:
                offers = [one.qos_profile for one in publishers if one.topic_type == typename]
                if offers:
                    return Connection(topic, typename, *_strongest_shared(offers))
        return None


def _strongest_shared(offers: list[QoSProfile]) -> tuple[ReliabilityPolicy, DurabilityPolicy]:
    """Best effort would connect to anything, but would lose large frames that could be had."""
    reliable = all(one.reliability == ReliabilityPolicy.RELIABLE for one in offers)
    latched = all(one.durability == DurabilityPolicy.TRANSIENT_LOCAL for one in offers)
    return (
        ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        DurabilityPolicy.TRANSIENT_LOCAL if reliable and latched else DurabilityPolicy.VOLATILE,
    )
