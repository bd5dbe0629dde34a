"""Expected ranges and bearings are worked out by hand."""

from itertools import islice

import numpy as np
import pytest

from litter_lab.simulator.poses import pose
from litter_lab.simulator.random_pings import MIXED, random_pings
from litter_lab.simulator.sonar import Sonar

MID_WATER = pose((0, 0, 10))
OVER_SAND = pose((0, 0, 1), pitch=np.radians(20))


def brightest(ping):
    row, column = np.unravel_index(ping.echoes.argmax(), ping.echoes.shape)
    return ping.ranges_m[row], np.degrees(ping.bearings_rad[column])


def grey(ping, near_m, far_m, beams=slice(62, 66)):
    return ping.echoes[(ping.ranges_m > near_m) & (ping.ranges_m < far_m), beams].mean()


def test_ball_to_port_echoes_at_a_positive_bearing_from_its_near_side(scene, add_ball, rng):
    add_ball((2.4, 0.45, 10), 0.04, "can")
    range_m, bearing_deg = brightest(Sonar(gain_db=-15).ping(scene, MID_WATER, rng))
    assert range_m == pytest.approx(2.442 - 0.04, abs=0.012)
    assert bearing_deg == pytest.approx(10.62, abs=0.6)


def test_wide_fan_sees_far_to_starboard(scene, add_ball, rng):
    add_ball((1.5, -2, 10), 0.04, "can")
    range_m, bearing_deg = brightest(
        Sonar(beams=256, fan_deg=130, gain_db=-15).ping(scene, MID_WATER, rng)
    )
    assert range_m == pytest.approx(2.5 - 0.04, abs=0.012)
    assert bearing_deg == pytest.approx(-53.13, abs=0.8)


@pytest.mark.parametrize(("elevation_deg", "heard"), [(-5, 1), (5, 1), (-12, 0), (12, 0)])
def test_elevation_is_lost_within_the_aperture_and_unheard_beyond(
    scene, add_ball, elevation_deg, heard
):
    elevation = np.radians(elevation_deg)
    add_ball((3 * np.cos(elevation), 0, 10 + 3 * np.sin(elevation)), 0.04)
    rows, _ = np.nonzero(Sonar().ids(scene, MID_WATER))
    assert Sonar().ranges_m[rows[:1]] == pytest.approx([2.96] * heard, abs=0.01)


def test_nothing_is_heard_inside_the_minimum_range(scene, add_ball):
    add_ball((0.6, 0, 10), 0.05)
    assert not Sonar().ids(scene, MID_WATER).any()


def test_seabed_is_lit_only_where_the_aperture_meets_it(scene, rng):
    # From 1 m up, 27° to 13° down reaches the seabed between 2.2 and 4.4 m.
    ping = Sonar().ping(scene, OVER_SAND, rng)
    assert grey(ping, 1.2, 1.7) == pytest.approx(grey(ping, 0.7, 1.0), abs=3)
    assert grey(ping, 2.3, 3.5) > grey(ping, 1.2, 1.7) + 35
    assert not ping.ids.any()


def test_shadow_ends_where_the_ray_over_the_top_lands_and_is_not_labelled(scene, add_ball, rng):
    # The centre is 2.657 m away and 19.80° down; the top ray, 2.16° higher, lands at 3.30 m.
    add_ball((2.5, 0, 0.1), 0.1)
    ping = Sonar().ping(scene, OVER_SAND, rng)
    assert grey(ping, 3.1, 3.25) < grey(ping, 3.33, 3.5) - 25
    assert ping.ranges_m[ping.ids.any(axis=1)].max() < 2.67


def test_speckle_is_new_in_each_ping_but_labels_stay(scene, add_ball, rng):
    add_ball((2.5, 0, 0.1), 0.1)
    first, second = (Sonar().ping(scene, OVER_SAND, rng) for _ in range(2))
    assert np.std(first.echoes.astype(int) - second.echoes) > 10
    assert np.array_equal(first.ids, second.ids)


def test_metal_glints_brighter_than_rock_of_the_same_shape(scene, add_ball, rng):
    metal, rock = add_ball((2, 0.3, 10), 0.05, "can"), add_ball((2, -0.3, 10), 0.05)
    ping = Sonar(gain_db=-10).ping(scene, MID_WATER, rng)
    peaks = [int(ping.echoes[ping.ids == body.id].max()) for body in (metal, rock)]
    assert peaks[0] > peaks[1] + 25


def test_random_pings_hold_every_kind_and_label_highlights():
    pings = list(islice(random_pings(0), 60))
    assert {kind for ping in pings for kind in ping.kinds.values()} == set(MIXED)
    labelled = np.concatenate([ping.echoes[ping.ids > 0] for ping in pings])
    assert np.median(labelled) > np.percentile([ping.echoes for ping in pings], 90)


def test_random_pings_of_no_kinds_are_bare_seabed():
    assert not any(ping.kinds for ping in islice(random_pings(0, kinds=()), 6))
