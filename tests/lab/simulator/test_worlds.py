"""Expected values are worked out by hand."""

from itertools import combinations

import numpy as np
import pytest

from litter_lab.simulator.camera import Camera
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.layout import QUAY_Y_M
from litter_lab.simulator.poses import pose, transform
from litter_lab.simulator.scene import Scene
from litter_lab.simulator.seabed import Seabed
from litter_lab.simulator.settings import DiveSettings
from litter_lab.simulator.sonar import Sonar
from litter_lab.simulator.terrain import Ridge, Waves
from litter_lab.simulator.true_masks import camera_masks
from litter_lab.simulator.worlds import WORLDS

TAN_20 = np.tan(np.radians(20))
# 0.2 m high at x = 2.5, and 0.2 m deep at x = 1.5 and 3.5.
HUMMOCK = Waves(((0.2, np.pi, 0.0, 0.0),))


def on(terrain):
    return Scene(Seabed(np.random.default_rng(0), relief_m=0, terrain=terrain))


def litter_of(world, **settings):
    dive = Dive(DiveSettings(world=world, **settings))
    return dive, [body for body in dive.scene.bodies if body.is_litter]


def grey(ping, near_m, far_m):
    return ping.echoes[(ping.ranges_m > near_m) & (ping.ranges_m < far_m), 56:72].mean()


def test_a_level_ray_meets_a_slope_and_a_steep_one_stops_at_the_first_hummock():
    slope = on(Ridge(TAN_20, 1000, (1, 0))).seabed
    origin = np.array([0, 0, slope.height_m(0, 0) + 1])
    assert slope.range_m(origin, np.array([1.0, 0, 0])) == pytest.approx(1 / TAN_20, abs=0.002)
    # At a height of 0.1 m, the hummock begins where sin(πx) = 0.5.
    range_m = on(HUMMOCK).seabed.range_m(np.array([1.5, 0, 0.1]), np.array([1.0, 0, 0]))
    assert range_m == pytest.approx(2 + 1 / 6 - 1.5, abs=0.003)


def test_a_slope_brings_the_sonars_band_of_seabed_nearer(rng):
    # The bottom is 0.94 m off and is met at 33° to 47°, so between 1.28 and 1.73 m.
    scene = on(Ridge(TAN_20, 1000, (1, 0)))
    sonar = pose((0, 0, scene.seabed.height_m(0, 0) + 1), pitch=np.radians(20))
    ping = Sonar().ping(scene, sonar, rng)
    assert grey(ping, 1.35, 1.65) > grey(ping, 2.3, 3.5) + 45


def test_a_hummock_casts_a_shadow_and_hides_what_lies_behind_it(rng):
    # From 1 m up, the ray over the crest falls by 0.31 for each metre, and lands at x = 3.7.
    scene, viewpoint = on(HUMMOCK), pose((0, 0, 1), pitch=np.radians(20))
    hidden, shown = (scene.drop(rng, "can", np.array([[x, 0]])) for x in (3.3, 2.4))
    ping = Sonar().ping(scene, viewpoint, rng)
    assert grey(ping, 3.2, 3.7) < grey(ping, 2.3, 2.45) - 40
    for ids in (ping.ids, Camera(320, 180).ids(scene, viewpoint)):
        assert shown.id in ids and hidden.id not in ids


@pytest.mark.parametrize("world", ["slope", "hummocks"])
def test_litter_lies_on_the_relief_and_the_vehicle_follows_it(world):
    dive, litter = litter_of(world, duration_s=30)
    for body in litter:
        x, y, z = transform(body.world_tform_home, body.surface_m).T
        assert (z - dive.scene.seabed.height_m(x, y)).min() == pytest.approx(0, abs=0.035)
    assert np.ptp([dive.world_tform_base(t)[2, 3] for t in range(30)]) > 0.15
    assert [dive.altitude_m(t) for t in range(30)] == pytest.approx([0.92] * 30, abs=0.15)


@pytest.mark.parametrize("world", WORLDS)
def test_even_the_shortest_dive_shows_litter_to_the_camera(world):
    dive, litter = litter_of(world, duration_s=1, width=160, height=90)
    assert {body.id for body in litter} & {one.id for one in camera_masks(dive, 0).instances}


def test_litter_hangs_on_the_quay_and_lies_at_its_foot():
    _, litter = litter_of("quay", duration_s=30)
    _, y, z = np.array([body.world_tform_home[:3, 3] for body in litter]).T
    assert (y < QUAY_Y_M).all() and (y[z > 0.25] > QUAY_Y_M - 0.08).all()
    assert (z > 0.25).sum() >= 2 and (y[z < 0.15] > QUAY_Y_M - 0.4).sum() >= 2


def test_clutter_has_tall_flat_half_buried_and_close_litter():
    dive, litter = litter_of("clutter")
    x, y, z = np.array([body.world_tform_home[:3, 3] for body in litter]).T
    heights_m = [body.extent_m[2] for body in litter]
    assert max(heights_m) > 0.25 and min(heights_m) < 0.025
    assert (z < dive.scene.seabed.height_m(x, y) + 0.005).any()
    assert min(np.hypot(*(a - b)) for a, b in combinations(np.column_stack([x, y]), 2)) < 0.2


def test_a_revisit_returns_and_a_fix_takes_the_drift_out_in_one_step():
    dive, _ = litter_of("revisit", litter=False)

    def error_m(time_s):
        drifted = dive.odom_tform_world(time_s) - dive.odom_tform_world(0)
        return np.linalg.norm(drifted[:3, 3])

    start, end = dive.world_tform_base(0), dive.world_tform_base(60)
    assert np.linalg.norm(end[:3, 3] - start[:3, 3]) < 0.1 and end[0, 0] < -0.9
    # 2% of nearly 20 s at 0.45 m/s.
    assert error_m(19.99) == pytest.approx(0.18, abs=0.01)
    assert error_m(20.01) < 0.06
