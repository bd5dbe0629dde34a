"""Holds a dive back for the camera's keyframes, so that a slow computer shows the same result."""

import threading
import time

from rclpy.node import Node

from litter_perception.configuration import Configuration
from litter_perception.messages.factory import Message
from litter_perception.messages.segmentation import SEGMENTATION_TYPE
from litter_perception.node_settings import OFF
from litter_ros.factory import interface_class
from litter_ros.outputs import RELIABLE

SLACK_S = 1.0
PATIENCE_S = 120.0


class Pacer:
    def __init__(self, node: Node, configuration: Configuration) -> None:
        camera = configuration.camera_segmenter
        self.paused_s = 0.0
        self._is_on = camera.topic != OFF
        self._allowed_s = SLACK_S + 1 / camera.max_keyframe_hz
        self._looked = threading.Event()
        self._looked_at_s = 0.0
        topic = configuration.resolve("camera/segmentation")
        node.create_subscription(interface_class(SEGMENTATION_TYPE), topic, self._receive, RELIABLE)

    def keep_pace(self, played_s: float) -> None:
        """Waits for the keyframe in work, if the dive has run on for too long without one."""
        if self._is_on and played_s - self._looked_at_s > self._allowed_s:
            started_s = time.monotonic()
            self._is_on = self._looked.wait(PATIENCE_S)
            self.paused_s += time.monotonic() - started_s
        if self._looked.is_set():
            self._looked.clear()
            self._looked_at_s = played_s

    def _receive(self, segmentation: Message) -> None:
        if not segmentation.carried:
            self._looked.set()
