"""Refuses a second node of one name. Two would interleave their lists, and share target ids."""

import hashlib
import os
import socket
import time

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node

from litter_perception.errors import SettingsError
from litter_ros.diagnostics import identity, read_values
from litter_ros.outputs import RELIABLE

_CURE = "stop that graph, or give this one another namespace:="


def claim_name(full_name: str) -> socket.socket:
    """Holds the name on this machine at once, until the result is closed or the process ends.

    Like DDS, an abstract socket's name is shared by containers on one network, and leaves no file.
    """
    name = f"{os.environ.get('ROS_DOMAIN_ID') or 0}{full_name}"
    claim = socket.socket(socket.AF_UNIX)
    try:
        claim.bind(b"\0litter-" + hashlib.sha256(name.encode()).digest())
    except OSError:
        claim.close()
        raise SettingsError(f"{full_name} is running already on this machine; {_CURE}") from None
    return claim


class TwinWatch:
    """Finds a twin on another machine. The graph lists killed nodes too, so it has to speak."""

    def __init__(self, node: Node) -> None:
        self._node, self._started_s = node, time.monotonic()
        self._is_listening = False
        self.refusal = ""
        """Set once a twin is heard that has run for longer, and so has the right to stay."""

    def values(self) -> dict[str, object]:
        return {"uptime_s": round(time.monotonic() - self._started_s, 1)}

    def look(self) -> None:
        """Call it now and then."""
        if not self._is_listening and self._is_listed_twice():
            self._is_listening = True
            self._node.create_subscription(DiagnosticArray, "/diagnostics", self._hear, RELIABLE)

    def _is_listed_twice(self) -> bool:
        name = self._node.get_name(), self._node.get_namespace()
        return self._node.get_node_names_and_namespaces().count(name) > 1

    def _hear(self, report: DiagnosticArray) -> None:
        for status in report.status:
            values = read_values(status)
            if status.name != self._node.get_fully_qualified_name() or "uptime_s" not in values:
                continue
            is_older = float(values["uptime_s"]) > time.monotonic() - self._started_s
            is_own = identity().items() <= values.items()
            if is_older and not is_own and self._is_listed_twice():
                self.refusal = f"{status.name} is running already on {values.get('host')}; {_CURE}"
