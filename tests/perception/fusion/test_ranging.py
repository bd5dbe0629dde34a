from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from litter_perception.geometry.transforms import Transform
from perception.fusion.tank import Ball, Tank, changed, error_m, frame, ping, same, stamp_ns

HERE = (2.6, 0.3, 0.05)


def test_camera_and_sonar_together_give_position_and_size():
    (target,) = Tank([Ball(HERE)]).run(3)
    assert error_m(target, HERE) < 0.015
    assert target.extent_m[:2] == pytest.approx([0.1, 0.1], abs=0.03)
    assert (target.handling, target.label) == ("collect", "plastic")
    assert target.seen_by_camera and target.seen_by_sonar


def test_a_match_allows_for_the_motion_between_ping_and_frame():
    tank = Tank([], camera=None, sonar=None)
    fusion, balls = tank.fusion, [Ball(HERE)]
    for second in range(3):
        for time_s in (second, second + 0.5):
            pose = Transform(
                "odom", "base_link", (0, 0.4 * time_s, 1), (0, 0, 0, 1), stamp_ns(time_s)
            )
            fusion.add_transforms([pose])
        fusion.add_sonar(ping(balls, (0, 0.4 * second, 1), second))
        fusion.add_camera(frame(balls, (0, 0.4 * second + 0.2, 1), second + 0.5))
    (target,) = fusion.targets(stamp_ns(2.5)).targets
    assert target.seen_by_camera and target.seen_by_sonar
    assert error_m(target, HERE) < 0.02


def test_an_object_that_the_sonar_model_misses_is_ranged_by_its_raw_echo():
    (target,) = Tank([Ball(HERE, sonar=None)]).run(3)
    assert error_m(target, HERE) < 0.03
    assert not target.seen_by_sonar


def test_two_echoes_on_one_bearing_give_no_range():
    behind = Ball((3.3, 0.42, 0.05), camera=None, sonar=None)
    (target,) = Tank([Ball(HERE, sonar=None), behind]).run(3)
    assert not target.range_known


def test_the_seabed_tells_two_objects_on_one_bearing_apart():
    places = [(2.1, -0.15, 0.05), (3.0, -0.15, 0.05)]
    targets = Tank([Ball(place) for place in places], altitude=same).run(3)
    found = sorted(target.position_m.tolist() for target in targets)
    np.testing.assert_allclose(found, places, atol=0.02)


def test_floating_litter_keeps_the_range_that_the_sonar_measured():
    afloat = (2.4, 0.2, 0.4)
    targets = Tank([Ball(afloat)], altitude=same).run(5, (0.1, 0, 0))
    (target,) = (target for target in targets if target.handling == "collect")
    assert error_m(target, afloat) < 0.05


@pytest.mark.parametrize("slope", [-0.12, 0.12])
def test_on_a_slope_the_sonar_outweighs_the_altimeter(slope):
    place = (5.0, 0.3, 5.0 * slope + 0.05)
    tank = Tank([Ball(place)], altitude=changed(range_m=1.0))
    (target,) = tank.run(12, (0.3, 0, 0.3 * slope))
    assert target.handling == "collect" and error_m(target, place) < 0.04


@pytest.mark.parametrize("height_m", [-0.25, 0.05, 0.4])
def test_sonar_alone_is_honest_about_elevation(height_m):
    place = (2.6, 0.3, height_m)
    (target,) = Tank([Ball(place)], camera=None).run(20)
    error = target.position_m - place
    assert error @ np.linalg.solve(target.covariance_m2, error) < 7.8
    assert np.sqrt(target.covariance_m2[2, 2]) > 0.2 > 0.05 > np.sqrt(target.covariance_m2[1, 1])
    assert (target.handling, target.label, target.grasp) == ("inspect", "bottle", None)


def test_sonar_alone_takes_its_elevation_from_the_seabed():
    place = (3.4, 0.3, 0.05)
    (target,) = Tank([Ball(place)], camera=None, altitude=same).run(2)
    assert error_m(target, place) < 0.03


def test_camera_alone_ranges_by_altitude_and_grows_no_surer_by_hovering():
    tank = Tank([Ball(HERE)], sonar=None, altitude=same)
    (early,), (late,) = tank.run(3), tank.run(30)
    assert error_m(late, HERE) < 0.05
    assert late.covariance_m2[0, 0] > 0.4 * early.covariance_m2[0, 0]


def test_an_altimeter_that_does_not_point_down_is_named_and_not_used():
    tank = Tank([Ball(HERE)], sonar=None, altitude=changed(frame_id="base_link"))
    (target,) = tank.run(3)
    assert not target.range_known
    assert "X of 'base_link'" in tank.fusion.problems()[0]


def test_camera_alone_ranges_by_parallax():
    (target,) = Tank([Ball(HERE)], sonar=None).run(5, (0.25, 0, 0))
    assert error_m(target, HERE) < 0.04


def test_a_hovering_camera_alone_gives_a_bearing_and_no_range():
    (target,) = Tank([Ball(HERE)], sonar=None).run(30)
    assert not target.range_known and target.grasp is None
    assert np.isnan([*target.position_m, *target.extent_m, *target.position_in_vehicle_m]).all()
    sight = np.subtract(HERE, (0.2, 0.1, 1))
    assert target.bearing_origin_m == pytest.approx([0.2, 0.1, 1])
    assert target.bearing == pytest.approx(sight / np.linalg.norm(sight), abs=0.003)


def test_driving_straight_at_an_object_gives_no_parallax():
    sight = np.subtract(HERE, (0.2, 0.1, 1))
    (target,) = Tank([Ball(HERE)], sonar=None).run(6, sight / 12)
    assert not target.range_known


def test_a_sonar_of_unknown_geometry_says_so():
    tank = Tank([Ball(HERE)], camera=None, sonar=changed(sonar=None))
    assert tank.run(2) == ()
    assert tank.list.sonar.state == "blind" and "sonar_profile" in tank.list.sonar.reason


def test_a_fan_that_tf_stands_on_edge_is_named():
    tank = Tank([Ball(HERE)], sonar=changed(frame_id="head"), camera=None)
    rolled = Transform("sonar", "head", (0, 0, 0), (0.5**0.5, 0, 0, 0.5**0.5))
    tank.fusion.add_transforms([rolled], static=True)
    assert tank.run(2) == () and "on edge" in tank.list.sonar.reason


def test_a_sonar_frame_with_z_forward_gives_the_same_position():
    tank = Tank(
        [Ball(HERE)],
        sonar=lambda p: replace(p, frame_id="head", sonar=replace(p.sonar, axes="z_forward")),
    )
    # X up, Y to starboard and Z forward.
    tank.fusion.add_transforms(
        [Transform("sonar", "head", (0, 0, 0), (0.5**0.5, 0, 0.5**0.5, 0))], static=True
    )
    (target,) = tank.run(3)
    assert error_m(target, HERE) < 0.015


@given(
    st.sets(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=6), st.randoms()
)
@settings(max_examples=15)
def test_each_object_becomes_one_target_in_whatever_order_it_is_listed(cells, random):
    places = [(2.1 + 0.35 * row, -0.6 + 0.3 * column, 0.05) for row, column in sorted(cells)]

    def shuffled(result):
        return replace(result, instances=tuple(random.sample(result.instances, len(places))))

    tank = Tank([Ball(place) for place in places], camera=shuffled, sonar=shuffled, altitude=same)
    targets = tank.run(1.5)
    assert len(targets) == len(places)
    assert all(min(error_m(target, place) for target in targets) < 0.04 for place in places)
