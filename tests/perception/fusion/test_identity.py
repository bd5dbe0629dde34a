"""Ids and marks stay with their objects."""

import json
import tracemalloc

import numpy as np
import pytest

from perception.fusion.tank import Ball, Tank, changed, error_m, frame, ping, same

HERE, THERE = (2.6, 0.25, 0.05), (2.6, -0.25, 0.05)


@pytest.mark.parametrize("sonar", [same, None])
def test_a_neighbour_takes_neither_the_id_nor_the_mark_of_a_missed_target(sonar):
    tank = Tank([Ball(HERE)], sonar=sonar, altitude=same)
    (first,) = tank.run(4)
    tank.fusion.mark(first.id, "ignored")
    tank.balls = [Ball(THERE)]
    tank.run(3)
    tank.balls = [Ball(HERE), Ball(THERE)]
    (neighbour,) = tank.run(3)
    assert neighbour.id != first.id and error_m(neighbour, THERE) < 0.05


@pytest.mark.parametrize("mark", ["collected", "ignored"])
@pytest.mark.parametrize("empty_s", [0, 9])
def test_a_mark_hides_no_rope_that_shows_in_its_place(mark, empty_s):
    tank = Tank([Ball(HERE)], altitude=same)
    (bottle,) = tank.run(3)
    tank.fusion.mark(bottle.id, mark)
    tank.balls = []
    tank.run(empty_s)
    tank.balls = [Ball(HERE, "rope", None)]
    (rope,) = tank.run(5)
    assert rope.handling == "hazard" and rope.id != bottle.id
    assert [target.status for target in tank.fusion.history()] == [mark, "confirmed"]


def test_like_targets_keep_their_ids_after_more_drift_than_lies_between_them():
    places = [(2.3, -0.4, 0.05), (2.5, 0.0, 0.05), (3.0, 0.4, 0.05)]
    tank = Tank([Ball(place) for place in places], altitude=same)
    before = tank.run(3)
    tank.excursion(25, (0.2, 0.45, 0))
    after = tank.run(4)
    assert [target.id for target in after] == [target.id for target in before]
    for old, new in zip(before, after, strict=True):
        assert new.position_m - old.position_m == pytest.approx([0.2, 0.45, 0], abs=0.03)


def test_a_fix_corrects_each_target_by_where_on_the_path_it_was_seen():
    places = [(2.6, y_m, 0.05) for y_m in (0, 10, 20)]
    tank = Tank([Ball(place) for place in places])
    tank.run(3)
    for _ in range(2):
        tank.travel((0, 2, 0), 5, (0.3, 0, 0))
        drifted = tank.run(3)
    assert [error_m(*pair) for pair in zip(drifted, places, strict=True)] == pytest.approx(
        [0, 0.3, 0.6], abs=0.02
    )
    tank.odometry_error_m = (0, 0, 0)
    fixed = tank.run(0.3)
    assert max(error_m(*pair) for pair in zip(fixed, places, strict=True)) < 0.03


def test_regular_fixes_bound_the_uncertainty_of_what_lies_behind():
    tank = Tank([Ball(HERE)])
    tank.run(3)
    for _ in range(5):
        tank.travel((-2, 0, 0), 7, (0, 0.15, 0))
        tank.odometry_error_m = (0, 0, 0)
        (target,) = tank.run(0.3)
    assert error_m(target, HERE) < 0.02 and target.covariance_m2.max() < 0.15**2


def test_a_short_list_keeps_the_hazard_and_forgets_no_mark():
    tank = Tank([Ball(HERE), Ball(THERE, "rope")], {"max_tracks": 10}, sonar=None, altitude=same)
    bottle, rope = tank.run(3)
    tank.fusion.mark(bottle.id, "ignored")
    tank.travel((0, 2, 0), 2, (0, 0, 0))
    tank.balls += [Ball((2 + row / 3, 3.4 + column / 4, 0.05)) for row, column in np.ndindex(4, 5)]
    listed = tank.run(4)
    assert len(listed) == 10 and listed[0].id == rope.id
    assert len(tank.fusion.history()) == 22
    tank.travel((0, -2, 0), 2, (0, 0, 0))
    assert [one.id for one in tank.run(4) if one.position_m[1] < 1] == [rope.id]


def test_after_a_restart_hazards_are_listed_at_once_and_litter_when_it_is_seen(tmp_path):
    balls, path = [Ball(HERE), Ball(THERE, "rope", None)], tmp_path / "state.json"
    tank = Tank(balls, state_path=path)
    before = {target.label: target.id for target in tank.run(5)}
    again = Tank([], state_path=path, tick=100, camera=None, sonar=None)
    (rope,) = again.run(1)
    assert (rope.id, rope.handling) == (before["rope"], "hazard") and error_m(rope, THERE) < 0.04
    again.balls, again.camera, again.sonar = [*balls, Ball((3.1, 0.8, 0.05), "metal")], same, same
    after = {target.label: target.id for target in again.run(5)}
    assert after.pop("metal") > max(before.values()) and after == before


def test_a_mark_follows_a_jump_of_odometry_across_a_restart(tmp_path):
    tank = Tank([Ball(HERE)], state_path=tmp_path / "state.json")
    tank.fusion.mark(tank.run(3)[0].id, "ignored")
    tank.odometry_error_m = (2, 0, 0)
    tank.run(2)
    again = Tank(tank.balls, state_path=tank.state_path, tick=60, odometry_error_m=(2, 0, 0))
    assert again.run(4) == ()


@pytest.mark.parametrize("mark", ["collected", "ignored"])
def test_a_state_file_of_format_1_keeps_its_marks_and_spent_ids(tmp_path, mark):
    place = {"id": 7, "mark": mark, "label": "plastic", "frame_id": "odom", "position_m": HERE}
    place |= {"size_m": 0.14, "stamp_ns": 1_700_000_000 * 10**9}
    path = tmp_path / "state.json"
    path.write_text(json.dumps({"version": 1, "free_id": 101, "places": [place]}, indent=1))
    for tick in (100, 200):
        tank = Tank([Ball(HERE), Ball(THERE, "metal", "can")], state_path=path, tick=tick)
        assert [(target.id, target.label) for target in tank.run(5)] == [(101, "metal")]
        assert (tank.fusion.history()[0].id, tank.fusion.history()[0].status) == (7, mark)


def test_a_line_that_a_crash_cut_short_loses_nothing_before_it(tmp_path):
    tank = Tank([Ball(HERE)], state_path=tmp_path / "state.json")
    tank.fusion.mark(tank.run(3)[0].id, "ignored")
    tank.state_path.write_text(tank.state_path.read_text() + '{"version":2,"targets":[{"id')
    assert Tank(tank.balls, state_path=tank.state_path, tick=60).run(4) == ()


def test_a_wrong_clock_at_the_start_erases_no_saved_hazard(tmp_path):
    tank = Tank([Ball(HERE, "rope", None)], state_path=tmp_path / "state.json")
    (rope,) = tank.run(5)
    again = Tank([], state_path=tank.state_path, tick=100, camera=None, sonar=None)
    again.fusion.add_sonar(ping([], again.vehicle_m, 7200))
    assert [target.id for target in again.run(1)] == [rope.id]


def test_a_mark_on_an_echo_does_not_pass_to_a_rope():
    tank = Tank([Ball(HERE, camera=None)], altitude=same)
    tank.fusion.mark(tank.run(2)[0].id, "ignored")
    tank.balls = [Ball(HERE, "rope")]
    assert [target.handling for target in tank.run(4)] == ["hazard"]


def test_a_collected_mark_does_not_hide_what_lies_behind_it():
    tank, behind = Tank([Ball(HERE)]), (3.1, 0.28, -0.15)
    tank.fusion.mark(tank.run(3)[0].id, "collected")
    tank.balls = [Ball(behind)]
    (target,) = tank.run(9)
    assert target.handling == "collect" and error_m(target, behind) < 0.03


def test_a_lone_neighbour_beyond_the_likely_drift_is_a_new_target():
    tank = Tank([Ball(HERE)], altitude=same)
    (first,) = tank.run(3)
    tank.excursion(10, (0, 0, 0))
    tank.balls = [Ball(THERE)]
    assert all((one.id == first.id) == (error_m(one, HERE) < 0.05) for one in tank.run(9))
    assert any(error_m(one, THERE) < 0.05 for one in tank.targets)


def test_a_grasp_is_withdrawn_after_drift_until_the_next_look():
    tank = Tank([Ball(HERE)])
    assert tank.run(3)[0].grasp
    tank.excursion(5, (0, 0.05, 0))
    assert tank.targets[0].grasp is None and "drifted" in tank.targets[0].reason
    assert tank.run(4)[0].grasp


def test_a_crowd_of_like_targets_is_known_again_in_bounded_memory():
    places = [(2 + row / 7, column / 8 - 0.7, 0.02) for row, column in np.ndindex(10, 12)]
    crowd = frame([Ball(place, radius_m=0.02) for place in places], (0, 0, 1), 0)
    tank = Tank([], sonar=None, altitude=same, camera=changed(instances=crowd.instances))
    assert len(tank.run(3)) == len(places)
    tank.excursion(4, (0, 0, 0))
    tracemalloc.start()
    tank.run(3)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 50e6
    assert len(tank.run(9)) == len(places)
