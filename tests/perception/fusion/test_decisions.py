"""What a pilot decides, and what a planner is told of each target's fate."""

from dataclasses import replace

import numpy as np
import pytest

from litter_perception.errors import InputError
from litter_perception.geometry.transforms import Transform
from perception.fusion.tank import Ball, Tank, error_m, frame, mountings, same, stamp_ns

HERE, THERE = (2.6, 0.3, 0.05), (2.6, -0.4, 0.05)


def fates(tank):
    return [(event.fate, event.target.handling) for event in tank.fusion.take_events()]


def test_each_change_of_fate_is_told_once():
    tank = Tank([Ball(HERE)], sonar=None, altitude=same)
    tank.run(4)
    assert fates(tank) == [("listed", "collect")]
    tank.balls = []
    tank.run(10)
    assert fates(tank) == [("lost", "inspect")]
    tank.balls = [Ball(HERE)]
    (target,) = tank.run(5)
    tank.fusion.mark(target.id, "collected")
    assert fates(tank) == [("listed", "inspect"), ("changed", "collect"), ("collected", "collect")]


def test_a_merged_id_is_named_and_still_takes_a_mark():
    tank = Tank([Ball(HERE, sonar=None, echoes=False)], altitude=same)
    tank.run(3)
    tank.balls = [Ball(HERE, camera=None)]
    assert len(tank.run(1.2)) == 2
    tank.balls = [Ball(HERE)]
    (kept,) = tank.run(3)
    (merge,) = (event for event in tank.fusion.take_events() if event.fate == "merged")
    assert (merge.target.id, merge.merged_into, kept.id) == (2, 1, 1)
    tank.fusion.mark(2, "ignored")
    assert tank.targets == ()


def test_a_target_is_off_the_list_while_the_grippers_box_holds_it():
    tank = Tank([Ball(HERE)], {"exclusions": ("gripper 0 0 0 0.2 0.2 0.2",)})

    def reach(position_m):
        gripper = Transform("base_link", "gripper", position_m, (0, 0, 0, 1))
        tank.fusion.add_transforms([gripper], static=True)

    reach((0, 0, -0.5))
    (before,) = tank.run(3)
    fates(tank)
    reach((2.6, 0.3, -0.95))
    assert tank.targets == ()
    reach((0, 0, -0.5))
    assert [target.id for target in tank.targets] == [before.id]
    assert fates(tank) == [("excluded", "collect"), ("listed", "collect")]


def test_what_is_seen_through_a_box_is_listed_once_ranged_and_reported_until_then():
    settings = {"exclusions": ("base_link 0.7 0.14 -0.2 0.2 0.2 0.2",)}
    (target,) = Tank([Ball(HERE)], settings, altitude=same).run(4)
    assert error_m(target, HERE) < 0.02
    tank = Tank([Ball(HERE)], settings, sonar=None, altitude=same, mounted=mountings())
    assert tank.run(4) == ()
    assert "may be inside an exclusion box" in tank.list.camera.reason
    assert 0.1 < tank.list.camera.blocked_share < 0.4


def test_with_approval_by_a_pilot_nothing_else_is_collected_and_no_hazard_ever():
    tank = Tank([Ball(HERE), Ball(THERE, "rope", None)], {"approval": "pilot"})
    bottle, rope = tank.run(4)
    assert (bottle.handling, bottle.grasp) == ("inspect", None) and "approval" in bottle.reason
    for target in (bottle, rope):
        tank.fusion.decide(target.id, "confirm")
    bottle, rope = tank.targets
    assert (bottle.handling, rope.handling) == ("collect", "hazard") and bottle.grasp


def test_decisions_are_undone_in_turn_also_after_a_restart(tmp_path):
    tank = Tank([Ball(HERE)], state_path=tmp_path / "state.json")
    (target,) = tank.run(3)
    tank.fusion.decide(target.id, "relabel", "gillnet")
    tank.fusion.decide(target.id, "reject")
    tank = Tank(tank.balls, state_path=tank.state_path, tick=40)
    assert tank.run(4) == () and [one.id for one in tank.list.rejected] == [target.id]
    tank.fusion.decide(target.id, "undo")
    (net,) = tank.targets
    assert (net.label, net.model_label, net.handling) == ("gillnet", "plastic", "hazard")
    tank.fusion.decide(target.id, "undo")
    assert [(one.id, one.handling) for one in tank.targets] == [(target.id, "collect")]
    with pytest.raises(InputError, match="nothing has been decided"):
        tank.fusion.decide(target.id, "undo")


def test_another_run_finds_the_target_of_a_decision_by_its_place():
    live = Tank([Ball(HERE)])
    decision = live.fusion.decide(live.run(3)[0].id, "reject")
    replayed = Tank([Ball(THERE), Ball(HERE)])
    replayed.run(3)
    replayed.fusion.apply(decision)
    (left,) = replayed.targets
    assert error_m(left, THERE) < 0.02


def test_what_a_pilot_points_out_is_listed_although_the_model_never_finds_it():
    tank = Tank([Ball(HERE, camera=None, sonar=None)], altitude=same)
    tank.run(2)
    seen = frame([Ball(HERE)], tank.vehicle_m, 1.5)
    pointed = tuple(replace(one, pointed_out=True) for one in seen.instances)
    tank.fusion.add_camera(replace(seen, instances=pointed, carried=True))
    (target,) = tank.run(12)
    assert target.approved and target.handling == "collect" and error_m(target, HERE) < 0.05
    assert target.camera_sighting.stamp_ns == stamp_ns(1.5)
    tank.fusion.decide(target.id, "undo")
    assert tank.targets == ()


def test_a_fish_called_litter_in_one_look_of_seven_is_seldom_collected():
    collected = 0
    for seed in range(50):
        tank = Tank([], sonar=None, altitude=same)
        called = np.random.default_rng(seed).random(12) < 1 / 7
        # Fewer finds than three cannot be steady, which spares most of the runs.
        for is_called in called if called.sum() > 2 else ():
            tank.balls = [Ball((2.6, 0.3, 0.15), "plastic" if is_called else None)]
            tank.run(1)
        collected += any(one.handling == "collect" for one in tank.fusion.history())
    assert collected <= 1


def test_one_objection_withdraws_the_grasp_until_three_looks_have_answered_it():
    tank = Tank([Ball(HERE)])
    tank.run(5)
    handlings = []
    for label in ("animal", "plastic", "plastic", "plastic"):
        tank.balls = [Ball(HERE, label)]
        handlings += [(one.handling, one.grasp is not None) for one in tank.run(1)]
    assert handlings == [("inspect", False)] * 3 + [("collect", True)]


@pytest.mark.parametrize("decision", [("reject",), ("relabel", "gillnet")])
def test_a_model_that_changes_its_label_undoes_no_warning_of_the_pilot(decision):
    tank = Tank([Ball(HERE)])
    tank.fusion.decide(tank.run(3)[0].id, *decision)
    tank.balls = [Ball(HERE, "metal")]
    assert all(target.handling == "hazard" for target in tank.run(7))


def test_a_confirmed_target_that_turns_out_to_live_is_not_graspable():
    tank = Tank([Ball(HERE)])
    tank.fusion.decide(tank.run(3)[0].id, "confirm")
    tank.balls = [Ball(HERE, "animal")]
    (target,) = tank.run(4)
    assert (target.handling, target.grasp) == ("inspect", None)
