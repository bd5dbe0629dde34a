import sqlite3
import struct
import zlib
from functools import partial

import numpy as np
import pytest

from litter_lab.recordings.message_types import make_message as make
from litter_lab.recordings.oculus import read_oculus
from litter_perception.errors import InputError
from litter_perception.messages.pings import read_ping
from litter_perception.sonar.ping import ping_from_image
from litter_perception.sonar.profile import SonarProfile, load_profile
from perception.sonar import scenes

GENERIC = load_profile("generic")
ECHOES = np.arange(40, dtype=np.uint8).reshape(10, 4)
LOG_HEADER = struct.pack("<II16sHH4xqd", 0x11223344, 48, b"Oculus", 1, 0, 0, 0)
STANDBY = struct.pack("<5HIH", 0x4F53, 0, 0, 0xFF, 0, 0, 0)


def packet(version=0, clock=0, gains=False, dtype="u1"):
    """Field by field, as the maker's Oculus.h declares them."""
    rows = ECHOES.astype(dtype).view(np.uint8)
    image = (np.c_[np.ones((10, 4), np.uint8), rows] if gains else rows).tobytes()
    size_code, where = np.dtype(dtype).itemsize - 1, (256, len(image), 256 + len(image))
    body = struct.pack("<5B4d", 1, 0, 0, 0, 0, 5, 50, 0, 35)
    if version == 2:
        body += struct.pack("<9I2I8dBd", *[0] * 17, 1480, clock, size_code, 0.5)
        body += struct.pack("<2H7I", 10, 4, 0, 0, 0, 0, *where)
    else:
        body += struct.pack("<2I4dIBd2H3I", *[0] * 5, 1480, clock, size_code, 0.5, 10, 4, *where)
    body = (body + struct.pack("<4h", -3000, -959, 959, 3000)).ljust(240, b"\0") + image
    return struct.pack("<5HIH", 0x4F53, 0, 0, 0x23, version, len(body), 0) + body


def item(content, kind=10, time_s=1.5, compressed=False):
    stored = struct.pack(">I", len(content)) + zlib.compress(content) if compressed else content
    fields = 0xAABBCCDD, 40, kind, 0, time_s, compressed, len(content), len(stored)
    return struct.pack("<IIHH4xdH2xII4x", *fields) + stored


def read(tmp_path, content):
    (tmp_path / "dive.oculus").write_bytes(content)
    return list(read_oculus(tmp_path / "dive.oculus", GENERIC))


def test_a_real_ping_is_the_same_by_every_way_that_it_can_come(data):
    path = data / "recordings/oculus_one_ping.raw"
    sent = np.fromfile(path, np.uint8)
    echoes, table_cdeg = sent[2048:].reshape(703, 256), sent[122:634].view("<i2")
    step_m = 0.0028421889710794315
    ranges_m = (np.arange(703) + 0.5) * step_m
    apl = scenes.message(echoes, ranges_m, scenes.z_forward(np.radians(table_cdeg / 100)), 256)
    ensta = partial(
        make, "oculus_interfaces/msg/Ping", bearings=table_cdeg, range_resolution=step_m
    )
    sizes = {"n_ranges": 703, "n_beams": 256, "step": 256, "sample_size": 1}
    polar = SonarProfile(
        image_layout="polar", beam_spacing="sine", field_of_view_deg=60, max_range_m=703 * step_m
    )
    for ping in (
        *read_oculus(path, GENERIC),
        read_ping(apl, GENERIC),
        read_ping(apl, load_profile("oculus")),
        read_ping(ensta(ping_data=sent, **sizes), GENERIC),
        read_ping(ensta(ping_data=sent[2048:], **sizes), GENERIC),
        ping_from_image(echoes, polar),
    ):
        np.testing.assert_array_equal(ping.echoes, echoes)
        np.testing.assert_allclose(ping.geometry.grid.ranges_m, ranges_m, rtol=1e-6)
        # The first column is to port, where both drivers' viewers draw it.
        bearings_deg = np.degrees(ping.geometry.grid.bearings_rad)
        np.testing.assert_allclose(bearings_deg, -table_cdeg / 100, atol=0.011)


@pytest.mark.parametrize("version", [0, 2])
@pytest.mark.parametrize("gains", [False, True])
@pytest.mark.parametrize("compressed", [False, True])
def test_a_log_gives_its_pings_among_other_entries(tmp_path, version, gains, compressed):
    entries = item(b"view", 500), item(packet(version, gains=gains), compressed=compressed)
    (ping,) = read(tmp_path, LOG_HEADER + b"".join(entries) + item(STANDBY))
    np.testing.assert_array_equal(ping.echoes, ECHOES)
    assert (ping.stamp_ns, ping.sound_speed_m_s) == (1_500_000_000, 1480)
    assert ping.geometry.range_limits_m == (0.25, 4.75)
    assert np.degrees(ping.geometry.grid.bearings_rad[:2]) == pytest.approx([30, 9.59])


def test_sixteen_bit_samples_keep_their_order(tmp_path):
    (ping,) = read(tmp_path, packet(gains=True, dtype="<u2"))
    assert (np.diff(ping.echoes.ravel().astype(int)) > 0).all()


@pytest.mark.parametrize("ticks_per_ms", [1000, 1_000_000])
def test_a_stream_is_stamped_by_the_sonars_clock_across_its_wrap(tmp_path, ticks_per_ms):
    first, second = (packet(clock=ms * ticks_per_ms % 2**32) for ms in (-60, 40))
    pings = read(tmp_path, first + STANDBY + second)
    assert [ping.stamp_ns for ping in pings] == [0, pytest.approx(1e8)]


def test_a_database_gives_its_pings(tmp_path):
    log = sqlite3.connect(path := tmp_path / "dive #1.oculus")
    log.execute("CREATE TABLE data (entry, payload)")
    log.executemany("INSERT INTO data VALUES (?, ?)", enumerate([b"$GPGGA", packet(2)]))
    log.commit()
    log.close()
    (ping,) = read_oculus(path, GENERIC)
    np.testing.assert_array_equal(ping.echoes, ECHOES)


def test_the_pings_before_a_cut_are_read(tmp_path, caplog):
    assert len(read(tmp_path, (LOG_HEADER + item(packet()) * 3)[:-9])) == 2
    assert "read 2 whole pings, and then the file is cut off" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "lacks the signature"),
        (LOG_HEADER[:26] + b"\1" + LOG_HEADER[27:], "encrypted"),
        (LOG_HEADER + item(packet()[:-1]), "disagrees with its own sizes"),
        (LOG_HEADER + item(packet(), time_s=float("nan")), "time is nan"),
        (b"SQLite format 3\0" + bytes(200), "its database says"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_log_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)
