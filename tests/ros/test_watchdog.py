"""A stage that hangs or always fails is an error and ends; a slow or starved one does not."""

import os
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress

import numpy as np
import psutil
import pytest
from rclpy.node import Node

from litter_perception.errors import InputError
from litter_perception.messages.images import IMAGE_TYPE
from litter_ros import watchdog
from litter_ros.diagnostics import Diagnostics
from litter_ros.respawn import CANNOT_START, FAULTY
from litter_ros.stalls import Stall
from ros.live import Process, image_message, node_command, wait_for

HANGING_NODE = """
import sys, time
from litter_ros.process import run_node
from litter_ros.sensor_node import SensorNode
from litter_ros.signals import watch_for_stop

class Hanging(SensorNode):
    default_name, input_types = "sonar_segmenter", ("sensor_msgs/msg/Image",)

    def load(self):
        pass

    def process(self, message):
        time.sleep(1000)

run_node(Hanging, watch_for_stop())
"""


@pytest.fixture
def dog(monkeypatch):
    """With a tenth of the limits."""
    for name in ("SUSPECT_S", "LIMIT_S", "GRACE_S", "FAILING_S"):
        monkeypatch.setattr(watchdog, name, getattr(watchdog, name) / 10)
    return watchdog.Watchdog()


@contextmanager
def working(dog, step):
    done = threading.Event()

    @dog.watching("a keyframe")
    def work():
        while not done.is_set():
            step()

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def fail(dog, error):
    with suppress(Exception), dog.watching("a ping"):
        raise error


def test_slow_job_is_not_ended_and_may_then_be_slow_again(dog):
    with dog.watching("a keyframe"):
        pass
    with working(dog, lambda: None):
        assert wait_for(dog.check, "an error").exit_status is None
    assert dog.check() is None
    started_s = time.process_time()
    with working(dog, lambda: None):
        fault = wait_for(dog.check, "an error")
    assert "hung: a keyframe" in fault.cause
    assert time.process_time() - started_s > 2 * watchdog.LIMIT_S


def test_job_that_was_quick_and_now_computes_for_ever_is_ended(dog):
    with dog.watching("a keyframe"):
        pass
    with working(dog, lambda: None):
        wait_for(lambda: (fault := dog.check()) and fault.exit_status == FAULTY, "the verdict")


@pytest.mark.parametrize(("error", "status"), [(KeyError("x"), FAULTY), (InputError("x"), None)])
def test_only_a_stages_own_failure_calls_for_a_restart_and_one_success_clears_it(
    dog, error, status
):
    fail(dog, error)
    assert dog.check() is None
    assert wait_for(dog.check, "an error", lambda: fail(dog, error)).exit_status == status
    with dog.watching("a ping"):
        pass
    assert dog.check() is None


def test_time_that_a_busy_machine_takes_is_not_counted():
    core = {min(os.sched_getaffinity(0))}
    with ExitStack() as stack:
        _, starved = loops = [psutil.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(2)]
        for loop in loops:
            stack.callback(loop.wait)
            stack.callback(loop.kill)
            loop.cpu_affinity(core)
        starved.nice(19)
        stall, before_s = Stall(starved.pid, 0), sum(starved.cpu_times())
        for _ in range(10):
            time.sleep(0.1)
            stall.update()
        assert stall.idle_s == 0
        assert stall.stuck_s <= sum(starved.cpu_times()) - before_s + 0.02


def test_node_whose_stage_hangs_says_so_and_ends_to_be_restarted(probe, tmp_path):
    with Process([sys.executable, "-c", HANGING_NODE], tmp_path / "log") as node:
        sonar, ping = probe.publisher("/sonar/image", IMAGE_TYPE), np.zeros((2, 2), np.uint8)
        status = probe.status(
            "/sonar_segmenter",
            lambda status: status.is_error,
            lambda: sonar.publish(image_message(ping, time.time_ns())),
        )
        assert status.message.startswith("hung: the work on /sonar/image")
        assert wait_for(node.popen.poll, "its end") == FAULTY
    assert "in process" in node.log


def test_node_yields_to_an_older_twin_on_another_machine(ros_context, tmp_path, monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "topside")
    twin = Node("fusion", namespace="litter", context=ros_context)
    report = Diagnostics(twin).report
    with Process(node_command("fusion", state_file="none"), tmp_path / "log") as node:
        status = wait_for(node.popen.poll, "its end", lambda: report([], {"uptime_s": 1000}))
    twin.destroy_node()
    assert status == CANNOT_START
    assert "/litter/fusion is running already on topside" in node.log
