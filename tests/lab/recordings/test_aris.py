import struct

import numpy as np
import pytest

from litter_lab.recordings.aris import read_aris
from litter_perception.errors import InputError

FILE_HEADER = struct.pack("<I", 0x05464444).ljust(1024, b"\0")
FIELDS = {
    "time_us": ("<Q", 4, 1_500_000),
    "mode": ("<I", 436, 1),
    "period_us": ("<I", 452, 10),
    "sound_speed": ("<f", 464, 1500),
    "samples": ("<I", 468, 20),
    "delay_us": ("<I", 476, 1000),
    "telephoto": ("<I", 480, 0),
    "model": ("<I", 484, 0),
    "reordered": ("<I", 516, 1),
}


def frame(echoes=bytes(20 * 48), **changes):
    header = bytearray(1024)
    for name, (layout, offset, usual) in FIELDS.items():
        struct.pack_into(layout, header, offset, changes.get(name, usual))
    return bytes(header) + echoes


def read(tmp_path, content):
    (tmp_path / "dive.aris").write_bytes(content)
    return list(read_aris(tmp_path / "dive.aris"))


def test_the_makers_sample_has_six_pings(data):
    pings = list(read_aris(data / "recordings" / "sample.aris"))
    assert [ping.echoes.shape for ping in pings] == [(2000, 48)] * 6
    assert pings[0].stamp_ns == 1_371_198_079_122_519_000
    assert pings[0].geometry.range_limits_m == pytest.approx((3.2976, 23.3907), abs=1e-3)
    assert np.degrees(pings[0].geometry.bearing_limits_rad) == pytest.approx(
        (-7.339, 7.339), abs=0.02
    )


@pytest.mark.parametrize(
    ("header", "beams", "sdk_deg"),
    [
        ({"model": 2, "mode": 1}, 48, (-13.5735, -8.6630)),
        ({"model": 0, "mode": 3}, 96, (-13.749, -11.4636)),
        ({"model": 0, "mode": 3, "telephoto": 1}, 96, (-7.419, -5.915)),
        ({"model": 1, "mode": 6}, 64, (-14.8872, -10.2165)),
        ({"model": 1, "mode": 9}, 128, (-15.0068, -12.6861)),
    ],
)
def test_beams_0_and_10_point_as_the_makers_tables_say(tmp_path, header, beams, sdk_deg):
    (ping,) = read(tmp_path, FILE_HEADER + frame(bytes(20 * beams), **header))
    assert np.degrees(ping.geometry.grid.bearings_rad[[0, 10]]) == pytest.approx(sdk_deg, abs=0.16)


def test_ranges_follow_the_time_of_flight_and_beam_zero_is_to_starboard(tmp_path):
    (ping,) = read(tmp_path, FILE_HEADER + frame())
    np.testing.assert_allclose(ping.geometry.grid.ranges_m[:2], [0.75, 0.7575])
    assert np.degrees(ping.geometry.grid.bearings_rad[0]) == pytest.approx(-13.6, abs=0.2)
    assert ping.stamp_ns == 1_500_000_000


def test_the_mode_may_change_within_a_file(tmp_path):
    pings = read(tmp_path, FILE_HEADER + frame() + frame(bytes(30 * 128), mode=9, samples=30))
    assert [ping.echoes.shape for ping in pings] == [(20, 48), (30, 128)]


def test_raw_samples_are_put_in_beam_order(tmp_path):
    raw = np.zeros((3, 20, 16), np.uint8)
    raw[2, 7, 0] = 255  # The third pulse on channel 0, which listens to the group of beams 30-32.
    (ping,) = read(tmp_path, FILE_HEADER + frame(raw.tobytes(), reordered=0))
    assert np.argwhere(ping.echoes).tolist() == [[7, 32]]


@pytest.mark.parametrize("tail", [frame()[:500], frame()[:-1], frame(mode=0)], ids=len)
def test_the_pings_before_a_fault_are_read_and_counted(tmp_path, caplog, tail):
    assert len(read(tmp_path, FILE_HEADER + frame() * 2 + tail)) == 2
    assert "read 2 whole pings" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "lacks the signature"),
        (b"\x89PNG" + bytes(3000), "lacks the signature"),
        (FILE_HEADER, "cut off"),
        (FILE_HEADER + frame(mode=13), "ping mode is 13"),
        (FILE_HEADER + frame(samples=2**32 - 1), "past the limit"),
        (FILE_HEADER + frame(samples=0), "at least 2x2"),
        (FILE_HEADER + frame(period_us=0), "neither rise nor fall"),
        (FILE_HEADER + frame(sound_speed=float("nan")), "speed of sound is nan"),
        (FILE_HEADER + frame(sound_speed=1e-40), "ranges span"),
        (FILE_HEADER + frame(delay_us=2**32 - 1), "ranges span"),
        (FILE_HEADER + frame(time_us=2**63), "after 2038"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)
