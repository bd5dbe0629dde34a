"""Publishes recorded messages at their pace."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock

from litter_perception.messages.factory import Message, write_time
from litter_perception.stamps import NS_PER_S
from litter_ros.factory import interface_class, make

CLOCK_PERIOD_S = 0.025
SETTLING_S = 1.5
MAX_BACKLOG_S = 0.25


class Cue(NamedTuple):
    time_ns: int
    topic: str
    make_message: Callable[[], Message | bytes]
    """Called when the message is due. Bytes are CDR."""


class Player:
    def __init__(self, node: Node, typenames: Mapping[str, str], *, clock: bool = False) -> None:
        """Takes the message type of each topic. With `clock` it also publishes `/clock`."""
        self._publishers = {
            topic: node.create_publisher(interface_class(typename), topic, _qos(topic, typename))
            for topic, typename in typenames.items()
        }
        self._clock = node.create_publisher(Clock, "/clock", 1) if clock else None
        self._ticked_s = 0.0

    def wait_for_subscribers(self, timeout_s: float) -> bool:
        """Returns once there are some and no more are coming, or else False after the timeout."""
        started_s = changed_s = time.monotonic()
        known = 0
        while True:
            count = sum(one.get_subscription_count() for one in self._publishers.values())
            now_s = time.monotonic()
            if count != known:
                known, changed_s = count, now_s
            if (known and now_s - changed_s > SETTLING_S) or now_s - started_s > timeout_s:
                return known > 0
            time.sleep(0.05)

    def play(self, cues: Iterable[Cue], rate: float = 1.0) -> Iterator[float]:
        """Yields the seconds of the recording that have been played, after each message."""
        first_ns, origin_s = None, 0.0
        for cue in cues:
            if first_ns is None:
                first_ns, origin_s = cue.time_ns, time.monotonic()
            played_s = (cue.time_ns - first_ns) / NS_PER_S
            # After a stall, go on at the usual pace; a burst would only be dropped.
            origin_s = max(origin_s, time.monotonic() - played_s / rate - MAX_BACKLOG_S)
            while (early_s := origin_s + played_s / rate - time.monotonic()) > 0:
                self._tick(cue.time_ns - round(early_s * rate * NS_PER_S))
                time.sleep(min(early_s, CLOCK_PERIOD_S))
            self._tick(cue.time_ns)
            self._publishers[cue.topic].publish(cue.make_message())
            yield played_s

    def flush(self) -> None:
        """Waits, briefly, until subscribers have the last messages."""
        for publisher in self._publishers.values():
            publisher.wait_for_all_acked(Duration(seconds=1))

    def _tick(self, time_ns: int) -> None:
        if self._clock and time.monotonic() - self._ticked_s >= CLOCK_PERIOD_S:
            self._ticked_s = time.monotonic()
            self._clock.publish(Clock(clock=write_time(make, time_ns)))


def _qos(topic: str, typename: str) -> QoSProfile:
    if topic.endswith("/tf_static") or typename.endswith("/LabelInfo"):
        return QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    return QoSProfile(depth=5 if typename.endswith("Image") else 100)
