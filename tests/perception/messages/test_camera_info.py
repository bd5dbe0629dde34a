from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from litter_lab.recordings.message_types import make_message as make
from litter_perception.errors import InputError
from litter_perception.messages.camera_info import read_camera_info

K = np.array([800.0, 0, 639.5, 0, 800, 359.5, 0, 0, 1])
POINT = np.array([[0.6, -0.3, 1.0]])
PINHOLE_PX = np.array([639.5 + 480, 359.5 - 240])


def info(**fields):
    plain = {"width": 1280, "height": 720, "k": K, "distortion_model": "plumb_bob"}
    return make("sensor_msgs/msg/CameraInfo", **(plain | fields))


def assert_sees(camera, pixel_xy, point=POINT):
    assert camera.project(point)[0] == pytest.approx(pixel_xy, abs=0.01)
    ray = camera.rays(np.array([pixel_xy]))[0]
    assert ray == pytest.approx(point[0] / np.linalg.norm(point), abs=2e-5)


def test_a_pinhole_has_x_right_and_y_down():
    assert_sees(read_camera_info(info()), PINHOLE_PX)


def test_a_half_size_picture_has_its_pixel_centres_moved():
    assert_sees(read_camera_info(info()).for_image(640, 360), (PINHOLE_PX + 0.5) / 2 - 0.5)


def test_a_region_is_cut_before_it_is_binned():
    roi = make("sensor_msgs/msg/RegionOfInterest", x_offset=600, y_offset=40, width=640, height=400)
    camera = read_camera_info(info(roi=roi, binning_x=4, binning_y=2))
    assert (camera.width, camera.height) == (160, 200)
    assert_sees(camera, (PINHOLE_PX - (600, 40) + 0.5) / (4, 2) - 0.5)


@pytest.mark.parametrize(
    ("model", "d", "radial"),
    [
        ("plumb_bob", [-0.3, 0.1, 0, 0, 0], 1 - 0.3 * 0.45 + 0.1 * 0.45**2),
        ("plumb_bob", [-0.1, 0, 0, 0], 1 - 0.1 * 0.45),
        ("rational_polynomial", [0, 0, 0, 0, 0, 0.2, 0, 0], 1 / (1 + 0.2 * 0.45)),
        ("equidistant", [0, 0, 0, 0], np.arctan(0.45**0.5) / 0.45**0.5),
    ],
)
def test_distortion_follows_its_formula(model, d, radial):
    camera = read_camera_info(info(distortion_model=model, d=np.array(d, float)))
    assert_sees(camera, [639.5 + 480 * radial, 359.5 - 240 * radial])


def test_a_rectified_picture_is_not_undistorted_again():
    projection = np.array([600.0, 0, 650, 0, 0, 600, 350, 0, 0, 0, 1, 0])
    message = info(d=np.array([-0.3, 0.1, 0, 0, 0]), p=projection)
    assert_sees(read_camera_info(message, rectified=True), [650 + 360, 350 - 180])
    message.p[3] = -60
    with pytest.raises(InputError, match="second camera"):
        read_camera_info(message, rectified=True)


def test_a_flat_port_bends_rays_by_snells_law():
    camera = replace(read_camera_info(info()), refractive_index=1.34)
    in_water, in_air = np.radians(20), np.arcsin(1.34 * np.sin(np.radians(20)))
    point = np.array([[np.sin(in_water), 0, np.cos(in_water)]])
    assert_sees(camera, [639.5 + 800 * np.tan(in_air), 359.5], point)


def test_points_behind_or_far_beside_the_lens_have_no_pixel():
    camera = read_camera_info(info(d=np.array([-0.1, 0, 0, 0, 0])))
    # Barrel distortion would fold the second one to the picture's centre.
    assert np.isnan(camera.project(np.array([[0, 0, -1.0], [10**0.5, 0, 1]]))).all()


def test_ros_1_spelling_is_read():
    fields = vars(info()) | {"K": K, "D": []}
    del fields["k"], fields["d"]
    assert_sees(read_camera_info(SimpleNamespace(**fields)), PINHOLE_PX)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"k": np.zeros(9)}, "no calibration"),
        ({"k": K * np.nan}, "no calibration"),
        ({"k": K / 1280}, "no calibration"),
        ({"k": K * 1e30}, "no calibration"),
        ({"width": 0}, "no calibration"),
        ({"distortion_model": "omni", "d": np.ones(5)}, "'omni'"),
    ],
)
def test_an_unusable_calibration_is_refused_with_its_cause(fields, cause):
    with pytest.raises(InputError, match=cause):
        read_camera_info(info(**fields))
