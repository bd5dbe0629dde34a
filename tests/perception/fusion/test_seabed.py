import numpy as np
import pytest

from litter_perception.fusion.geometry.seabed import Seabed
from litter_perception.geometry.altitude import Altitude
from perception.fusion.tank import Ball, Tank, changed, error_m, same, stamp_ns

HERE = (2.6, 0.3, 0.05)


def sounded(height_m):
    x_m = np.arange(-4, 0.1, 0.3)
    return Seabed(np.column_stack([x_m, 0 * x_m, height_m(x_m)]), np.full(len(x_m), 0.03), 0.15)


def test_a_slope_behind_the_vehicle_is_carried_on_ahead_with_growing_doubt():
    seabed, ahead_m = sounded(lambda x: 0.3 * x), np.array([[0, 0, 0], [2, 0, 0], [2, 2, 0.0]])
    assert seabed.height_m(ahead_m) == pytest.approx([0, 0.6, 0.6], abs=0.08)
    here_m, ahead_m, aside_m = seabed.sigma_m(ahead_m)
    assert here_m < 0.03 and 0.1 < ahead_m < 0.25 < aside_m


def test_a_fish_in_the_altimeters_beam_makes_no_hill():
    seabed = sounded(lambda x: 0.5 * (np.abs(x + 1.9) < 0.1))
    assert abs(seabed.height_m(np.array([-1.9, 0, 0]))) < 0.03


@pytest.mark.parametrize("slope", [-0.18, 0.36])
@pytest.mark.parametrize("sonar", [same, None])
def test_a_row_of_objects_on_a_slope_is_placed_on_it_and_nothing_else_is(slope, sonar):
    places = [(x_m, 0.2, x_m * slope + 0.05) for x_m in (2.6, 3.3, 4.0)]
    tank = Tank([Ball(place) for place in places], sonar=sonar, altitude=changed(range_m=1.0))
    for _ in range(9):
        for target in tank.run(1, (0.3, 0, 0.3 * slope)):
            if target.handling == "collect":
                limit_m = 0.04 if target.grasp else 0.3
                assert min(error_m(target, place) for place in places) < limit_m
    assert [target.handling for target in tank.targets] == ["collect"] * 3


def test_a_range_that_is_only_assumed_gives_no_grasp_until_parallax_corrects_it():
    on_a_wall = (2.4, 0.2, 0.4)
    tank = Tank([Ball(on_a_wall, sonar=None)], sonar=None, altitude=same)
    (assumed,) = tank.run(5)
    error = assumed.position_m - on_a_wall
    assert np.linalg.norm(error) > 1 and error @ np.linalg.solve(assumed.covariance_m2, error) < 7.8
    assert assumed.grasp is None and "range has not been measured" in assumed.reason
    (measured,) = tank.run(5, (0.25, 0, 0))
    assert measured.id == assumed.id and error_m(measured, on_a_wall) < 0.02 and measured.grasp


def test_an_echo_of_something_else_drops_out_as_parallax_grows():
    rock = Ball((3.4, 0.31, 0.05), camera=None, sonar=None)
    bag = Ball((2.8, 0.25, 0.25), sonar=None, echoes=False)
    tank = Tank([bag, rock], altitude=same)
    (target,) = tank.run(6, (0.25, 0, 0))
    assert error_m(target, bag.position_m) < 0.03


def test_an_altimeter_at_100_hz_serves_keyframes_that_are_two_seconds_late():
    tank = Tank([Ball(HERE)], sonar=None, keyframe_delay_ticks=20)
    for step in range(500):
        tank.fusion.add_altitude(Altitude(1.0, stamp_ns((step + 1) / 100), "altimeter"))
        if step % 10 == 9:
            tank.run(0.1)
    (target,) = tank.targets
    assert error_m(target, HERE) < 0.05 and not tank.fusion.problems()


def test_a_vertical_altitude_needs_no_frame_that_points_down():
    vertical = changed(frame_id="base_link", vertical=True)
    (target,) = Tank([Ball(HERE)], sonar=None, altitude=vertical).run(3)
    assert error_m(target, HERE) < 0.05
