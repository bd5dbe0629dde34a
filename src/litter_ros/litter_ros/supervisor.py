"""Starts the graph's processes without `ros2 launch`, and restarts one that ends."""

import ctypes
import logging
import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import IO

from litter_perception.errors import LitterError
from litter_ros.graph import NodeSpec, check_can_start, node_command
from litter_ros.respawn import CANNOT_START, RESPAWN_DELAY_S, is_restarted
from litter_ros.shared_memory import free_abandoned_segments
from litter_ros.signals import hold_signals

logger = logging.getLogger(__name__)

STOP_TIMEOUT_S = 10.0
_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl


class Supervisor(AbstractContextManager["Supervisor"]):
    def __init__(
        self,
        nodes: Sequence[NodeSpec],
        companions: Mapping[str, list[str]] | None = None,
        output: IO[bytes] | None = None,
    ) -> None:
        """The processes write to `output`, or else to this one's terminal."""
        check_can_start(nodes)
        self._nodes = {node.name: node for node in nodes}
        self._companions = companions or {}
        self._output = output
        self._due_s: dict[str, float] = {}
        self._restarted: set[str] = set()
        self.processes = {name: self._start(name) for name in (*self._nodes, *self._companions)}

    def tend(self) -> None:
        """Call it often. Raises if a node cannot start in the first place."""
        for name, process in list(self.processes.items()):
            status, is_node = process.poll(), name in self._nodes
            if status is None:
                continue
            if is_node and status == CANNOT_START and name not in self._restarted:
                raise LitterError(f"{name} cannot start, for the reason that it logged")
            if not is_restarted(status, is_node=is_node):
                logger.error("%s ended with status %d; the rest carries on.", name, status)
                del self.processes[name]
            elif name not in self._due_s:
                logger.warning("%s ended with status %d; restarting it.", name, status)
                self._due_s[name] = time.monotonic() + RESPAWN_DELAY_S
            elif time.monotonic() >= self._due_s[name]:
                del self._due_s[name]
                self._restarted.add(name)
                self.processes[name] = self._start(name)

    def __exit__(self, *_: object) -> None:
        for process in self.processes.values():
            process.terminate()
        deadline_s = time.monotonic() + STOP_TIMEOUT_S
        for process in self.processes.values():
            try:
                process.wait(max(0.0, deadline_s - time.monotonic()))
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
        free_abandoned_segments()

    def _start(self, name: str) -> subprocess.Popen[bytes]:
        if node := self._nodes.get(name):
            command = node_command(node.name, node.namespace, node.parameters)
            return self._spawn(command, node.environment, _prepare_node)
        return self._spawn(self._companions[name], {}, _end_with_parent)

    def _spawn(
        self, command: list[str], environment: Mapping[str, str], prepare: Callable[[], None]
    ) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            command,
            env={**os.environ, **environment},
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._output,
            preexec_fn=prepare,
        )


def _end_with_parent() -> None:
    """No node is left publishing targets if the supervisor is killed outright."""
    _prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))


def _prepare_node() -> None:
    _end_with_parent()
    hold_signals()  # so that Ctrl-C is clean even while Python itself starts
