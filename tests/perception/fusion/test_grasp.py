"""Solids of known size, drawn as the hulls of their projected points."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from perception.fusion import tank as rig
from perception.fusion.tank import Tank, instance, same


def cylinder(length_m, diameter_m, upright=False):
    turn, ends = np.meshgrid(np.linspace(0, 2 * np.pi, 40), (-length_m / 2, length_m / 2))
    round_m = diameter_m / 2 * np.cos(turn), diameter_m / 2 * np.sin(turn)
    parts = (*round_m, ends) if upright else (round_m[0], ends, round_m[1])
    return np.stack(parts, -1).reshape(-1, 3)


def passed(points_m, **settings):
    """The target of a solid on the seabed, once the vehicle has come from 3.2 m to 1.4 m."""
    points_m = points_m + np.array([3.2, 0.1, -points_m[:, 2].min()])

    def drawn(keyframe):
        seen = rig.PITCHED.inv().apply(points_m - tank.vehicle_m - rig.CAMERA_AT_M)
        pixels = (319.5, 239.5) - rig.FOCAL_PX * seen[:, 1:] / seen[:, :1]
        mask = np.zeros((rig.HEIGHT, rig.WIDTH), np.uint8)
        cv2.fillConvexPoly(mask, cv2.convexHull(np.rint(pixels * 16).astype(np.int32)), 1, shift=4)
        return replace(keyframe, instances=(instance(mask, keyframe.classes, "plastic"),))

    tank = Tank([], settings, camera=drawn, sonar=None, altitude=same)
    (target,) = tank.run(8, (0.23, 0, 0))
    return target


@pytest.mark.parametrize(
    ("points_m", "width_m", "height_m"),
    [
        (cylinder(0.28, 0.07), 0.07, 0.07),
        (cylinder(0.25, 0.07, upright=True), 0.07, 0.25),
        (cylinder(0.3, 0.26, upright=True), 0.26, 0.3),
        (cylinder(0.02, 0.25, upright=True), 0.25, 0.02),
    ],
    ids=["lying bottle", "standing bottle", "bucket", "plate"],
)
def test_the_height_is_measured_and_the_jaws_end_in_the_object(points_m, width_m, height_m):
    target = passed(points_m)
    grasp = target.grasp
    assert target.height_known and target.extent_m[2] == pytest.approx(height_m, abs=0.035)
    assert grasp.width_m == pytest.approx(width_m, abs=0.03)
    assert grasp.position_m[2] == pytest.approx(height_m, abs=0.03)
    assert grasp.rotation[:, 2] == pytest.approx([0, 0, -1])
    assert 0 < grasp.position_m[2] - grasp.depth_m < max(height_m - 0.02, 0.02)


def test_one_view_leaves_the_height_unknown():
    (target,) = Tank([rig.Ball((2.4, 0.3, 0.05))]).run(5)
    assert target.grasp and not target.height_known


def test_a_gripper_that_points_forward_takes_a_lying_bottle_by_its_end():
    grasp = passed(cylinder(0.28, 0.07), gripper_pitch_deg=0).grasp
    assert np.linalg.det(grasp.rotation) == pytest.approx(1)
    assert np.abs(grasp.rotation[:, 1:].T) == pytest.approx(np.eye(3)[:2], abs=0.1)
    assert abs(grasp.position_m[1] - 0.1) == pytest.approx(0.13, abs=0.025)
    assert grasp.position_m[2] == pytest.approx(0.035, abs=0.015)
    assert 0.05 < grasp.depth_m < 0.1


def test_what_is_wider_than_the_gripper_opens_has_no_grasp():
    target = passed(cylinder(0.3, 0.26, upright=True), gripper_opening_m=0.12)
    assert (target.handling, target.grasp) == ("collect", None) and "wider" in target.reason


def test_what_is_shaped_like_a_rope_is_not_collected_under_any_label():
    target = passed(cylinder(0.7, 0.025))
    assert target.handling == "inspect" and "rope" in target.reason
