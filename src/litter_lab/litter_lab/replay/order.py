"""Puts messages that were recorded as they arrived into the order of their stamps."""

import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from litter_perception.geometry.transforms import TIME_JUMP_NS
from litter_perception.messages.factory import Message

MAX_WAITING_BYTES = 256 * 2**20
BYTES_PER_DECODED_MESSAGE = 2048

# At equal stamps, whatever a stage needs comes before it.
ROLES = (
    *("tf_static", "tf", "pose", "joints", "camera_info", "altitude", "sonar"),
    *("camera_detections", "camera", "sonar/segmentation", "camera/segmentation"),
    *("targets", "target_events", "decisions", "fix"),
)


class Arrival(NamedTuple):
    role: str
    message: Message
    stamp_ns: int
    log_ns: int
    size_bytes: int = 0


def in_stamp_order(arrivals: Iterable[Arrival], patience_ns: int) -> Iterator[Arrival]:
    """Holds each back for at most `patience_ns` of recording time, so that memory is bounded.

    Stamps are only compared with each other, so they may be zero or on any clock. Where a
    sensor's time jumps back, all that came before the jump stays before it.
    """
    by_stamp: list[tuple[int, int, int]] = []
    waiting: dict[int, Arrival] = {}
    waiting_bytes = 0
    last_stamps_ns: dict[str, int] = {}

    def release() -> Arrival:
        nonlocal waiting_bytes
        earliest = waiting.pop(heapq.heappop(by_stamp)[-1])
        waiting_bytes -= earliest.size_bytes + BYTES_PER_DECODED_MESSAGE
        return earliest

    for number, arrival in enumerate(arrivals):
        # A late keyframe is an output with an old stamp, and no jump.
        may_jump = arrival.role in ("tf", "pose", "camera", "sonar") and arrival.stamp_ns
        if may_jump and arrival.stamp_ns < last_stamps_ns.get(arrival.role, 0) - TIME_JUMP_NS:
            last_stamps_ns.clear()
            while waiting:
                yield release()
        last_stamps_ns[arrival.role] = arrival.stamp_ns
        heapq.heappush(by_stamp, (arrival.stamp_ns, ROLES.index(arrival.role), number))
        waiting[number] = arrival
        waiting_bytes += arrival.size_bytes + BYTES_PER_DECODED_MESSAGE
        while waiting and (
            next(iter(waiting.values())).log_ns < arrival.log_ns - patience_ns
            or waiting_bytes > MAX_WAITING_BYTES
        ):
            yield release()
    while waiting:
        yield release()
