"""Publishes a node's status on `/diagnostics`, and logs each problem when it first appears."""

import re
from collections.abc import Mapping, Sequence

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from litter_ros.outputs import RELIABLE

DIAGNOSTICS_PERIOD_S = 1.0


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", RELIABLE)
        self._warned: set[str] = set()

    def report(self, problems: Sequence[str], values: Mapping[str, object]) -> None:
        # A problem whose figures change is still the same problem.
        kinds = {re.sub(r"\b[\d.,]+\b", "", problem): problem for problem in problems}
        for kind in kinds.keys() - self._warned:
            self._node.get_logger().warning(kinds[kind])
        self._warned = set(kinds)
        level = DiagnosticStatus.WARN if problems else DiagnosticStatus.OK
        self._publish(level, "; ".join(problems) or "ok", values)

    def report_failure(self, cause: str, values: Mapping[str, object]) -> None:
        self._publish(DiagnosticStatus.ERROR, cause, values)

    def _publish(self, level: bytes, message: str, values: Mapping[str, object]) -> None:
        status = DiagnosticStatus(
            level=level,
            name=self._node.get_fully_qualified_name(),
            message=message,
            hardware_id="litter",
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)
