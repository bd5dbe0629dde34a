"""Pings as a Blueprint Subsea Oculus sends them, whether logged or wrapped in a message."""

import struct
from typing import NamedTuple

import numpy as np

from litter_perception.arrays import Array
from litter_perception.errors import InputError
from litter_perception.sonar.intensity import to_grey
from litter_perception.sonar.ping import Ping, check_ping_size, ping_from_beams
from litter_perception.sonar.profile import SonarProfile

SIGNATURE = struct.pack("<H", 0x4F53)
HEADER = struct.Struct("<6xHHI2x")
"""Starts every message: its kind, its version and the size of the rest."""
PING_KIND = 0x23
# Sound speed, clock, sample size, range step, ranges, beams, and the image's offset and size.
PING_V1 = struct.Struct("<85xdIBdHHII4x")
PING_V2 = struct.Struct("<145xddBdHH16xII4x")
GAIN_BYTES = 4
MAX_PERIOD_US = 10_000_000


class OculusPing(NamedTuple):
    rows: Array
    """The bytes of each range, which may start with that range's gain."""
    sample_bytes: int
    bearings_cdeg: Array
    """Hundredths of a degree, negative to port."""
    range_step_m: float
    sound_speed_m_s: float
    clock: int | float = 0.0
    """The sonar's own: seconds, or in the first version a 32-bit count."""

    def seconds_since(self, earlier: "OculusPing") -> float:
        """The count is said to be of microseconds, but is of nanoseconds in liboculus's sample."""
        if isinstance(self.clock, float):
            return max(self.clock - earlier.clock, 0.0)
        ticks = (self.clock - earlier.clock) % 2**32
        return ticks / (1e9 if ticks > MAX_PERIOD_US else 1e6)

    def to_ping(self, profile: SonarProfile, stamp_ns: int, frame_id: str) -> Ping:
        """Gains are left applied: they level the ranges, as on the operator's display."""
        (samples, row_bytes), beams = self.rows.shape, len(self.bearings_cdeg)
        check_ping_size(samples, beams)
        if self.sample_bytes not in (1, 2, 4):
            raise InputError(f"the ping's samples take {self.sample_bytes} bytes, not 1, 2 or 4")
        if (gain_bytes := row_bytes - beams * self.sample_bytes) not in (0, GAIN_BYTES):
            raise InputError(
                f"the ping's rows take {row_bytes} bytes, "
                f"which is not {beams} beams of {self.sample_bytes}"
            )
        values = np.ascontiguousarray(self.rows[:, gain_bytes:]).view(f"<u{self.sample_bytes}")
        with np.errstate(all="ignore"):
            ranges_m = (np.arange(samples) + 0.5) * self.range_step_m
        return ping_from_beams(
            to_grey(values, profile.intensity_or("grey")),
            ranges_m,
            -np.radians(self.bearings_cdeg / 100),
            profile,
            stamp_ns=stamp_ns,
            frame_id=frame_id,
            sound_speed_m_s=self.sound_speed_m_s,
        )


def unpack_ping(packet: bytes) -> OculusPing | None:
    """One message of the sonar; None if it is of another kind, as in standby."""
    if len(packet) < HEADER.size or not packet.startswith(SIGNATURE):
        raise InputError("a message lacks the Oculus signature")
    kind, version, _ = HEADER.unpack_from(packet)
    if kind != PING_KIND:
        return None
    layout = PING_V2 if version == 2 else PING_V1
    try:
        sound_speed_m_s, clock, size_code, step_m, samples, beams, start, size = layout.unpack_from(
            packet
        )
        bearings_cdeg = np.frombuffer(packet, "<i2", beams, layout.size)
        rows = np.frombuffer(packet, np.uint8, size, start).reshape(samples, -1)
    except (struct.error, ValueError):
        raise InputError(f"a ping of {len(packet):,} bytes disagrees with its own sizes") from None
    return OculusPing(rows, size_code + 1, bearings_cdeg, step_m, sound_speed_m_s, clock)
