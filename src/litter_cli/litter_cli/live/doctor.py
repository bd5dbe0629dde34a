"""Checks a live graph: who publishes the inputs and how, then what they carry."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from litter_lab.doctor.finding import Finding
from litter_lab.doctor.recording import check_bag
from litter_lab.recordings.bags import BagWriter
from litter_lab.recordings.message_types import live_types
from litter_perception.configuration import Configuration
from litter_perception.messages.images import IMAGE_TYPE
from litter_perception.node_settings import OFF
from litter_perception.settings import SettingsT
from litter_ros.graph import describe_graph
from litter_ros.monitor import Monitor
from litter_ros.recorder import Recorder, input_topics
from litter_ros.session import session, spinning


def check_graph(configuration: Configuration, listen_s: float) -> Iterator[Finding]:
    camera, sonar = configuration.camera_segmenter, configuration.sonar_segmenter
    heard: set[str] = set()
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "bag"
        with (
            session("doctor", use_sim_time=configuration.launch.use_sim_time) as node,
            BagWriter(path, compress=False, types=live_types()) as bag,
        ):

            def write(topic: str, typename: str, data: bytes, arrival_ns: int) -> None:
                heard.update((topic, topic.removesuffix("/compressed")))
                bag.write_serialized(topic, typename, data, arrival_ns)

            monitor, recorder = Monitor(node), Recorder(node, input_topics(configuration), write)
            with spinning(node):
                time.sleep(listen_s)
            for source in recorder.inputs:
                if source.connection:
                    yield from _check_publishers(node, source.connection.topic)
                elif problem := source.problem():
                    yield Finding("warning", "topics", problem)
            yield from _check_nodes(monitor, configuration)
        if heard & {configuration.resolve(one.topic) for one in (camera, sonar)}:
            yield from check_bag(path, _only(heard, configuration), 0, listen_s)
        else:
            yield Finding(
                "error",
                "topics",
                f"no camera or sonar came in {listen_s:g} s; start the drivers, and give this "
                "command the launch's arguments and ROS_DOMAIN_ID",
            )


def _only(heard: set[str], configuration: Configuration) -> Configuration:
    """Names each input as the bag does, and turns off the silent ones, reported already."""

    def without_silent(settings: SettingsT, *fields: str) -> SettingsT:
        topics = {field: configuration.resolve(getattr(settings, field)) for field in fields}
        return settings.model_copy(
            update={field: topic if topic in heard else OFF for field, topic in topics.items()}
        )

    return replace(
        configuration,
        camera_segmenter=without_silent(configuration.camera_segmenter, "topic"),
        sonar_segmenter=without_silent(configuration.sonar_segmenter, "topic"),
        fusion=without_silent(configuration.fusion, "camera_info_topic", "altitude_topic"),
    )


def _check_publishers(node: Node, topic: str) -> Iterator[Finding]:
    for publisher in node.get_publishers_info_by_topic(topic):
        qos, name = publisher.qos_profile, f"{topic} of {publisher.node_name}"
        if topic == "/tf_static" and qos.durability != DurabilityPolicy.TRANSIENT_LOCAL:
            cure = "nodes that start later will miss it; publish it transient local"
            yield Finding("error", "QoS", f"{name} is volatile, so {cure}")
        elif publisher.topic_type == IMAGE_TYPE and qos.reliability != ReliabilityPolicy.RELIABLE:
            cure = "if frames are lost, give its driver config/fastdds.xml"
            yield Finding("ok", "QoS", f"{name} is best effort, which connects; {cure}")


def _check_nodes(monitor: Monitor, configuration: Configuration) -> Iterator[Finding]:
    for node in describe_graph(configuration):
        if monitor.all_active([node.full_name]):
            said = monitor.statuses[node.full_name].message
            yield Finding("ok" if said == "ok" else "warning", node.name, f"active: {said}")
        elif status := monitor.statuses.get(node.full_name):
            yield Finding("error", node.name, f"not active: {status.message}")
        else:
            yield Finding("warning", node.name, "not running; start it with the launch file")
