"""Segments each ping and publishes its instances."""

import os
from threading import Event

from litter_perception.messages.factory import Message, write_header
from litter_perception.messages.pings import read_ping
from litter_perception.messages.segmentation import LABELS_TYPE, write_labels
from litter_perception.node_settings import SonarNodeSettings
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_ros.factory import make
from litter_ros.graph import share_cores
from litter_ros.inputs import SONAR_TYPES
from litter_ros.outputs import LATCHED
from litter_ros.process import run_node
from litter_ros.segmenter_outputs import SegmenterOutputs
from litter_ros.sensor_node import SensorNode


class SonarSegmenterNode(SensorNode[SonarNodeSettings]):
    default_name = "sonar_segmenter"
    input_types = SONAR_TYPES

    def load(self) -> None:
        self._segmenter = SonarSegmenter(sharing_cores(self.settings))
        self.while_configured.callback(delattr, self, "_segmenter")
        self._results = SegmenterOutputs(self, "sonar")
        self.outputs.advertise({"sonar/labels": LABELS_TYPE}, LATCHED)
        header = write_header(make, self.get_clock().now().nanoseconds, "")
        labels = write_labels(make, self._segmenter.classes, header, self.settings.threshold)
        self.outputs.publish("sonar/labels", labels)

    def start(self) -> None:
        self._results.start()
        super().start()

    def process(self, message: Message) -> None:
        ping = read_ping(message, self._segmenter.profile)
        self._results.publish(self._segmenter(ping), ping.echoes)

    def details(self) -> dict[str, object]:
        return {"device": self._segmenter.device}


def sharing_cores(settings: SonarNodeSettings) -> SonarNodeSettings:
    """Started alone, it takes the share that the launch would give it beside a camera."""
    share = share_cores(len(os.sched_getaffinity(0)), camera=True)["sonar_segmenter"]
    return settings.model_copy(update={"threads": settings.threads or share})


def main(stop: Event) -> None:
    run_node(SonarSegmenterNode, stop)
