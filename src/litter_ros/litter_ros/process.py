"""Runs one node as a process, from start to a prompt and clean exit."""

import faulthandler
import os
import sys
import time
from threading import Event, Thread
from typing import Any, NoReturn

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.lifecycle import TransitionCallbackReturn
from rclpy.signals import SignalHandlerOptions

from litter_perception.errors import LitterError
from litter_ros.environment import require_log_folder
from litter_ros.respawn import CANNOT_START, FAULTY
from litter_ros.shared_memory import free_abandoned_segments
from litter_ros.stage_node import StageNode
from litter_ros.stalls import CHECK_PERIOD_S
from litter_ros.twins import claim_name

STOP_CHECK_S = 0.1
LAST_WORDS_S = 0.5


def run_node(node_class: type[StageNode[Any]], stop: Event) -> NoReturn:
    if stop.is_set():
        sys.exit()
    free_abandoned_segments()
    try:
        require_log_folder()
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = node_class()
        _claim = claim_name(node.get_fully_qualified_name())
    except LitterError as error:
        print(error, file=sys.stderr)
        sys.exit(CANNOT_START)
    Thread(target=_guard, args=(node, stop), name="watchdog", daemon=True).start()
    started = not node.settings.autostart or _activate(node)
    if started:
        _spin(node, stop)
    node.halt()
    node.destroy_node()
    rclpy.shutdown()
    sys.stdout.flush()
    # A network that is still running cannot be interrupted, and would crash Python's own exit.
    os._exit(0 if started else CANNOT_START)


def _guard(node: StageNode[Any], stop: Event) -> None:
    """Ends the process for a fault that it cannot get over. The launcher sees its status."""
    while not stop.wait(CHECK_PERIOD_S):
        if (fault := node.check()) and fault.exit_status:
            if fault.exit_status == FAULTY:
                faulthandler.dump_traceback()
            time.sleep(LAST_WORDS_S)
            os._exit(fault.exit_status)


def _activate(node: StageNode[Any]) -> bool:
    steps = (node.trigger_configure, node.trigger_activate)
    return all(step() == TransitionCallbackReturn.SUCCESS for step in steps)


def _spin(node: StageNode[Any], stop: Event) -> None:
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not stop.is_set():
        executor.spin_once(STOP_CHECK_S)
