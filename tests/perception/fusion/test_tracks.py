from dataclasses import replace

import numpy as np
import pytest

from perception.fusion.tank import Ball, Tank, changed, error_m, frame, instance, same, stamp_ns

HERE = (2.6, 0.3, 0.05)


def carried(result):
    instances = tuple(replace(instance, carried=True) for instance in result.instances)
    return replace(result, instances=instances, carried=True)


def test_one_look_confirms_nothing():
    assert Tank([Ball(HERE)], sonar=None, altitude=same).run(1) == ()


@pytest.mark.parametrize("carry", [carried, lambda result: replace(carried(result), carried=False)])
def test_carried_masks_neither_confirm_nor_erase(carry):
    tank = Tank([Ball(HERE)], sonar=None, altitude=same)
    tank.run(1)
    tank.camera = carry
    assert tank.run(5) == ()
    tank.camera = same
    (before,) = tank.run(2)
    tank.camera = carry
    (after,) = tank.run(15)
    assert (after.score, after.last_seen_ns) == (before.score, before.last_seen_ns)


def test_a_look_that_is_delivered_again_counts_once():
    tank = Tank([Ball(HERE)], sonar=None, altitude=same)
    tank.run(1)
    for _ in range(10):
        tank.fusion.add_camera(frame(tank.balls, tank.vehicle_m, 0.5))
    assert tank.targets == ()


def test_a_keyframe_two_seconds_late_is_applied_where_the_vehicle_was():
    tank = Tank([Ball(HERE)], keyframe_delay_ticks=20)
    (target,) = tank.run(5, (0.1, 0.1, 0))
    assert error_m(target, HERE) < 0.02
    assert target.handling == "collect" and target.last_seen_ns == stamp_ns(5)
    assert tank.list.camera.last_look_ns == stamp_ns(2.5)


def test_a_keyframe_older_than_the_history_is_named():
    tank = Tank([Ball(HERE)], {"history_s": 2}, keyframe_delay_ticks=40, sonar=None)
    assert tank.run(8) == ()
    assert "4 s late" in tank.list.camera.reason


def test_a_target_keeps_its_id_out_of_view_and_grows_uncertain_there():
    tank = Tank([Ball(HERE)])
    (first,) = tank.run(3)
    (away,) = tank.run(10, (0, 0.7, 0))
    assert np.trace(away.covariance_m2) > 3 * np.trace(first.covariance_m2)
    assert error_m(away, HERE) < 0.03
    tank.run(10, (0, -0.7, 0))
    (back,) = tank.run(2)
    assert back.id == first.id
    assert np.trace(back.covariance_m2) < 2 * np.trace(first.covariance_m2)


@pytest.mark.parametrize("silent", [{}, {"camera": None}, {"sonar": None, "altitude": same}])
def test_a_target_that_is_taken_away_fades(silent):
    tank = Tank([Ball(HERE)], **silent)
    (target,) = tank.run(6)
    tank.balls = []
    assert len(tank.run(1)) == 1
    assert tank.run(11) == ()
    (lost,) = tank.fusion.history()
    assert (lost.id, lost.status, lost.handling) == (target.id, "lost", target.handling)


def test_a_lost_target_that_shows_again_has_its_old_id():
    tank = Tank([Ball(HERE)])
    (target,) = tank.run(4)
    tank.balls = []
    assert tank.run(12) == ()
    tank.balls = [Ball(HERE)]
    assert [one.id for one in tank.run(3)] == [target.id]


def test_a_bag_is_not_erased_by_the_sonar_model_that_does_not_know_it():
    tank = Tank([Ball(HERE)])
    tank.run(3)
    tank.balls = [Ball(HERE, sonar=None)]
    (target,) = tank.run(20)
    assert target.handling == "collect"


@pytest.mark.parametrize(
    ("fault", "state"), [(changed(blind=True, instances=()), "blind"), (None, "silent")]
)
def test_the_misses_of_a_blind_or_silent_sensor_erase_nothing(fault, state):
    tank = Tank([Ball(HERE)])
    (before,) = tank.run(4)
    assert (tank.list.camera.state, tank.list.sonar.state) == ("ok", "ok")
    tank.camera = tank.sonar = fault
    (after,) = tank.run(20)
    assert (after.id, after.score) == (before.id, before.score)
    assert (tank.list.camera.state, tank.list.sonar.state) == (state, state)
    tank.camera = tank.sonar = same
    tank.run(1)
    assert (tank.list.camera.state, tank.list.sonar.state) == ("ok", "ok")


def test_a_sensor_is_ok_only_once_it_has_looked_and_off_if_it_is_not_used():
    tank = Tank([Ball(HERE)], camera=carried, sonar=None, off=("sonar",))
    tank.run(1)
    assert (tank.list.camera.state, tank.list.sonar.state) == ("blind", "off")
    tank.camera = same
    tank.run(1)
    assert tank.list.camera.state == "ok"


def test_a_camera_whose_keyframes_have_stopped_is_blind():
    tank = Tank([Ball(HERE)], sonar=None)
    tank.run(2)
    tank.camera = carried
    tank.run(5)
    assert tank.list.camera.state == "ok"
    tank.run(7)
    assert tank.list.camera.state == "blind" and "no keyframe" in tank.list.camera.reason


def test_the_arm_in_the_way_erases_nothing():
    tank = Tank([Ball(HERE)], sonar=None, altitude=same)
    (before,) = tank.run(4)
    tank.balls = [Ball((0.8, 0.15, 0.76), camera="animal", radius_m=0.1)]
    (after,) = tank.run(20)
    assert after.score == before.score


def test_walls_and_living_things_are_never_targets():
    wall, crab = Ball((3, -0.6, 0.05), None, "wall"), Ball(HERE, "animal", "can")
    tank = Tank([wall, crab], altitude=same)
    assert tank.run(5) == ()
    tank.camera = None
    assert tank.run(5) == ()


def test_a_swimming_fish_taken_for_litter_is_not_confirmed():
    tank = Tank([], sonar=None, altitude=same)
    for second in range(6):
        tank.balls = [Ball((2.5, -0.6 + 0.25 * second, 0.3))]
        assert tank.run(1) == ()


@pytest.mark.parametrize(
    ("keyframes", "handling"),
    [
        ("..x..", "inspect"),
        ("..x..x..", "inspect"),
        ("..x.........x.........x", "inspect"),
        ("..x..x..x", "inspect"),
        ("..xxx", "inspect"),
        ("xxx", "collect"),
        ("..xxxx", "collect"),
        ("x.xx.xx", "collect"),
    ],
)
def test_the_camera_must_see_the_sonars_find_steadily(keyframes, handling):
    """The sonar takes a rock for a bottle in every ping, so one glimpse cannot settle it."""
    tank = Tank([], altitude=same)
    for keyframe in keyframes:
        tank.balls = [Ball(HERE, camera="plastic" if keyframe == "x" else None)]
        tank.run(1)
    assert [target.handling for target in tank.fusion.history()] == [handling]


def test_three_frames_in_quick_succession_are_one_glimpse():
    tank = Tank([], altitude=same, every_frame=True)
    for camera, seconds in ((None, 2), ("plastic", 0.3), (None, 2)):
        tank.balls = [Ball(HERE, camera=camera)]
        tank.run(seconds)
    assert [target.handling for target in tank.fusion.history()] == ["inspect"]


def test_a_looping_bags_keyframe_with_the_last_ones_stamp_still_names_the_target():
    tank = Tank([Ball(HERE, camera="plastic")], altitude=same)
    tank.run(9.9)
    tank.tick, tank.camera = 0, None
    tank.run(9)
    tank.camera = same
    (target,) = tank.run(2.9)
    assert target.label_scores == {"plastic": 1}


def test_a_mask_in_two_parts_is_one_target():
    part = Ball((2.6, 0.42, 0.05), radius_m=0.06)
    (target,) = Tank([Ball(HERE, radius_m=0.25), part], altitude=same).run(5)
    assert error_m(target, HERE) < 0.125


def test_two_like_objects_side_by_side_stay_two():
    places = [(2.6, 0.3, 0.05), (2.6, 0.42, 0.05)]
    assert len(Tank([Ball(place) for place in places]).run(6)) == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("altitude", [None, same])
def test_masks_of_any_shape_give_finite_targets(altitude):
    rng = np.random.default_rng(0)

    def scribbled(result):
        """Specks, lines, scatter and the whole picture; half of them stay in place."""
        instances = []
        for source in (np.random.default_rng(1), rng):
            for rows, columns in ((1, 1), (1, 90), (90, 1), (40, 40), (999, 999)):
                y, x = source.integers(0, (result.height, result.width)) * (rows < 999)
                mask = np.zeros((result.height, result.width), bool)
                patch = mask[y : y + rows, x : x + columns]
                patch[:] = source.random(patch.shape) < (0.05 if rows == 40 else 1)
                instances.append(instance(mask, result.classes, result.classes[1]))
        return replace(result, instances=tuple(filter(None, instances)))

    tank = Tank([], camera=scribbled, sonar=scribbled, altitude=altitude)
    targets = tank.run(3) + tank.run(2, (0.4, 0.1, -0.1))
    assert any(target.range_known for target in targets)
    for target in targets:
        assert np.isfinite([*target.bearing, target.score]).all()
        if target.range_known:
            assert np.isfinite([*target.position_m, *target.extent_m, *target.axis]).all()
            assert np.linalg.eigvalsh(target.covariance_m2).min() > 0
        if target.grasp:
            assert np.linalg.det(target.grasp.rotation) == pytest.approx(1)
