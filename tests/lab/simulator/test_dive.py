from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from litter_lab.simulator.dive import Dive
from litter_lab.simulator.kinds import DIVE_LITTER
from litter_lab.simulator.settings import DEMO_DIVE, DiveSettings
from litter_lab.simulator.true_masks import camera_masks, sonar_masks
from litter_lab.simulator.truth import litter_in_view


def position(matrix):
    return matrix[:3, 3]


@pytest.fixture(scope="module")
def dive():
    return Dive(DiveSettings(seed=3))


@pytest.fixture(scope="module")
def litter(dive):
    return litter_in_view(dive)


def test_default_dive_shows_twenty_pieces_of_all_kinds_among_rocks_and_fish(dive, litter):
    counts = Counter(body.kind for body in dive.scene.bodies)
    assert counts["rock"] >= 20 and counts["fish"] >= 5
    assert len(litter) >= 20
    assert {piece.label for piece in litter} == set(DIVE_LITTER)


def test_every_piece_stays_in_both_sensors_for_seconds(litter):
    assert min(piece.camera_s for piece in litter) >= 4
    assert min(piece.sonar_s for piece in litter) >= 2


def test_pieces_lie_farther_apart_than_the_matching_distance(litter):
    gaps_m = [np.linalg.norm(a.position_m - b.position_m) for a, b in combinations(litter, 2)]
    assert min(gaps_m) > 0.3


def test_truth_is_the_centre_of_the_box_around_the_material(litter):
    for piece in litter:
        along_axes = (piece.surface_m - piece.position_m) @ piece.odom_tform_body[:3, :3]
        assert along_axes.min(axis=0) == pytest.approx(-along_axes.max(axis=0), abs=0.012)


def test_truth_carries_the_drift_of_its_last_sighting(dive, litter):
    for piece in litter:
        at_start = position(dive.odom_tform_world(0) @ piece.body.world_tform_home)
        drift_m = np.linalg.norm(piece.position_m - at_start)
        assert drift_m == pytest.approx(0.005 * 0.3 * piece.last_seen_s, rel=0.03)


def test_odometry_starts_at_the_vehicle_and_drifts_half_a_percent(dive):
    path = np.array([position(dive.world_tform_base(t)) for t in np.linspace(0, 60, 200)])
    travelled_m = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    without_drift = dive.odom_tform_world(0) @ dive.world_tform_base(60)
    error_m = np.linalg.norm(position(dive.odom_tform_base(60)) - position(without_drift))
    assert position(dive.odom_tform_base(0)) == pytest.approx([0, 0, 0], abs=1e-9)
    assert error_m == pytest.approx(0.005 * travelled_m, rel=0.01)


def test_fish_swim_nose_first(dive):
    for fish in (body for body in dive.scene.bodies if body.kind == "fish"):
        now, later = fish.world_tform_body(5), fish.world_tform_body(5.1)
        velocity = (position(later) - position(now)) / 0.1
        assert velocity @ now[:3, 0] > max(0.05, 0.9 * np.linalg.norm(velocity))


def test_demo_dive_has_every_kind_and_a_litter_free_dive_has_none():
    assert {body.kind for body in Dive(DEMO_DIVE).scene.bodies} >= set(DIVE_LITTER)
    assert {body.kind for body in Dive(DiveSettings(litter=False)).scene.bodies} == {"rock", "fish"}


def test_a_seed_gives_the_same_pixels_in_any_order_and_another_seed_does_not():
    first, again, other = (
        Dive(DiveSettings(seed=seed, duration_s=5, width=160, height=90)) for seed in (1, 1, 2)
    )
    again.image(4), again.ping(4)
    assert np.array_equal(first.image(2), again.image(2))
    assert np.array_equal(first.ping(2).echoes, again.ping(2).echoes)
    assert not np.array_equal(first.image(2), other.image(2))


@pytest.mark.parametrize("kind", DIVE_LITTER)
def test_approach_ends_too_near_for_the_sonar_with_the_object_cut_by_the_frame(kind):
    dive = Dive(DiveSettings(approach=kind, duration_s=20, width=320, height=180))
    target = dive.scene.body(1)
    top = position(target.world_tform_home) + np.array([0, 0, target.extent_m[2] / 2])
    ranges_m = [np.linalg.norm(position(dive.world_tform_camera(t)) - top) for t in (0, 20)]
    assert ranges_m == pytest.approx([3, 0.2])
    assert all(camera_masks(dive, t).instances for t in range(21))
    last = camera_masks(dive, 20).class_mask()
    assert last[-1].any() or last[:, 0].any() or last[:, -1].any()
    assert sonar_masks(dive, 0, {kind: kind}).instances
    assert not sonar_masks(dive, 20, {kind: kind}).instances


def test_sonar_turned_to_port_sees_things_farther_to_starboard_and_stamps_them_late():
    def look(**errors):
        masks = sonar_masks(Dive(DiveSettings(approach="tire", **errors)), 1)
        _, bearings = masks.sonar.grid.locate(*masks.instances[0].region.pixels())
        return np.degrees(bearings.mean()), masks.stamp_ns

    (bearing_deg, stamp_ns), wrong = look(), look(mount_error_deg=(0, 0, 5), sonar_delay_s=0.1)
    assert wrong[0] == pytest.approx(bearing_deg - 5, abs=0.2)
    assert wrong[1] == stamp_ns + 100_000_000
