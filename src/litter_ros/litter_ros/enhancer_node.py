"""Publishes the camera's picture, enhanced for the pilot."""

from threading import Event

from litter_perception.enhance.enhancer import Enhancer
from litter_perception.messages.factory import Message
from litter_perception.messages.images import read_frame
from litter_perception.messages.outputs import picture_messages, picture_topics
from litter_perception.node_settings import EnhancerNodeSettings
from litter_ros.factory import make
from litter_ros.inputs import CAMERA_TYPES
from litter_ros.process import run_node
from litter_ros.sensor_node import SensorNode

TOPIC = "camera/enhanced"


class EnhancerNode(SensorNode[EnhancerNodeSettings]):
    default_name = "enhancer"
    input_types = CAMERA_TYPES

    def load(self) -> None:
        self._enhancer = Enhancer(self.settings)
        self.while_configured.callback(delattr, self, "_enhancer")
        self.outputs.advertise(picture_topics(TOPIC))

    def input_wanted(self) -> bool:
        # Even receiving raw video is costly, so the camera is read only for a viewer.
        return any(map(self.outputs.wanted, picture_topics(TOPIC)))

    def process(self, message: Message) -> None:
        enhanced = self._enhancer(read_frame(message))
        self.outputs.publish_all(
            picture_messages(
                make, TOPIC, lambda: enhanced, "bgr8", message.header, self.outputs.wanted
            )
        )

    def details(self) -> dict[str, object]:
        return {"device": self._enhancer.device, "viewed": self.input_wanted()}


def main(stop: Event) -> None:
    run_node(EnhancerNode, stop)
