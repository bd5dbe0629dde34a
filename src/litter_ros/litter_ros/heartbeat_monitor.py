"""Speaks on `/diagnostics` for a node or recorder that is dead or frozen, and ends a frozen one.

A node's own watchdog cannot: it stops with the process, and while C code holds Python's lock.
Both launchers start this beside the nodes, and start again what it ends.
"""

import os
import socket
import time
from contextlib import suppress
from dataclasses import dataclass
from threading import Event

import psutil
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from litter_ros.diagnostics import DIAGNOSTICS_PERIOD_S, Diagnostics, read_values
from litter_ros.stalls import CHECK_PERIOD_S, GRACE_S, LIMIT_S, Stall

SUSPECT_S = 1.5 * DIAGNOSTICS_PERIOD_S
COMPUTING_LIMIT_S = 30.0
"""A process that computes may only be slow, so it is given this long."""


@dataclass
class _Watched:
    process: psutil.Process
    is_active: bool
    heard_s: float
    stall: Stall | None = None
    reported_s: float = 0.0

    def fault(self) -> str | None:
        silent_s = time.monotonic() - self.heard_s
        if silent_s < SUSPECT_S:
            return None
        with suppress(OSError, psutil.Error):
            if self.process.is_running() and self.process.status() != psutil.STATUS_ZOMBIE:
                # Loading a model may silence a node for a long time.
                return self._freeze(silent_s) if self.is_active else None
        return "its process has ended"

    def _freeze(self, silent_s: float) -> str | None:
        self.stall = self.stall or Stall(self.process.pid, SUSPECT_S)
        self.stall.update()
        if self.stall.idle_s > LIMIT_S + GRACE_S or self.stall.stuck_s > COMPUTING_LIMIT_S:
            self.process.kill()
        return f"hung: silent for {silent_s:.0f} s" if self.stall.stuck_s > LIMIT_S else None


class HeartbeatMonitor:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._watched: dict[str, _Watched] = {}
        self._speakers: dict[str, Diagnostics] = {}
        node.create_subscription(DiagnosticArray, "/diagnostics", self._hear, 1000)
        node.create_timer(CHECK_PERIOD_S, self._check)

    def _hear(self, report: DiagnosticArray) -> None:
        for status in report.status:
            values = read_values(status)
            namespace = status.name.rpartition("/")[0] or "/"
            if (
                namespace != self._node.get_namespace()
                or values.get("host") != socket.gethostname()
            ):
                continue
            with suppress(KeyError, ValueError, psutil.Error):
                process = psutil.Process(int(values["pid"]))
                # Only what the same launcher started is ever ended.
                if process.ppid() == os.getppid() and process.pid != os.getpid():
                    is_active = values.get("state") == "active"
                    self._watched[status.name] = _Watched(process, is_active, time.monotonic())
                    if status.name not in self._speakers:
                        self._speakers[status.name] = Diagnostics(self._node, status.name)

    def _check(self) -> None:
        for name, watched in self._watched.items():
            fault = watched.fault()
            if fault and time.monotonic() - watched.reported_s > DIAGNOSTICS_PERIOD_S:
                watched.reported_s = time.monotonic()
                self._speakers[name].report([], {"state": "silent"}, error=fault)


def main(stop: Event) -> None:
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = Node("heartbeat_monitor")
    HeartbeatMonitor(node)
    while not stop.is_set():
        rclpy.spin_once(node, timeout_sec=CHECK_PERIOD_S)
    node.destroy_node()
    rclpy.shutdown()
