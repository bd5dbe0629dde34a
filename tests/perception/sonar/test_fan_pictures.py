import cv2
import numpy as np
import pytest
from matplotlib import colormaps

from litter_lab.recordings.message_types import make_message as make
from litter_perception.errors import InputError
from litter_perception.messages.factory import write_header
from litter_perception.messages.images import write_image
from litter_perception.messages.pings import read_ping
from litter_perception.sonar import ping as pings
from litter_perception.sonar.layout import tiling_of
from litter_perception.sonar.ping import ping_from_image
from litter_perception.sonar.profile import SonarProfile

GENERIC = SonarProfile()


def fan(fan_deg, near=0.2, margin_px=0):
    """5 m in 400 pixels, with a saturated patch at 3 m and a quarter of the fan to port."""
    half_rad = np.radians(fan_deg / 2)
    height, width = round(400 * (1 - near * np.cos(half_rad))), round(800 * np.sin(half_rad))
    rows, columns = np.indices((height, width)) + 0.5
    place = (400 - rows + 1j * (width / 2 - columns)) / 80
    inside = (abs(np.angle(place)) < half_rad) & (near * 5 < abs(place)) & (abs(place) < 5)
    grey = np.random.default_rng(0).normal(80, 15, place.shape).clip(1, 200) * inside
    grey[abs(place - 3 * np.exp(0.5j * half_rad)) < 0.1] = 255
    return np.pad(grey.astype(np.uint8), margin_px)


def in_colour(name):
    return lambda grey: np.ascontiguousarray(colormaps[name](grey, bytes=True)[..., 2::-1])


@pytest.mark.parametrize("surround", [None, 0, 80, 255])
@pytest.mark.parametrize("colours", ["gray", "jet", "hot", "inferno", "viridis", "copper"])
def test_any_colours_on_any_surround_give_the_plain_picture(colours, surround):
    plain = fan(60)
    picture = in_colour(colours)(plain)
    if surround is not None:
        picture[plain == 0] = surround
    echoes = ping_from_image(picture, GENERIC).echoes
    # matplotlib's `hot` reddens a tenth sooner than the same colours in OpenCV and Stonefish.
    inner = cv2.erode(np.sign(plain), None, iterations=3) > 0
    assert np.abs(echoes.astype(int) - plain)[inner].mean() < (9 if colours == "hot" else 2)
    assert echoes[plain == 255].min() > 245
    assert echoes[plain == 0].mean() < 1


def test_the_colours_of_an_rgb_message_are_not_read_backwards():
    rgb = in_colour("jet")(plain := fan(30))[..., ::-1].copy()
    ping = read_ping(write_image(make, rgb, "rgb8", write_header(make, 0, "")), GENERIC)
    assert np.abs(ping.echoes.astype(int) - plain).mean() < 3


def test_text_on_a_white_surround_is_cleared():
    plain = fan(130)
    picture = np.where(plain == 0, 255, plain).astype(np.uint8)
    cv2.putText(picture, "5.0 m", (5, 25), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 128)
    assert not ping_from_image(picture, GENERIC).echoes[:30, :80].any()


@pytest.mark.parametrize("fan_deg", [15, 30, 130])
def test_the_model_sees_a_hanging_fan_upright(fan_deg):
    pictures = (ping_from_image(fan(fan_deg)[::order].copy(), GENERIC) for order in (1, -1))
    upright, hanging = (tiling_of(one).cut(one.echoes) > 200 for one in pictures)
    assert np.argwhere(hanging).mean(axis=0) == pytest.approx(
        np.argwhere(upright).mean(axis=0), abs=6
    )


@pytest.mark.parametrize("order", [1, -1], ids=["apex below", "apex on top"])
@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(("fan_deg", "margin_px"), [(30, 0), (30, 40), (130, 0), (130, 40)])
def test_an_object_is_placed_however_its_fan_lies(fan_deg, margin_px, mirrored, order):
    picture = fan(fan_deg, margin_px=margin_px)[::order, :: -1 if mirrored else 1].copy()
    profile = SonarProfile(
        field_of_view_deg=fan_deg, min_range_m=1, max_range_m=5, mirrored=mirrored
    )
    grid = ping_from_image(picture, profile).geometry.grid
    range_m, bearing_rad = grid.locate(*np.argwhere(picture == 255).mean(axis=0))
    assert range_m == pytest.approx(3, abs=0.06)
    assert np.degrees(bearing_rad) == pytest.approx(fan_deg / 4, abs=0.7)


def test_a_half_circle_is_not_taken_for_a_hanging_fan():
    assert not ping_from_image(fan(180, near=0), GENERIC).apex_at_top


def test_a_polar_picture_is_named_and_gives_no_positions(caplog):
    pings._warn_once.cache_clear()
    polar = np.random.default_rng(0).integers(0, 200, (300, 128), np.uint8)
    np.testing.assert_array_equal(ping_from_image(polar, GENERIC).echoes, polar)
    assert "looks polar" in caplog.text
    with pytest.raises(InputError, match="image_layout: polar"):
        ping_from_image(polar, SonarProfile(max_range_m=5))


def test_a_fan_of_another_width_than_its_profiles_is_named(caplog):
    pings._warn_once.cache_clear()
    ping_from_image(fan(130), SonarProfile(max_range_m=5))
    assert "looks about 130° wide, but its profile's field_of_view_deg is 30" in caplog.text


@pytest.mark.parametrize(
    ("folder", "at_top"), [("fls/Images", False), ("seabed/oculus_fan/images", True)]
)
def test_the_apex_of_real_fans_is_found(data, folder, at_top):
    for path in sorted((data / folder).iterdir())[:100:4]:
        assert ping_from_image(cv2.imread(str(path)), GENERIC).outline.apex_at_top == at_top
