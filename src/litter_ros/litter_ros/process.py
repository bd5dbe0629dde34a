"""Runs one node as a process, from start to a prompt and clean exit."""

import os
import sys
from contextlib import suppress
from typing import Any, NoReturn

import rclpy
from rclpy.lifecycle import TransitionCallbackReturn
from rclpy.signals import SignalHandlerOptions

from litter_perception.errors import LitterError
from litter_ros.respawn import CANNOT_START
from litter_ros.signals import interrupt_once
from litter_ros.stage_node import StageNode


def run_node(node_class: type[StageNode[Any]]) -> NoReturn:
    """The `main` of every node."""
    interrupt_once()
    status, node = 0, None
    with suppress(KeyboardInterrupt):
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        try:
            node = node_class()
        except LitterError as error:
            print(error, file=sys.stderr)
        if node is None or (node.settings.autostart and not _activate(node)):
            status = CANNOT_START
        else:
            rclpy.spin(node)
    if node is not None:
        node.halt()
        node.destroy_node()
    rclpy.try_shutdown()
    sys.stdout.flush()
    # A network that is still running cannot be interrupted, and would crash Python's own exit.
    os._exit(status)


def _activate(node: StageNode[Any]) -> bool:
    steps = (node.trigger_configure, node.trigger_activate)
    return all(step() == TransitionCallbackReturn.SUCCESS for step in steps)
