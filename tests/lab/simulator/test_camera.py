"""Expected pixels are worked out by hand, for a 90° camera whose focal length is 160 px."""

from importlib.resources import files

import cv2
import numpy as np
import pytest

from litter_lab.simulator.camera import Camera
from litter_lab.simulator.photographer import Photographer
from litter_lab.simulator.poses import pose, rotate
from litter_lab.simulator.stills import write_calibration_stills
from litter_lab.simulator.water import Water

CAMERA = Camera(320, 240, field_of_view_deg=90)


def centre(mask):
    rows, columns = np.nonzero(mask)
    return columns.mean(), rows.mean()


def test_ball_to_port_and_above_appears_left_and_high(scene, add_ball):
    add_ball((2, 0.5, 1.25), 0.05)
    ids = CAMERA.ids(scene, pose((0, 0, 1)))
    assert centre(ids) == pytest.approx((159.5 - 160 * 0.5 / 2, 119.5 - 160 * 0.25 / 2), abs=0.3)


def test_turned_and_tilted_camera_sees_a_ball_where_trigonometry_puts_it(scene, add_ball):
    # Facing +y and 45° down, starboard is +x. The ball is 3/√2 along the axis and 1/√2 above it.
    add_ball((1.5, 4, 0.5), 0.05)
    ids = CAMERA.ids(scene, pose((1, 2, 1.5), pitch=np.pi / 4, yaw=np.pi / 2))
    assert centre(ids) == pytest.approx((159.5 + 160 * 0.5 / 2.1213, 119.5 - 160 / 3), abs=0.3)


def test_ball_covers_the_disc_of_its_angular_size(scene, add_ball):
    add_ball((1, 0, 1), 0.28)
    radius_px = 160 * 0.28 / 0.96
    area = np.count_nonzero(CAMERA.ids(scene, pose((0, 0, 1))))
    assert area == pytest.approx(np.pi * radius_px**2, rel=0.01)


def test_nearer_body_hides_the_farther(scene, add_ball):
    near, far = add_ball((1, 0, 1), 0.05), add_ball((2, 0, 1), 0.4)
    ids = CAMERA.ids(scene, pose((0, 0, 1)))
    assert (ids[120, 160], ids[120, 180]) == (near.id, far.id)


def test_sand_hides_what_is_buried(scene, add_ball):
    add_ball((0, 0, -0.11), 0.1)
    assert not CAMERA.ids(scene, pose((0, 0, 1), pitch=np.pi / 2)).any()


def test_tire_keeps_its_hole(scene, rng):
    scene.drop(rng, "tire", np.zeros((1, 2)))
    ids = CAMERA.ids(scene, pose((0, 0, 1), pitch=np.pi / 2))
    assert ids[120, 160] == 0
    assert ids[120, :160].any() and ids[120, 160:].any()


@pytest.mark.parametrize("yaw", np.linspace(0.2, 3, 6))
def test_body_that_reaches_behind_the_camera_is_drawn_whole(scene, rng, yaw):
    wall = scene.drop(rng, "wall", np.array([[0, 0.6]]), yaw_rad=0)
    viewpoint = pose((0, 0, 0.8), yaw=yaw)
    wall_tform_camera = np.linalg.inv(wall.world_tform_home) @ viewpoint
    above_horizon = rotate(wall_tform_camera, CAMERA.directions[:120].reshape(-1, 3))
    every_hit = wall.cast(wall_tform_camera[:3, 3], above_horizon).rays
    assert np.array_equal(np.flatnonzero(CAMERA.ids(scene, viewpoint)[:120]), every_hit)


def test_picture_shows_a_body_on_its_mask_and_turbidity_fades_it(scene, add_ball, rng):
    add_ball((2, 0.7, 0.3), 0.2, kind="tire")
    viewpoint = pose((0, 0, 1), pitch=0.6)
    mask = CAMERA.ids(scene, viewpoint) > 0
    rim = (cv2.dilate(mask.view(np.uint8), np.ones((7, 7))) > 0) & ~mask

    def contrast(turbidity):
        green = Photographer(scene, CAMERA, Water(turbidity), rng).shoot(viewpoint, rng)[..., 1]
        return green[rim].mean() - green[mask].mean()

    assert contrast(0) > 60
    assert 0 < contrast(1) < 20


def test_water_follows_beer_and_lambert_and_takes_red_first():
    gain, veil = Water(daylight=(1, 1, 1)).transfer(np.array([1.0, 2.0, 100.0]), np.ones(3))
    assert gain[1] == pytest.approx(gain[0] ** 2)
    assert gain[0].argmin() == 2
    assert veil[2] == pytest.approx(Water().veil)


def test_shipped_calibration_stills_are_those_that_the_simulator_writes(tmp_path):
    write_calibration_stills(tmp_path)
    shipped = list((files("litter_perception") / "data" / "calibration").iterdir())
    assert {path.name for path in shipped} == {path.name for path in tmp_path.iterdir()}
    for path in shipped:
        difference = cv2.absdiff(cv2.imread(str(path)), cv2.imread(str(tmp_path / path.name)))
        # Fonts and JPEG differ a little between versions of OpenCV.
        assert difference.mean() < 3
