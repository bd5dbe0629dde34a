"""Publishes a node's status on `/diagnostics`, and logs each problem when it first appears."""

import os
import re
import socket
from collections.abc import Mapping, Sequence

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from litter_ros.outputs import RELIABLE

DIAGNOSTICS_PERIOD_S = 1.0


def identity() -> dict[str, str]:
    """The values by which each status says which process sent it."""
    return {"host": socket.gethostname(), "pid": str(os.getpid())}


def read_values(status: DiagnosticStatus) -> dict[str, str]:
    return {pair.key: pair.value for pair in status.values}


class Diagnostics:
    def __init__(self, node: Node, name: str = "") -> None:
        """`name` is that of the status, if it is not the node's own."""
        self._node, self._name = node, name or node.get_fully_qualified_name()
        self._log_prefix = f"{name}: " if name else ""
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", RELIABLE)
        self._logged: set[str] = set()

    def report(
        self, problems: Sequence[str], values: Mapping[str, object], *, error: str = ""
    ) -> None:
        """The level is ERROR with an `error`, and else WARN with any `problems`."""
        # A problem whose figures change is still the same problem.
        kinds = {re.sub(r"\b[\d.,]+\b", "", one): one for one in (error, *problems) if one}
        for kind in kinds.keys() - self._logged:
            if kinds[kind] == error:
                self._node.get_logger().error(self._log_prefix + error)
            else:
                self._node.get_logger().warning(self._log_prefix + kinds[kind])
        self._logged = set(kinds)
        level = DiagnosticStatus.WARN if problems else DiagnosticStatus.OK
        message = "; ".join(filter(None, (error, *problems))) or "ok"
        self.publish(DiagnosticStatus.ERROR if error else level, message, values)

    def publish(self, level: bytes, message: str, values: Mapping[str, object]) -> None:
        pairs = {**values, **identity()}
        status = DiagnosticStatus(
            level=level,
            name=self._name,
            message=message,
            hardware_id="litter",
            values=[KeyValue(key=key, value=str(value)) for key, value in pairs.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)
