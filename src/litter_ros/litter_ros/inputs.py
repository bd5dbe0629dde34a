"""Subscribes to a sensor's topic in whatever form it is published, and says why it is silent."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from litter_perception.inputs import INPUT_TYPES, describe_types, with_transports
from litter_perception.messages.factory import Message
from litter_perception.messages.images import COMPRESSED_TYPE, IMAGE_TYPE
from litter_ros.factory import interface_class, is_installed
from litter_ros.workarounds import waiting_messages

CAMERA_TYPES, SONAR_TYPES = INPUT_TYPES["camera"], INPUT_TYPES["sonar"]

RAW_IMAGE_DEPTH = 5
FOLLOW_PERIOD_S = 0.2
PATIENCE_S = 3.0
"""Discovery can take this long, and a sensor is silent after it."""


class Connection(NamedTuple):
    topic: str
    typename: str
    reliability: ReliabilityPolicy
    durability: DurabilityPolicy


class FollowedTopic:
    """Follows the publishers of a topic: their type, their QoS, and transports below it."""

    def __init__(
        self,
        node: Node,
        topic: str,
        typenames: Sequence[str],
        callback: Callable[[Message], None],
        *,
        optional: bool = False,
        wanted: Callable[[], bool] = lambda: True,
        depth: int = 30,
        raw: bool = False,
    ) -> None:
        """With `raw`, the callback gets each message's bytes."""
        self._depth, self._raw = depth, raw
        self._node, self._typenames, self._callback = node, typenames, callback
        self._optional, self._wanted = optional, wanted
        self.topic: str = node.resolve_topic_name(topic)
        self.connection: Connection | None = None
        self._subscription: Subscription | None = None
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
        # Raw frames are large, and only a recorder needs each of them.
        is_large = found.typename == IMAGE_TYPE and not self._raw
        qos = QoSProfile(
            depth=RAW_IMAGE_DEPTH if is_large else self._depth,
            reliability=found.reliability,
            durability=found.durability,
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
        """An optional input may be silent, but not be there in a form that cannot be read."""
        if time.monotonic() - self._heard_s < PATIENCE_S:
            return None
        if self._published:
            silence = f"{self.topic} has a publisher, but no message is arriving"
            return None if self._optional else silence
        expected = describe_types(self._typenames)
        for topic in possible_names(self.topic, self._typenames):
            for publisher in self._node.get_publishers_info_by_topic(topic):
                kind = publisher.topic_type
                if kind in self._typenames:
                    return f"{topic} is {kind}; install or source the package {kind.split('/')[0]}"
                return f"{topic} is {kind}; expected {expected}"
        if self._optional:
            return None
        others = ", ".join(published_topics(self._node, self._typenames)) or "none"
        return f"nobody publishes {self.topic}; topics of type {expected}: {others}"

    def _receive(self, message: Message) -> None:
        self._heard_s = time.monotonic()
        self._callback(message)
        for waiting in waiting_messages(self._subscription):
            self._callback(waiting)

    def _find(self) -> Connection | None:
        for topic in possible_names(self.topic, self._typenames):
            publishers = self._node.get_publishers_info_by_topic(topic)
            for typename in self._typenames:
                offers = [one.qos_profile for one in publishers if one.topic_type == typename]
                if offers and is_installed(typename):
                    return Connection(topic, typename, *_strongest_shared(offers))
        return None


def possible_names(topic: str, typenames: Sequence[str]) -> list[str]:
    return with_transports(topic) if COMPRESSED_TYPE in typenames else [topic]


def published_topics(node: Node, typenames: Sequence[str]) -> list[str]:
    """Those of these types that somebody publishes, outside the node's own namespace."""
    own = node.get_namespace().rstrip("/") + "/"
    return sorted(
        topic
        for topic, kinds in node.get_topic_names_and_types()
        if set(kinds) & set(typenames)
        and node.count_publishers(topic)
        and (own == "/" or not topic.startswith(own))
    )


def _strongest_shared(offers: list[QoSProfile]) -> tuple[ReliabilityPolicy, DurabilityPolicy]:
    """Best effort would connect to anything, but would lose large frames that could be had."""
    reliable = all(one.reliability == ReliabilityPolicy.RELIABLE for one in offers)
    latched = all(one.durability == DurabilityPolicy.TRANSIENT_LOCAL for one in offers)
    return (
        ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        DurabilityPolicy.TRANSIENT_LOCAL if reliable and latched else DurabilityPolicy.VOLATILE,
    )
