"""Watches the nodes from outside, through `/diagnostics`."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from threading import Event

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node
from rclpy.utilities import remove_ros_args

from litter_ros.diagnostics import read_values
from litter_ros.outputs import RELIABLE
from litter_ros.session import session


@dataclass(frozen=True)
class Status:
    message: str
    values: dict[str, str]
    is_error: bool = False


class Monitor:
    def __init__(self, node: Node) -> None:
        self.statuses: dict[str, Status] = {}
        """The latest of each node, by its full name."""
        node.create_subscription(DiagnosticArray, "/diagnostics", self._receive, RELIABLE)

    def all_active(self, names: Iterable[str]) -> bool:
        return all(
            name in self.statuses and self.statuses[name].values.get("state") == "active"
            for name in names
        )

    def _receive(self, report: DiagnosticArray) -> None:
        for status in report.status:
            is_error = status.level == DiagnosticStatus.ERROR
            self.statuses[status.name] = Status(status.message, read_values(status), is_error)


def main(stop: Event) -> None:
    """Ends once the nodes whose full names are its arguments are all active."""
    with session("wait_until_active") as node:
        monitor = Monitor(node)
        while not (stop.is_set() or monitor.all_active(remove_ros_args(sys.argv)[1:])):
            rclpy.spin_once(node, timeout_sec=0.2)
