"""Lists are written by hand, so that the right figures are known."""

from dataclasses import replace

import numpy as np
import pytest

from litter_lab.simulator.dive import Dive
from litter_lab.simulator.meshes import revolve, surface
from litter_lab.simulator.poses import pose
from litter_lab.simulator.scene import Scene
from litter_lab.simulator.seabed import Seabed
from litter_lab.simulator.settings import DiveSettings
from litter_lab.trials.grasps import try_grasp
from litter_lab.trials.scores import score_dive
from litter_perception.fusion.target import Grasp, SensorStatus, Target, TargetList

CAN, ROPE, FISH, NOWHERE = (2, 0, 0.05), (4, 0, 0.05), (6, 0, 0.5), (8, 0, 0)
DOWN = np.diag([1.0, -1, -1])


@pytest.fixture(scope="module")
def dive():
    """Three cylinders, 10 cm thick and 30 cm long, in a world that is `odom`."""
    dive = Dive(DiveSettings(duration_s=10, litter=False))
    dive.scene = Scene(Seabed(np.random.default_rng(0), relief_m=0))
    dive.odom_tform_world = lambda time_s: np.eye(4)
    mesh = surface(revolve(np.array([-0.15, 0.15]), np.array([0.05, 0.05]), 41))
    for kind, place_m in (("can", CAN), ("rope", ROPE), ("fish", FISH)):
        dive.scene.add(kind, mesh, pose(place_m))
    return dive


def target(id, place_m, handling="collect", grasp=None):
    place_m, origin_m = np.array(place_m, float), np.array([0, 0, 1.0])
    bearing = (place_m - origin_m) / np.linalg.norm(place_m - origin_m)
    return Target(
        id, "metal", {}, 1.0, handling, place_m, np.eye(3) * 0.01**2, None, None, origin_m,
        bearing, None, True, False, 0, 0, grasp,
    )  # fmt: skip


def score(dive, lists):
    stamps_ns, ok = [dive.stamp_ns(0.25 * i) for i in range(len(lists))], SensorStatus("ok")
    published = [
        TargetList(ns, "odom", tuple(replace(one, last_seen_ns=ns) for one in targets), ok, ok)
        for ns, targets in zip(stamps_ns, lists, strict=True)
    ]
    return score_dive(dive, published, dive.scene.bodies)


def test_a_false_target_counts_though_it_was_in_one_list_only(dive):
    right = [target(1, CAN), target(2, ROPE, "hazard")]
    scores = score(dive, [right, [*right, target(3, NOWHERE)], right])
    assert (scores.right, scores.found) == ([True, False], [True, True])


def test_a_duplicate_and_a_hazard_to_collect_are_false(dive):
    scores = score(dive, [[target(1, CAN), target(2, (2.1, 0, 0.05)), target(3, ROPE)]])
    assert (scores.right, scores.found) == ([True, False, False], [True, False])


@pytest.mark.parametrize(("lists_astray", "right"), [(8, True), (9, False)])
def test_a_target_may_be_astray_for_two_seconds(dive, lists_astray, right):
    lists = [[target(1, (2, 0, 0.45))]] * lists_astray + [[target(1, CAN)]] * 20
    assert score(dive, lists).right == [right]


def test_a_new_id_is_a_switch_and_a_gap_is_not(dive):
    lists = [[target(1, CAN)], [], [target(1, CAN)], [target(2, CAN)]]
    assert score(dive, lists).id_switches == 1


def test_a_fish_counts_though_its_target_was_put_on_the_seabed_behind_it(dive):
    assert score(dive, [[target(1, (12, 0, 0))]]).fish_collected == [True]
    assert score(dive, [[target(1, (12, 2, 0))]]).fish_collected == [False]


def test_coverage_is_the_share_of_lists_whose_ellipsoid_holds_the_truth(dive):
    # Its radius is 2.8 cm.
    lists = [[target(1, (2 + error_m, 0, 0.05))] for error_m in (0, 0.02, 0.027, 0.029)]
    assert score(dive, lists).covered_in_view == [0.75]


@pytest.mark.parametrize(
    ("z_m", "turn_deg", "width_m", "depth_m", "result"),
    [
        (0.1, 0, 0.1, 0.05, "holds"),
        (0.1, 0, 0.1, 0.01, "too shallow"),
        (0.1, 0, 0.1, 0.12, "in the seabed"),
        (0.1, 90, 0.1, 0.05, "too narrow"),
        (0.14, 0, 0.1, 0.09, "off the object"),
        (0.05, 0, 0.1, 0.0, "off the object"),
    ],
)
def test_a_grasp_holds_only_around_the_material(dive, z_m, turn_deg, width_m, depth_m, result):
    rotation = pose(yaw=np.radians(turn_deg))[:3, :3] @ DOWN
    grasp = Grasp(np.array([2, 0, z_m]), rotation, width_m, depth_m)
    assert try_grasp(grasp, dive, dive.scene.body(1), 0) == result
    assert score(dive, [[target(1, CAN, grasp=grasp)]]).grasps_hold == [result == "holds"]
