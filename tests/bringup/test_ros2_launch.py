"""The launch files as a user types them."""

import subprocess

import pytest

pytest.importorskip("ros2launch", reason="needs a ROS 2 installation")

from litter_lab.recordings.bags import BagReader
from litter_lab.simulator.recording import record_dive
from litter_lab.simulator.settings import DiveSettings
from ros.fixtures import prepare, probe, ros_context
from ros.live import TEST_SETTINGS, TIMEOUT_S, Process, wait_for

__all__ = ["probe", "ros_context"]

LAUNCH = ["ros2", "launch", "litter_bringup"]
SONAR_ONLY = [*TEST_SETTINGS, "camera:=none"]


def test_arguments_are_listed_and_a_misspelt_one_is_refused(ros_context):
    def launch(argument):
        command = [*LAUNCH, "auv.launch.py", argument]
        return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S)

    assert "/sonar/image" in launch("--show-args").stdout
    refused = launch("sonr:=none")
    assert refused.returncode == 1
    assert "did you mean 'sonar'" in refused.stdout + refused.stderr


def test_parameter_file_is_read_and_a_killed_node_returns_to_active(probe, tmp_path):
    prepare()
    (tmp_path / "auv.yaml").write_text("/**/sonar_segmenter: {ros__parameters: {topic: /aris}}")
    command = [*LAUNCH, "auv.launch.py", *SONAR_ONLY, f"params_file:={tmp_path / 'auv.yaml'}"]
    with Process(command, tmp_path / "log") as launch:
        probe.status("/litter/sonar_segmenter", lambda status: "/aris" in status.message)
        killed = launch.child("fusion")
        killed.kill()
        wait_for(lambda: launch.child("fusion") not in (None, killed), "a new node")
        probe.await_active("/litter/fusion")
        assert launch.ctrl_c() == 0
    assert launch.log.count("process has finished cleanly") == 3


def test_replay_loses_no_ping_to_start_up_and_ends_with_its_bag(ros_context, tmp_path):
    prepare()
    record_dive(DiveSettings(duration_s=4, camera_hz=1, sonar_hz=2), tmp_path)
    arguments = [f"bag:={tmp_path / 'bag'}", "player:=litter", f"record:={tmp_path / 'live'}"]
    command = [*LAUNCH, "replay.launch.py", *SONAR_ONLY, *arguments]
    subprocess.run(command, check=True, timeout=2 * TIMEOUT_S)
    with BagReader(tmp_path / "bag") as played, BagReader(tmp_path / "live" / "bag") as recorded:
        first_ping = next(played.records(["/sonar/image"])).read()
        first_result = next(recorded.records(["/litter/sonar/segmentation"])).read()
    assert first_result.header.stamp.nanosec == first_ping.header.stamp.nanosec
    assert first_result.header.stamp.sec == first_ping.header.stamp.sec


def test_simulated_dive_reaches_fusion(probe, tmp_path):
    prepare()
    command = [*LAUNCH, "sim.launch.py", *SONAR_ONLY, "rviz:=false", "duration_s:=3"]
    with Process(command, tmp_path / "log"):
        targets = probe.collect("/litter/targets", "litter_msgs/msg/TargetArray")
        wait_for(lambda: targets and targets[-1].sonar.state == "ok", "a working sonar")
