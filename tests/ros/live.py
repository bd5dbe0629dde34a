"""Runs nodes in processes of their own, and talks to them over DDS as a user's node would."""

import itertools
import os
import signal
import subprocess
import sys
import time
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

import numpy as np
import psutil
from lifecycle_msgs.msg import Transition
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile

from litter_perception.messages.factory import write_header
from litter_perception.messages.images import write_image
from litter_ros import graph
from litter_ros.factory import interface_class, make
from litter_ros.monitor import Monitor
from litter_ros.session import spinning

TIMEOUT_S = 120
LITTER = [sys.executable, "-m", "litter_cli"]
# At their usual low priority, the camera's nodes would starve on a busy test machine.
TEST_SETTINGS = [
    "camera_segmenter.niceness:=0",
    "enhancer.niceness:=0",
    "fusion.state_file:=none",
]
_serial = itertools.count()


def wait_for(condition, what, meanwhile=lambda: None, period_s=0.1):
    """Returns the condition's value as soon as it is true."""
    deadline_s = time.monotonic() + TIMEOUT_S
    while not (value := condition()):
        assert time.monotonic() < deadline_s, f"timed out waiting for {what}"
        meanwhile()
        time.sleep(period_s)
    return value


def image_message(pixels, stamp_ns, frame_id="sensor"):
    encoding = "bgr8" if np.ndim(pixels) == 3 else "mono8"
    return write_image(make, pixels, encoding, write_header(make, stamp_ns, frame_id))


def answer(publisher, outputs, sent):
    """The output that has the stamp of `sent`, which is repeated until discovery is complete."""

    def matching():
        return next((one for one in outputs if one.header == sent.header), None)

    return wait_for(matching, "an output", lambda: publisher.publish(sent), period_s=0.2)


def node_command(name, **parameters):
    return graph.node_command(name, "/litter", parameters)


def shared_memory_of(process):
    """The Fast DDS segments that a process owns, known by the locks that it holds."""
    locks = [Path(file.path) for file in process.open_files()]
    segments = [
        lock.with_name(lock.name.removesuffix("_el"))
        for lock in locks
        if lock.match("/dev/shm/fastrtps_*_el") and "port" not in lock.name
    ]
    assert segments
    return segments


class Probe(AbstractContextManager):
    def __init__(self, context):
        self.node = Node(f"probe_{next(_serial)}", context=context)
        self.monitor = Monitor(self.node)
        self._resources = ExitStack()
        self._resources.callback(self.node.destroy_node)
        self._resources.enter_context(spinning(self.node))

    def collect(self, topic, typename, qos=None):
        """A list that fills with the topic's messages."""
        messages = []
        subscription = self.node.create_subscription(
            interface_class(typename), topic, messages.append, qos or QoSProfile(depth=100)
        )
        wait_for(lambda: self.node.count_publishers(subscription.topic_name), f"{topic} to appear")
        return messages

    def publisher(self, topic, typename, qos=10):
        """Returns once a node has subscribed."""
        publisher = self.node.create_publisher(interface_class(typename), topic, qos)
        wait_for(publisher.get_subscription_count, f"a subscriber to {topic}")
        return publisher

    def call(self, service, typename, **fields):
        kind = interface_class(typename) if isinstance(typename, str) else typename
        client = self.node.create_client(kind, service)
        assert client.wait_for_service(TIMEOUT_S), f"no service {service}"
        # The server may discover the client later than the client did the server, and a reply
        # that it sends before then is lost.
        time.sleep(0.5)
        future = client.call_async(kind.Request(**fields))
        wait_for(future.done, f"a reply from {service}", period_s=0.02)
        return future.result()

    def transition(self, node, name):
        transition = Transition(id=getattr(Transition, f"TRANSITION_{name.upper()}"))
        return self.call(
            f"{node}/change_state", "lifecycle_msgs/srv/ChangeState", transition=transition
        ).success

    def set_parameters(self, node, **values):
        parameters = [Parameter(name, value=values[name]).to_parameter_msg() for name in values]
        return self.call(
            f"{node}/set_parameters_atomically", SetParametersAtomically, parameters=parameters
        ).result

    def status(self, node, condition=lambda status: True, meanwhile=lambda: None):
        """The node's next diagnostics that meet the condition."""
        self.monitor.statuses.pop(node, None)

        def matching():
            status = self.monitor.statuses.get(node)
            return status if status and condition(status) else None

        try:
            return wait_for(matching, f"diagnostics of {node}", meanwhile)
        except AssertionError as error:
            raise AssertionError(f"{error}; last: {self.monitor.statuses.get(node)}") from None

    def await_active(self, *nodes):
        for node in nodes:
            self.monitor.statuses.pop(node, None)
        wait_for(lambda: self.monitor.all_active(nodes), f"{nodes} to be active")

    def __exit__(self, *_):
        self._resources.close()


class Process(AbstractContextManager):
    """A command in a process group of its own, as a shell would start it."""

    def __init__(self, command, log_file, **options):
        self._log_file = log_file
        with log_file.open("wb") as output:
            self.popen = subprocess.Popen(
                command, stdout=output, stderr=output, preexec_fn=os.setpgrp, **options
            )

    @property
    def log(self):
        return self._log_file.read_text()

    def child(self, node):
        """The running child that is the node of this name."""
        children = psutil.Process(self.popen.pid).children()
        alive = (one for one in children if one.status() != psutil.STATUS_ZOMBIE)
        return next(
            (one for one in alive if node in (Path(word).name for word in one.cmdline())), None
        )

    def ctrl_c(self):
        os.killpg(self.popen.pid, signal.SIGINT)
        return self.popen.wait(TIMEOUT_S)

    def __exit__(self, *_):
        if self.popen.poll() is None:
            self.ctrl_c()
        print(self.log[-5000:])


def run_graph(log_file, *assignments):
    return Process([*LITTER, "run", *TEST_SETTINGS, *assignments], log_file)
