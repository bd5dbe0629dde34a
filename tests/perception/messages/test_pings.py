from types import SimpleNamespace
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from litter_lab.recordings.message_types import make_message as make
from litter_perception.errors import InputError
from litter_perception.geometry.sonar import Axes, frame_rot_sonar
from litter_perception.messages.factory import write_header
from litter_perception.messages.images import write_compressed, write_image
from litter_perception.messages.pings import read_ping, write_ping
from litter_perception.sonar.measurement import measure
from litter_perception.sonar.profile import SonarProfile, load_profile
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.sonar.settings import SonarSettings
from perception.sonar import scenes

GENERIC = load_profile("generic")
RANGES_M, BEARINGS_RAD = scenes.axes()
ECHOES = scenes.seabed_with([(2.5, 8)], RANGES_M, BEARINGS_RAD)


def segment(ping):
    return SonarSegmenter(SonarSettings(model="highlights"))(ping)


def only_object(ping):
    result = segment(ping)
    (instance,) = result.instances
    return measure(result, instance)


@pytest.mark.parametrize("driver", scenes.DRIVERS)
@pytest.mark.parametrize("order", [1, -1], ids=["starboard first", "port first"])
def test_an_object_to_port_is_reported_to_port_at_its_range(driver, order):
    ranges_m = np.geomspace(0.7, 4, 400)
    bearings_rad = np.arcsin(np.linspace(-0.5, 0.5, 256))[::order]
    echoes = scenes.seabed_with([(2.5, 20)], ranges_m, bearings_rad)
    found = only_object(read_ping(scenes.DRIVERS[driver](echoes, ranges_m, bearings_rad), GENERIC))
    assert found.range_m == pytest.approx(2.5, abs=0.02)
    assert np.degrees(found.bearing_rad) == pytest.approx(20, abs=0.3)


@pytest.mark.parametrize("profile", [GENERIC, SonarProfile(data_order="beam_major")])
def test_masks_of_beam_major_data_are_beam_major(profile):
    message = scenes.message(ECHOES.T, RANGES_M, scenes.x_forward(BEARINGS_RAD), 128)
    marked = segment(read_ping(message, profile)).class_mask() > 0
    assert marked.shape == ECHOES.T.shape
    assert marked[ECHOES.T == 200].mean() > 0.9


@pytest.mark.parametrize("order", [1, -1], ids=["starboard first", "port first"])
@pytest.mark.parametrize(
    ("axes", "direction"),
    [
        ("x_forward", lambda a: (np.cos(a), np.sin(a), 0)),
        ("z_forward", lambda a: (0, -np.sin(a), np.cos(a))),
        ("optical", lambda a: (-np.sin(a), 0, np.cos(a))),
    ],
)
def test_beam_directions_are_taken_at_their_word(axes, direction, order):
    directions = map(direction, BEARINGS_RAD[::order])
    ping = read_ping(scenes.message(ECHOES[:, ::order], RANGES_M, directions, 128), GENERIC)
    assert ping.geometry.axes == axes
    assert np.degrees(only_object(ping).bearing_rad) == pytest.approx(8, abs=0.3)


@pytest.mark.parametrize("name", ["oculus", "gemini"])
def test_a_drivers_own_profile_keeps_an_object_to_port(name):
    message = getattr(scenes, name)(ECHOES, RANGES_M, BEARINGS_RAD)
    found = only_object(read_ping(message, load_profile(name)))
    assert (found.range_m, np.degrees(found.bearing_rad)) == pytest.approx((2.5, 8), abs=0.3)


@pytest.mark.parametrize("profile", ["gemini", "generic"])
@pytest.mark.parametrize("sound_speed", [1500.0, 0.0])
def test_a_raw_sonar_image_takes_its_ranges_from_the_time_of_flight(profile, sound_speed):
    ranges_m = (100 + np.arange(400)) * 0.0075
    echoes = scenes.seabed_with([(2.5, 8)], ranges_m, BEARINGS_RAD)
    projected = scenes.gemini(echoes, ranges_m, BEARINGS_RAD)
    projected.ping_info.sound_speed = sound_speed
    message = make(
        "marine_acoustic_msgs/msg/RawSonarImage",
        **{name: getattr(projected, name) for name in ("header", "ping_info", "image")},
        sample_rate=100_000.0,
        samples_per_beam=400,
        sample0=100,
        rx_angles=np.radians(np.linspace(-15, 15, 128)),
    )
    ping = read_ping(message, load_profile(profile))
    assert ping.geometry.axes == "z_forward"
    assert only_object(ping).range_m == pytest.approx(2.5, abs=0.02)
    assert np.degrees(only_object(ping).bearing_rad) == pytest.approx(8, abs=0.3)


def test_the_first_acoustic_msgs_image_has_z_down_and_azimuths_to_starboard():
    message = SimpleNamespace(
        header=write_header(make, 0, "sonar"),
        elevation_beamwidth=0.2,
        azimuth_angles=-BEARINGS_RAD,
        ranges=RANGES_M,
        is_bigendian=False,
        data_size=1,
        intensities=ECHOES.ravel(),
    )
    ping = read_ping(message, GENERIC)
    assert np.degrees(only_object(ping).bearing_rad) == pytest.approx(8, abs=0.3)
    assert (frame_rot_sonar(ping.geometry.axes) @ [0, 1, 0]).tolist() == [0, -1, 0]


@pytest.mark.parametrize("axes", get_args(Axes))
def test_every_choice_of_axes_is_a_rotation(axes):
    assert np.linalg.det(frame_rot_sonar(axes)) == 1


def test_a_mirrored_profile_swaps_port_and_starboard():
    ping = read_ping(scenes.gemini(ECHOES, RANGES_M, BEARINGS_RAD), SonarProfile(mirrored=True))
    assert np.degrees(only_object(ping).bearing_rad) == pytest.approx(-8, abs=0.3)


@pytest.mark.parametrize(
    ("beamwidths", "profile", "expected_deg"),
    [
        ([np.radians(12)], "generic", 12),
        ([], "generic", 20),
        ([12.0], "generic", 20),
        ([np.nan], "generic", 20),
        ([np.radians(30)], "aris3000", 14),
    ],
)
def test_the_aperture_is_the_profiles_or_a_plausible_stated_one(beamwidths, profile, expected_deg):
    message = scenes.message(ECHOES, RANGES_M, scenes.x_forward(BEARINGS_RAD), 128, beamwidths)
    aperture_rad = read_ping(message, load_profile(profile)).geometry.aperture_rad
    assert np.degrees(aperture_rad) == pytest.approx(expected_deg)


@pytest.mark.parametrize("driver", ["oculus-8", "gemini"])
def test_a_written_ping_reads_back_the_same(driver):
    ping = read_ping(scenes.DRIVERS[driver](ECHOES, RANGES_M, BEARINGS_RAD), GENERIC)
    again = read_ping(write_ping(make, ping), GENERIC)
    np.testing.assert_array_equal(again.echoes, ping.echoes)
    np.testing.assert_allclose(again.geometry.grid.bearings_rad, ping.geometry.grid.bearings_rad)
    assert again.geometry.axes == "z_forward"


def test_samples_that_are_not_numbers_are_silence():
    decibels = ECHOES.astype(np.float32) / 3
    decibels[:20], decibels[20:30], decibels[30:33] = np.nan, -np.inf, np.inf
    ping = read_ping(
        scenes.message(decibels, RANGES_M, scenes.x_forward(BEARINGS_RAD), 128), GENERIC
    )
    assert not ping.echoes[:33].any()
    assert only_object(ping).range_m == pytest.approx(2.5, abs=0.02)


@pytest.mark.parametrize("value", [0.0, np.nan, -np.inf])
def test_a_ping_without_echoes_is_blind_and_empty(value):
    data = np.full(ECHOES.shape, value, np.float32)
    message = scenes.message(data, RANGES_M, scenes.x_forward(BEARINGS_RAD), 128)
    result = segment(read_ping(message, GENERIC))
    assert result.blind
    assert result.instances == ()


def test_linear_amplitudes_are_compressed_when_the_profile_says_so():
    amplitudes = 10 ** (ECHOES.astype(np.float32) / 64)
    message = scenes.message(amplitudes, RANGES_M, scenes.x_forward(BEARINGS_RAD), 128)
    echoes = read_ping(message, SonarProfile(intensity="amplitude")).echoes
    seabed = (ECHOES > 60) & (ECHOES < 100)
    assert np.corrcoef(echoes[seabed], ECHOES[seabed])[0, 1] > 0.999


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"data": ECHOES[:-1]}, "holds 51072 bytes, but 400 ranges of 128 uint8 beams take 51200"),
        ({"directions": scenes.x_forward(BEARINGS_RAD[:100])}, "128 beams but 100 beam directions"),
        ({"directions": []}, "128 beams but 0 beam directions"),
        ({"directions": [(0.0, 0.0, 0.0)] * 128}, "bearings neither rise nor fall"),
        ({"directions": [(np.nan, 0.0, 0.0)] * 128}, "not all finite"),
        ({"ranges_m": RANGES_M * np.nan}, "ranges must be two or more finite"),
        ({"ranges_m": RANGES_M * 0}, "ranges neither rise nor fall"),
        ({"ranges_m": RANGES_M - 2}, "ranges span -1.3 to 2 m"),
        ({"ranges_m": RANGES_M * 1e-40}, "ranges span"),
        ({"directions": scenes.x_forward(BEARINGS_RAD * 1e-300)}, "fan is 0.0° wide"),
        ({"ranges_m": RANGES_M[:0]}, "at least 2x2"),
        ({"beams": 2**31}, "past the limit"),
    ],
)
def test_an_unreadable_ping_is_rejected_with_its_cause(changes, cause):
    whole = {"data": ECHOES, "ranges_m": RANGES_M, "directions": scenes.x_forward(BEARINGS_RAD)}
    with pytest.raises(InputError, match=cause):
        read_ping(scenes.message(**whole | {"beams": 128} | changes), GENERIC)


@given(st.sampled_from(scenes.DTYPES), st.binary(min_size=96, max_size=96))
def test_any_bytes_of_any_type_give_a_result(dtype, content):
    data = np.frombuffer(content, dtype)
    ranges_m, bearings_rad = scenes.axes(beams=4, samples=len(data) // 4)
    ping = read_ping(scenes.message(data, ranges_m, scenes.x_forward(bearings_rad), 4), GENERIC)
    assert segment(ping).class_mask().size == data.size


@pytest.mark.parametrize("far_range_first", [False, True])
def test_a_polar_image_takes_its_geometry_from_the_profile(far_range_first):
    profile = SonarProfile(
        image_layout="polar", min_range_m=0.7, max_range_m=4, far_range_first=far_range_first
    )
    port_on_the_left = ECHOES[:: -1 if far_range_first else 1, ::-1].astype(np.float32) / 255
    image = write_image(make, port_on_the_left, "32FC1", write_header(make, 7, "sonar"))
    ping = read_ping(image, profile)
    assert (ping.stamp_ns, ping.frame_id) == (7, "sonar")
    assert only_object(ping).range_m == pytest.approx(2.5, abs=0.02)
    assert np.degrees(only_object(ping).bearing_rad) == pytest.approx(8, abs=0.3)


def test_a_compressed_fan_without_a_range_has_no_geometry():
    ping = read_ping(
        write_compressed(make, ECHOES, "mono8", write_header(make, 0, ""), None), GENERIC
    )
    np.testing.assert_array_equal(ping.echoes, ECHOES)
    assert ping.geometry is None
