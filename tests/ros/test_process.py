"""How a node's process ends, and what it leaves behind."""

import signal
import subprocess
import sys
from pathlib import Path

import psutil

from litter_ros.signals import GRACE_S
from ros.live import TIMEOUT_S, Process, node_command, shared_memory_of, wait_for

STUCK_IN_C = """
import ctypes
from litter_ros.signals import watch_for_stop
watch_for_stop()
print(flush=True)
ctypes.CDLL(None).sleep(1000)
"""


def fusion(log_file):
    return Process(node_command("fusion", state_file="none"), log_file)


def test_ctrl_c_during_the_imports_is_silent(ros_context, tmp_path):
    with fusion(tmp_path / "log") as node:
        libraries = Path(f"/proc/{node.popen.pid}/maps")
        wait_for(lambda: "numpy" in libraries.read_text(), "the first imports", period_s=0.005)
        assert node.ctrl_c() == 0
    assert node.log == ""


def test_process_that_never_returns_to_python_still_ends_after_its_grace():
    assert GRACE_S < 2
    with subprocess.Popen([sys.executable, "-c", STUCK_IN_C], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT_S) == 0


def test_killed_nodes_shared_memory_is_freed_by_the_next_and_a_living_ones_is_kept(probe, tmp_path):
    with fusion(tmp_path / "killed.log") as node:
        probe.await_active("/litter/fusion")
        abandoned = shared_memory_of(psutil.Process(node.popen.pid))
        node.popen.kill()
        node.popen.wait()
    with fusion(tmp_path / "next.log"):
        wait_for(lambda: not any(map(Path.exists, abandoned)), "the memory to be freed")
    assert all(map(Path.exists, shared_memory_of(psutil.Process())))
