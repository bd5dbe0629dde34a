"""The base of the nodes that work on one sensor's newest message."""

import time
from typing import ClassVar, TypeVar

from litter_perception.inputs import correct_header
from litter_perception.messages.factory import Message, read_time
from litter_perception.messages.video import PictureStream
from litter_perception.node_settings import SensorSettings
from litter_ros.factory import make
from litter_ros.stage_node import StageNode
from litter_ros.worker import NewestItemWorker

SettingsT = TypeVar("SettingsT", bound=SensorSettings)

HALT_TIMEOUT_S = 0.5


class SensorNode(StageNode[SettingsT]):
    """Calls `process` on a thread of its own, so that a slow stage never holds up the node."""

    input_types: ClassVar[tuple[str, ...]]
    live_settings = frozenset({"stamp_on_arrival"})

    _worker: NewestItemWorker[tuple[Message, float]] | None = None
    _unstamped = False

    def process(self, message: Message) -> None:
        """Publishes the outputs for one message."""
        raise NotImplementedError

    def idle(self) -> None:
        """Runs on the thread of `process`, now and then, while no message waits."""

    def input_wanted(self) -> bool:
        return True

    def start(self) -> None:
        self._worker = NewestItemWorker(
            self._work, self.rejecting("work between messages")(self.idle)
        )
        self._stream = PictureStream(make)
        self.while_active.callback(self._worker.stop)
        self.listen(self.settings.topic, self.input_types, self._receive, wanted=self.input_wanted)

    def halt(self) -> None:
        if self._worker:
            self._worker.stop(HALT_TIMEOUT_S)

    def problems(self) -> list[str]:
        if self._unstamped:
            return [f"the stamps on {self.settings.topic} are zero; set stamp_on_arrival"]
        return []

    def _receive(self, message: Message) -> None:
        """Video is decoded here, since no packet may be dropped, but any picture may."""
        self.health.count("received")
        for picture in self._stream.push(message):
            self._offer(picture)

    def _offer(self, message: Message) -> None:
        assert self._worker
        header_ns = read_time(message.header.stamp)
        self.health.note_stamp(header_ns)
        self._unstamped = header_ns == 0 and not self.settings.stamp_on_arrival
        correct_header(make, message.header, self.settings, self.get_clock().now().nanoseconds)
        if self._worker.offer((message, time.monotonic())):
            self.health.count("dropped")

    def _work(self, arrival: tuple[Message, float]) -> None:
        message, arrival_s = arrival
        with self.rejecting(f"the work on {self.settings.topic}"):
            self.process(message)
            self.health.processed(arrival_s)
