"""auv.launch.py under launch_testing: each mix of sensors, namespaces, sim time and shutdown."""

import itertools
import unittest
from contextlib import ExitStack
from typing import NamedTuple

import pytest

pytest.importorskip("launch_testing", reason="needs a ROS 2 installation")

import launch_testing.actions
import launch_testing.asserts
from ament_index_python import get_package_share_directory
from launch import LaunchDescription
from launch.actions import GroupAction, IncludeLaunchDescription, OpaqueFunction
from rosgraph_msgs.msg import Clock

from litter_lab.simulator.dive import Dive
from litter_lab.simulator.messages import message, schedule
from litter_lab.simulator.settings import DiveSettings
from litter_perception.messages.factory import write_time
from litter_perception.messages.segmentation import DETECTIONS_TYPE
from litter_ros.factory import from_foreign, make
from ros.fixtures import own_domain, prepare
from ros.live import TEST_SETTINGS, Probe, wait_for

AUV = f"{get_package_share_directory('litter_bringup')}/launch/auv.launch.py"
NODES = {"camera": ("enhancer", "camera_segmenter"), "sonar": ("sonar_segmenter",)}


class Instance(NamedTuple):
    namespace: str
    sensors: tuple[str, ...]
    use_sim_time: bool = False

    @property
    def nodes(self):
        names = ["fusion", *(name for sensor in self.sensors for name in NODES[sensor])]
        return {f"/{self.namespace}/{name}" for name in names}

    def include(self):
        arguments = dict(one.split(":=") for one in TEST_SETTINGS)
        arguments |= dict.fromkeys(NODES.keys() - self.sensors, "none")
        if self.namespace != "litter":
            arguments["namespace"] = self.namespace
        arguments["use_sim_time"] = str(self.use_sim_time)
        return GroupAction([IncludeLaunchDescription(AUV, launch_arguments=arguments.items())])


@launch_testing.parametrize(
    "instances",
    [
        [Instance("litter", ("camera", "sonar"))],
        [Instance("bow", ("camera",)), Instance("rov/aft", ("sonar",), use_sim_time=True)],
    ],
)
def generate_test_description(instances):
    prepare()
    resources, shared = ExitStack(), {}

    def set_up(context):
        shared["context"] = resources.enter_context(own_domain())

    # The tests wait for the nodes themselves, for longer than launch_testing would.
    ready = [OpaqueFunction(function=set_up), launch_testing.actions.ReadyToTest()]
    description = LaunchDescription([*ready, *(one.include() for one in instances)])
    return description, {"resources": resources, "shared": shared}


class TestRunning(unittest.TestCase):
    def test_nodes_become_active_and_detect_litter(self, instances, shared):
        dive = Dive(DiveSettings(duration_s=20))
        events = [one for one in schedule(dive) if "image" in one.topic and 6 < one.time_s < 12]
        sent = [(one.topic, message(dive, one)) for one in events[::9]]
        with Probe(shared["context"]) as probe:
            expected = set().union(*(one.nodes for one in instances))
            probe.await_active(*expected)
            assert probe.monitor.statuses.keys() == expected
            publishers = {
                topic: probe.publisher(topic, typename)
                for topic, typename in {topic: one.__msgtype__ for topic, one in sent}.items()
            }
            outputs = [
                probe.collect(f"/{one.namespace}/{sensor}/detections", DETECTIONS_TYPE)
                for one in instances
                for sensor in one.sensors
            ]
            loop = itertools.cycle(sent)

            def publish():
                topic, one = next(loop)
                live = from_foreign(one.__msgtype__, one)
                live.header.stamp = probe.node.get_clock().now().to_msg()
                publishers[topic].publish(live)

            wait_for(
                lambda: all(any(one.detections for one in output) for output in outputs),
                "detections from every sensor",
                publish,
                period_s=0.5,
            )

    def test_only_nodes_on_sim_time_follow_the_clock_topic(self, instances, shared):
        with Probe(shared["context"]) as probe:
            reports = probe.collect("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
            clock = probe.node.create_publisher(Clock, "/clock", 1)
            expected = {name: one.use_sim_time for one in instances for name in one.nodes}
            wait_for(
                lambda: (
                    expected
                    == {one.status[0].name: one.header.stamp.sec == 42 for one in list(reports)}
                ),
                "each node's clock",
                lambda: clock.publish(Clock(clock=write_time(make, 42 * 10**9))),
            )


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_every_node_exits_cleanly(self, proc_info, resources):
        resources.close()
        launch_testing.asserts.assertExitCodes(proc_info)
