"""Reads the `.aris` recordings of Sound Metrics' sonars."""

import itertools
import logging
import math
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from litter_perception.arrays import Pixels
from litter_perception.errors import InputError
from litter_perception.sonar.geometry import PolarGrid, SonarGeometry
from litter_perception.sonar.ping import Ping, check_ping_size

logger = logging.getLogger(__name__)

SIGNATURE = struct.pack("<I", 0x05464444)
HEADER_BYTES = 1024
FRAME_HEADER = np.dtype(
    {
        "names": [
            "time_us",
            "mode",
            "period_us",
            "sound_speed",
            "samples",
            "delay_us",
            "reordered",
        ],
        "formats": ["<u8", "<u4", "<u4", "<f4", "<u4", "<u4", "<u4"],
        "offsets": [4, 436, 452, 464, 468, 476, 516],
        "itemsize": HEADER_BYTES,
    }
)
BEAMS_BY_PING_MODE = dict(enumerate([48] * 2 + [96] * 3 + [64] * 3 + [128] * 4, start=1))
BEAM_GROUP_OF_CHANNEL = (10, 2, 14, 6, 8, 0, 12, 4, 11, 3, 15, 7, 9, 1, 13, 5)
FIELD_OF_VIEW_RAD = math.radians(30)
APERTURE_RAD = math.radians(14)
FRAME_ID = "sonar"
MAX_TIME_US = 2**31 * 1_000_000
"""The last second that a ROS stamp can hold."""


def read_aris(path: Path) -> Iterator[Ping]:
    """Yields each ping; of a cut-off or damaged file, those before the fault, with a warning."""
    with path.open("rb") as file:
        if not file.read(HEADER_BYTES).startswith(SIGNATURE):
            raise InputError(f"{path} is not an ARIS recording: it lacks the signature")
        for count in itertools.count():
            if count and not file.peek(1):
                return
            try:
                ping = _read_ping(file)
            except InputError as error:
                if count == 0:
                    raise InputError(f"{path} holds no readable ping: {error}") from None
                logger.warning("%s: read %d whole pings, and then %s.", path, count, error)
                return
            yield ping


def _read_ping(file: BinaryIO) -> Ping:
    header = np.frombuffer(_read_exactly(file, HEADER_BYTES), FRAME_HEADER)[0]
    time_us, mode, period_us, sound_speed_m_s, samples, delay_us, reordered = header.item()
    if mode not in BEAMS_BY_PING_MODE:
        raise InputError(f"the ping mode is {mode}; expected 1 to 12")
    if time_us >= MAX_TIME_US:
        raise InputError(f"the ping's time is {time_us} µs, which is after 2038")
    if not 0 < sound_speed_m_s < math.inf:
        raise InputError(f"the speed of sound is {sound_speed_m_s} m/s")
    beams = BEAMS_BY_PING_MODE[mode]
    check_ping_size(samples, beams)
    echoes = np.frombuffer(_read_exactly(file, samples * beams), np.uint8)

    ranges_m = (delay_us + period_us * np.arange(samples, dtype=float)) * 1e-6 * sound_speed_m_s / 2
    # Beam 0 is the one furthest to starboard.
    bearings_rad = ((np.arange(beams) + 0.5) / beams - 0.5) * FIELD_OF_VIEW_RAD
    return Ping(
        echoes.reshape(samples, beams) if reordered else _reorder(echoes, samples),
        SonarGeometry.polar(PolarGrid(ranges_m, bearings_rad), "x_forward", APERTURE_RAD),
        time_us * 1000,
        FRAME_ID,
        sound_speed_m_s,
    )


def _reorder(echoes: Pixels, samples: int) -> Pixels:
    """The sonar builds a frame from several pulses, each heard on 16 interleaved channels."""
    by_pulse = echoes.reshape(-1, samples, len(BEAM_GROUP_OF_CHANNEL))
    by_group = by_pulse[..., np.argsort(BEAM_GROUP_OF_CHANNEL)]
    return by_group.transpose(1, 2, 0).reshape(samples, -1)


def _read_exactly(file: BinaryIO, size: int) -> bytes:
    data = file.read(size)
    if len(data) < size:
        raise InputError("the file is cut off")
    return data
