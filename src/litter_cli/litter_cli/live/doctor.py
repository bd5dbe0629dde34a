"""Checks a live graph: who publishes the inputs and how, then what they carry."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from litter_lab.doctor.finding import Finding, Level
from litter_lab.doctor.recording import check_bag
from litter_lab.recordings.bags import BagWriter
from litter_lab.recordings.message_types import live_types
from litter_lab.replay.inputs import explain_unused
from litter_perception.configuration import Configuration
from litter_perception.inputs import without_transport
from litter_perception.messages.images import IMAGE_TYPE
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
                heard.update((topic, without_transport(topic)))
                bag.write_serialized(topic, typename, data, arrival_ns)

            monitor, recorder = Monitor(node), Recorder(node, input_topics(configuration), write)
            with spinning(node):
                time.sleep(listen_s)
            for source in recorder.inputs:
                if source.connection:
                    yield from _check_publishers(node, source.connection.topic)
                elif problem := source.problem():
                    yield Finding("warning", "topics", problem)
            yield from _check_unused(node, configuration, recorder)
            yield from _check_nodes(monitor, configuration)
        if heard & {configuration.resolve(one.topic) for one in (camera, sonar)}:
            yield from check_bag(path, configuration, 0, listen_s, as_live=True)
        else:
            yield Finding(
                "error",
                "topics",
                f"no camera or sonar came in {listen_s:g} s; start the drivers, and give this "
                "command the launch's arguments and ROS_DOMAIN_ID",
            )


def _check_unused(
    node: Node, configuration: Configuration, recorder: Recorder
) -> Iterator[Finding]:
    connected = {one.topic: one.connection.topic for one in recorder.inputs if one.connection}
    named = configuration.live_topics().items()
    topics = {role: connected[name] for role, name in named if name in connected}
    graph = node.get_topic_names_and_types()
    typenames = {topic: kinds[0] for topic, kinds in graph if node.count_publishers(topic)}
    for unused in explain_unused(typenames, configuration, topics):
        yield Finding("note", "topics", str(unused))


def _check_publishers(node: Node, topic: str) -> Iterator[Finding]:
    for publisher in node.get_publishers_info_by_topic(topic):
        qos, name = publisher.qos_profile, f"{topic} of {publisher.node_name}"
        if topic.endswith("_static") and qos.durability != DurabilityPolicy.TRANSIENT_LOCAL:
            cure = "nodes that start later will miss it; publish it transient local"
            yield Finding("error", "QoS", f"{name} is volatile, so {cure}")
        elif publisher.topic_type == IMAGE_TYPE and qos.reliability != ReliabilityPolicy.RELIABLE:
            cure = "if frames are lost, give its driver config/fastdds.xml"
            yield Finding("ok", "QoS", f"{name} is best effort, which connects; {cure}")


def _check_nodes(monitor: Monitor, configuration: Configuration) -> Iterator[Finding]:
    for node in describe_graph(configuration):
        if monitor.all_active([node.full_name]):
            report = monitor.statuses[node.full_name]
            level: Level = "error" if report.is_error else "warning"
            said = report.message
            yield Finding("ok" if said == "ok" else level, node.name, f"active: {said}")
        elif status := monitor.statuses.get(node.full_name):
            yield Finding("error", node.name, f"not active: {status.message}")
        else:
            yield Finding("warning", node.name, "not running; start it with the launch file")
