"""The fusion node on a vehicle whose TF, calibration, clocks or sensors fail."""

from contextlib import contextmanager

import numpy as np
import pytest

from perception.fusion.tank import Ball, changed, same, shifted
from ros.live import Process, node_command, wait_for
from ros.vehicle import HERE_M, Vehicle, await_targets

NODE = "/litter/fusion"
BALLS = [Ball((2.3, 0.3, 0.05))]


@contextmanager
def fusion(probe, folder, **parameters):
    """Gives the lists of targets that the node publishes."""
    with Process(node_command("fusion", state_file="none", **parameters), folder / "log") as node:
        probe.await_active(NODE)
        yield probe.collect("/litter/targets", "litter_msgs/msg/TargetArray")
    assert "Traceback" not in node.log


@pytest.fixture
def lists(probe, tmp_path):
    with fusion(probe, tmp_path) as lists:
        yield lists


def await_complaint(probe, vehicle, words):
    probe.status(NODE, lambda status: words in status.message, vehicle.step)


def test_missing_tf_and_calibration_are_named_and_invent_nothing_until_they_come(probe, lists):
    vehicle = Vehicle(probe, BALLS)
    vehicle.odometry = None
    await_complaint(probe, vehicle, "from 'sonar' to 'odom'")
    assert not any(one.targets for one in lists)
    vehicle.odometry, vehicle.sonar = changed(child="/base_link"), None
    vehicle.camera_info = changed(width=1280, height=720)
    await_complaint(probe, vehicle, "1280x720 but the image is 640x480")
    vehicle.camera_info = changed(matrix=np.zeros((3, 3)))
    await_complaint(probe, vehicle, "holds no calibration")
    assert not any(target.seen_by_camera for one in lists for target in one.targets)
    vehicle.camera_info = vehicle.sonar = same
    await_targets(lists, vehicle, BALLS)


def test_failing_sensors_erase_no_target_and_a_jump_back_in_time_does(probe, lists):
    vehicle = Vehicle(probe, BALLS)
    (target,) = await_targets(lists, vehicle, BALLS).targets
    vehicle.balls, vehicle.camera, vehicle.sonar = [], changed(blind=True), None
    wait_for(
        lambda: (lists[-1].camera.state, lists[-1].sonar.state) == ("blind", "silent"),
        "both states",
        vehicle.step,
    )
    vehicle.sonar = shifted(7200)
    await_complaint(probe, vehicle, "+7200 s")
    assert [one.id for one in lists[-1].targets] == [target.id]
    vehicle.balls, vehicle.camera, vehicle.sonar, vehicle.time_s = BALLS, same, same, -100.0
    wait_for(lambda: [one for one in lists[-1].targets if one.id > target.id], "ids", vehicle.step)
    await_targets(lists, vehicle, BALLS)


def test_without_any_tf_mountings_give_targets_relative_to_the_vehicle(probe, tmp_path):
    mountings = [
        "base_link camera_optical 0.2 0.1 0 -1.955 0 -1.571",
        "base_link sonar 0.1 -0.15 0.05 0 0.384 0",
    ]
    with fusion(probe, tmp_path, target_frame="base_link", mountings=mountings) as lists:
        vehicle = Vehicle(probe, BALLS, mounted=False)
        vehicle.odometry = None
        assert await_targets(lists, vehicle, BALLS, HERE_M).header.frame_id == "base_link"
