import numpy as np
import pytest

from litter_perception.errors import InputError, SettingsError
from litter_perception.sonar.ping import ping_from_image
from litter_perception.sonar.profile import SonarProfile, load_profile


@pytest.mark.parametrize(
    ("name", "aperture_deg"), [("aris3000", 14), ("oculus", 20), ("gemini", 20), ("simulator", 14)]
)
def test_shipped_profiles_load_by_name(name, aperture_deg):
    assert load_profile(name).aperture_deg == aperture_deg


def test_an_unknown_profile_lists_the_known():
    with pytest.raises(SettingsError, match=r"'occulus' is neither .* gemini, generic, oculus"):
        load_profile("occulus")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("aperture: 14", "did you mean 'aperture_deg'"),
        ("image_layout: polar", "needs max_range_m"),
        ("min_range_m: 5\nmax_range_m: 2", "greater than min_range_m"),
        ("max_range_m: 2\napex_px: [1, 2]", "both apex_px and metres_per_px"),
    ],
)
def test_a_faulty_profile_names_the_fault(tmp_path, text, cause):
    (tmp_path / "sonar.yaml").write_text(text)
    with pytest.raises(SettingsError, match=cause):
        load_profile(tmp_path / "sonar.yaml")


def test_a_fan_that_fills_its_picture_is_placed_by_its_range_and_angle():
    profile = SonarProfile(field_of_view_deg=60, max_range_m=10)
    grid = ping_from_image(np.zeros((1000, 1000), np.uint8), profile).geometry.grid
    range_m, bearing_rad = grid.locate(np.array([599.5]), np.array([199.5]))
    assert range_m[0] == pytest.approx(5)
    assert bearing_rad[0] == pytest.approx(np.arctan2(3, 4))


@pytest.mark.parametrize("shape", [(1, 500), (2, 40_000), (5000, 5000)])
def test_a_picture_past_the_limits_is_refused(shape):
    with pytest.raises(InputError, match=f"{shape[0]}x{shape[1]} samples"):
        ping_from_image(np.zeros(shape, np.uint8), SonarProfile())
