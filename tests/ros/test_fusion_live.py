"""The fusion node and the example planner, fed over DDS with what the segmenters would publish."""

import sys

import numpy as np

from litter_perception.messages.factory import read_time
from litter_perception.messages.images import IMAGE_TYPE, read_pixels
from litter_perception.messages.targets import DECISION_TYPE, EVENT_TYPE
from litter_perception.messages.transforms import read_xyz
from litter_ros.factory import make
from perception.fusion import tank
from ros.live import Process, node_command, wait_for
from ros.vehicle import Vehicle, await_targets

NODE = "/litter/fusion"
ROPE = tank.Ball((1.9, 0.25, 0.05), "rope", None)
TOO_WIDE = tank.Ball((2.0, -0.65, 0.12), "rubber", "tire", radius_m=0.12)
NEAR, FAR = tank.Ball((2.2, -0.1, 0.05)), tank.Ball((2.35, 0.55, 0.05), "metal", "can")
BALLS = [ROPE, TOO_WIDE, NEAR, FAR]


def test_the_planner_gives_up_a_lost_target_for_the_next_and_its_mark_outlives_the_node(
    probe, tmp_path
):
    fusion = node_command("fusion", state_file=str(tmp_path / "state.json"))
    planner = [sys.executable, "-m", "litter_ros.example_planner"]
    with Process(fusion, tmp_path / "fusion.log") as node, Process(planner, tmp_path / "plan.log"):
        probe.await_active(NODE)
        lists = probe.collect("/litter/targets", "litter_msgs/msg/TargetArray")
        idle = wait_for(lambda: lists and lists[-1], "an empty list")
        assert (len(idle.targets), idle.camera.state, idle.sonar.state) == (0, "silent", "silent")
        others = [
            probe.collect(f"/litter/{topic}", typename)
            for topic, typename in (
                ("fused/mask", IMAGE_TYPE),
                ("detections_3d", "vision_msgs/msg/Detection3DArray"),
                ("markers", "visualization_msgs/msg/MarkerArray"),
            )
        ]
        vehicle = Vehicle(probe, BALLS)
        first = await_targets(lists, vehicle, BALLS)
        assert abs(read_time(first.header.stamp) - tank.START_NS) < 600e9
        masks, detections, markers = others
        wait_for(
            lambda: all(others) and len(detections[-1].detections) == 4, "outputs", vehicle.step
        )
        assert set(np.unique(read_pixels(masks[-1]))) == {0, 1, 2, 3, 4}
        # One that clears, a body and a label for each target, and a grasp for all but the rope.
        wait_for(lambda: len(markers[-1].markers) == 1 + 2 * len(BALLS) + 3, "markers")

        grasps = probe.collect("/grasp", "geometry_msgs/msg/PoseStamped")
        odometry = probe.publisher("/odom", "nav_msgs/msg/Odometry")
        done = probe.publisher("/grasp_done", "std_msgs/msg/Bool")
        at_origin = make("nav_msgs/msg/Odometry", header=first.header)

        def goes_for(ball):
            return (
                grasps
                and np.linalg.norm(read_xyz(grasps[-1].pose.position) - ball.position_m) < 0.08
            )

        wait_for(lambda: grasps, "a grasp", lambda: odometry.publish(at_origin))
        assert goes_for(NEAR)
        (chosen,) = (one for one in first.targets if one.label == "plastic")
        aborts = probe.collect("/grasp_abort", "std_msgs/msg/String")
        vehicle.balls = [ROPE, TOO_WIDE, FAR]
        wait_for(lambda: aborts, "the abort", vehicle.step)
        assert aborts[0].data.startswith(f"Giving up target {chosen.id}: ")
        wait_for(lambda: goes_for(FAR), "the next grasp", vehicle.step)
        done.publish(make("std_msgs/msg/Bool", data=False))
        await_targets(lists, vehicle, [ROPE, TOO_WIDE])
        refusal = probe.call(
            "/litter/mark_target", "litter_msgs/srv/MarkTarget", id=99, mark="ignored"
        )
        assert (refusal.success, refusal.message) == (False, "there is no target 99")
        assert node.ctrl_c() == 0

    with Process(fusion, tmp_path / "again.log"):
        lists.clear()
        again = await_targets(lists, vehicle, [ROPE, TOO_WIDE])
        assert {one.id for one in again.targets} < {one.id for one in first.targets}
        assert probe.call("/litter/reset_targets", "std_srvs/srv/Trigger").success
        await_targets(lists, vehicle, [ROPE, TOO_WIDE, FAR])


def test_each_change_is_published_at_once_with_its_event_and_decision(probe, tmp_path):
    settings = {"state_file": "none", "publish_hz": 0.001, "approval": "pilot"}
    with Process(node_command("fusion", **settings), tmp_path / "log"):
        probe.await_active(NODE)
        lists = probe.collect("/litter/targets", "litter_msgs/msg/TargetArray")
        events = probe.collect("/litter/target_events", EVENT_TYPE)
        decisions = probe.collect("/litter/decisions", DECISION_TYPE)
        vehicle = Vehicle(probe, [NEAR])

        def seen_by_both():
            targets = lists[-1].targets if lists else []
            return len(targets) == 1 and targets[0].seen_by_camera and targets[0].seen_by_sonar

        wait_for(seen_by_both, "a target", vehicle.step)
        (target,) = lists[-1].targets
        assert target.handling == "inspect"

        def decide(action):
            service = "litter_msgs/srv/DecideTarget"
            return probe.call("/litter/decide_target", service, id=target.id, action=action)

        assert not decide("eat").success
        assert decide("confirm").success
        wait_for(lambda: lists[-1].targets[0].approved, "the approval")
        assert decide("reject").success
        wait_for(lambda: not lists[-1].targets and len(decisions) == 2, "the rejection")
        wait_for(lambda: events[-1].fate == "rejected", "its event")
    assert [one.action for one in decisions] == ["confirm", "reject"]
    assert (events[0].fate, events[0].target.id) == ("listed", target.id)
