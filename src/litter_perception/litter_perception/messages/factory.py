"""How messages are made without knowing whose classes they are, and their headers."""

from typing import Any, Protocol

from litter_perception.stamps import NS_PER_S

Message = Any
"""A message of rclpy or of rosbags. Both are read by their fields."""


class MessageFactory(Protocol):
    def __call__(self, typename: str, /, **fields: Any) -> Message:
        """Makes, say, a `sensor_msgs/msg/Image`.

        Fields left out take their defaults. Numeric arrays are given as flat NumPy arrays, other
        sequences as lists, and nested messages as made by this same factory.
        """


def read_time(time: Message) -> int:
    return int(time.sec) * NS_PER_S + int(time.nanosec)


def write_time(make: MessageFactory, stamp_ns: int) -> Message:
    sec, nanosec = divmod(stamp_ns, NS_PER_S)
    return make("builtin_interfaces/msg/Time", sec=sec, nanosec=nanosec)


def write_header(make: MessageFactory, stamp_ns: int, frame_id: str) -> Message:
    return make("std_msgs/msg/Header", stamp=write_time(make, stamp_ns), frame_id=frame_id)
