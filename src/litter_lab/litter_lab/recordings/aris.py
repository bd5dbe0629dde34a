"""Reads the `.aris` recordings of Sound Metrics' sonars."""

import math
import struct
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path

import numpy as np

from litter_lab.recordings.sonar_log import FRAME_ID, MAX_TIME_S, read_exactly, until_fault
from litter_perception.arrays import Floats, Pixels
from litter_perception.errors import InputError
from litter_perception.sonar.ping import Ping, check_ping_size, ping_from_beams
from litter_perception.sonar.profile import SonarProfile

SIGNATURE = struct.pack("<I", 0x05464444)
HEADER_BYTES = 1024
FRAME_HEADER = struct.Struct("<4xQ424xI12xI8xfI4xIII28xI504x")
"""Of the SDK's fields, those that `_read_ping` names."""
BEAMS_BY_PING_MODE = dict(enumerate([48] * 2 + [96] * 3 + [64] * 3 + [128] * 4, start=1))
BEAM_GROUP_OF_CHANNEL = (10, 2, 14, 6, 8, 0, 12, 4, 11, 3, 15, 7, 9, 1, 13, 5)
APERTURE_RAD = math.radians(14)
ARIS_3000 = 1
# A beam at u, from -1 to 1 across the fan, points at a·u + b·u³ degrees. These a and b are
# fitted to the beam tables of the maker's SDK, and keep within 0.16° of each.
LENS_1200_AND_1800, LENS_3000, TELEPHOTO_LENS = (16.26, -2.51), (15.26, -0.13), (7.68, -0.19)


def read_aris(path: Path, profile: SonarProfile | None = None) -> Iterator[Ping]:
    with path.open("rb") as file:
        if not file.read(HEADER_BYTES).startswith(SIGNATURE):
            raise InputError(f"{path} is not an ARIS recording: it lacks the signature")
        yield from until_fault(path, _pings(file, profile or SonarProfile()))


def _pings(file: BufferedReader, profile: SonarProfile) -> Iterator[Ping]:
    yield _read_ping(file, profile)
    while file.peek(1):
        yield _read_ping(file, profile)


def _read_ping(file: BufferedReader, profile: SonarProfile) -> Ping:
    header = FRAME_HEADER.unpack(read_exactly(file, HEADER_BYTES))
    time_us, mode, period_us, sound_speed_m_s, samples, delay_us, telephoto, model, ordered = header
    if mode not in BEAMS_BY_PING_MODE:
        raise InputError(f"the ping mode is {mode}; expected 1 to 12")
    if time_us >= MAX_TIME_S * 1_000_000:
        raise InputError(f"the ping's time is {time_us} µs, which is after 2038")
    if not 0 < sound_speed_m_s < math.inf:
        raise InputError(f"the speed of sound is {sound_speed_m_s} m/s")
    beams = BEAMS_BY_PING_MODE[mode]
    check_ping_size(samples, beams)
    echoes = np.frombuffer(read_exactly(file, samples * beams), np.uint8)
    own_lens = LENS_3000 if model == ARIS_3000 else LENS_1200_AND_1800
    return ping_from_beams(
        echoes.reshape(samples, beams) if ordered else _reorder(echoes, samples),
        (delay_us + period_us * np.arange(samples, dtype=float)) * 1e-6 * sound_speed_m_s / 2,
        _bearings_rad(beams, *(TELEPHOTO_LENS if telephoto else own_lens)),
        profile,
        stamp_ns=time_us * 1000,
        frame_id=FRAME_ID,
        sound_speed_m_s=sound_speed_m_s,
        stated_aperture_rad=APERTURE_RAD,
    )


def _bearings_rad(beams: int, linear_deg: float, cubic_deg: float) -> Floats:
    """Beam 0 is the one furthest to starboard."""
    across = (2 * np.arange(beams) + 1) / beams - 1
    return np.radians(linear_deg * across + cubic_deg * across**3)


def _reorder(echoes: Pixels, samples: int) -> Pixels:
    """The sonar builds a frame from several pulses, each heard on 16 interleaved channels."""
    by_pulse = echoes.reshape(-1, samples, len(BEAM_GROUP_OF_CHANNEL))
    by_group = by_pulse[..., np.argsort(BEAM_GROUP_OF_CHANNEL)]
    return by_group.transpose(1, 2, 0).reshape(samples, -1)
