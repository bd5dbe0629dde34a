"""Runs one node as a process, from start to a prompt and clean exit."""

import os
import sys
from threading import Event
from typing import Any, NoReturn

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.lifecycle import TransitionCallbackReturn
from rclpy.signals import SignalHandlerOptions

from litter_perception.errors import LitterError
from litter_ros.respawn import CANNOT_START
from litter_ros.shared_memory import free_abandoned_segments
from litter_ros.stage_node import StageNode

STOP_CHECK_S = 0.1


def run_node(node_class: type[StageNode[Any]], stop: Event) -> NoReturn:
    if stop.is_set():
        sys.exit()
    free_abandoned_segments()
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = node_class()
    except LitterError as error:
        print(error, file=sys.stderr)
        sys.exit(CANNOT_START)
    started = not node.settings.autostart or _activate(node)
    if started:
        _spin(node, stop)
    node.halt()
    node.destroy_node()
    rclpy.shutdown()
    sys.stdout.flush()
    # A network that is still running cannot be interrupted, and would crash Python's own exit.
    os._exit(0 if started else CANNOT_START)


def _activate(node: StageNode[Any]) -> bool:
    steps = (node.trigger_configure, node.trigger_activate)
    return all(step() == TransitionCallbackReturn.SUCCESS for step in steps)


def _spin(node: StageNode[Any], stop: Event) -> None:
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not stop.is_set():
        executor.spin_once(STOP_CHECK_S)
