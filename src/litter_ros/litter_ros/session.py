"""A plain node for the length of a command."""

import os
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from litter_ros.environment import dds_environment, require_log_folder
from litter_ros.signals import interrupt_once


@contextmanager
def session(name: str, *, use_sim_time: bool = False) -> Iterator[Node]:
    require_log_folder()
    os.environ.update(dds_environment(os.environ))
    interrupt_once()
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    node = Node(
        f"litter_{name}_{os.getpid()}",
        parameter_overrides=[Parameter("use_sim_time", value=use_sim_time)],
    )
    try:
        yield node
    finally:
        node.destroy_node()
        rclpy.try_shutdown()


@contextmanager
def spinning(node: Node) -> Iterator[None]:
    """Runs the node's callbacks on a thread of their own."""
    executor, done = SingleThreadedExecutor(context=node.context), threading.Event()
    executor.add_node(node)

    def spin() -> None:
        while not done.is_set():
            executor.spin_once(timeout_sec=0.1)

    thread = threading.Thread(target=spin, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        executor.remove_node(node)


def isolate() -> None:
    """Keeps this process and its children off the network, and off a vehicle's own graph."""
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)
    os.environ["ROS_DOMAIN_ID"] = str(random.randint(60, 99))
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
