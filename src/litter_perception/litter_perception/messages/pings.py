"""Sonar messages to pings, as drivers really send them, and back."""

import math

import cv2
import numpy as np

from litter_perception.arrays import Array, Floats, Pixels
from litter_perception.errors import InputError
from litter_perception.messages.factory import Message, MessageFactory, read_time, write_header
from litter_perception.messages.images import read_pixels
from litter_perception.sonar.geometry import Axes, PolarGrid, SonarGeometry, frame_rot_sonar
from litter_perception.sonar.intensity import Intensity, to_grey
from litter_perception.sonar.ping import (
    DEFAULT_APERTURE_DEG,
    Ping,
    check_ping_size,
    ping_from_image,
)
from litter_perception.sonar.profile import SonarProfile

PING_TYPE = "marine_acoustic_msgs/msg/ProjectedSonarImage"
SAMPLE_TYPES = ("u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8")
"""In the order of SonarImageData's DTYPE constants."""
PLAUSIBLE_APERTURE_DEG = (5.0, 45.0)
CLEARLY_SMOOTHER = 0.9


def read_ping(message: Message, profile: SonarProfile) -> Ping:
    """Reads a ProjectedSonarImage, or an Image or CompressedImage laid out as `profile` says."""
    stamp_ns, frame_id = read_time(message.header.stamp), message.header.frame_id
    if not hasattr(message, "beam_directions"):
        return ping_from_image(read_pixels(message), profile, stamp_ns, frame_id)

    # Early drivers leave beam_count at zero.
    beams = int(message.image.beam_count) or len(message.beam_directions)
    samples = len(message.ranges)
    check_ping_size(samples, beams)
    echoes = _read_echoes(message.image, samples, beams, profile)
    axes, bearings_rad = _read_bearings(message.beam_directions, beams)
    if profile.data_order == "auto":
        beam_major = _looks_beam_major(echoes, samples, beams)
    else:
        beam_major = profile.data_order == "beam_major"
    with np.errstate(invalid="ignore"):
        ranges_m = np.array(message.ranges, dtype=np.float64)
    grid = PolarGrid(ranges_m, -bearings_rad if profile.mirrored else bearings_rad, beam_major)
    return Ping(
        echoes.reshape((beams, samples) if beam_major else (samples, beams)),
        SonarGeometry.polar(grid, axes, _aperture_rad(message.ping_info, profile)),
        stamp_ns,
        frame_id,
        float(message.ping_info.sound_speed),
    )


def write_ping(make: MessageFactory, ping: Ping) -> Message:
    """A ProjectedSonarImage of a polar ping, with `[range][beam]` data."""
    if ping.geometry is None or not isinstance(grid := ping.geometry.grid, PolarGrid):
        raise InputError("a fan picture has no beams; send it as an Image")
    bearings_rad, beams = grid.bearings_rad, len(grid.bearings_rad)
    in_sonar = np.stack([np.cos(bearings_rad), np.sin(bearings_rad), np.zeros(beams)], axis=1)
    directions = in_sonar @ frame_rot_sonar(ping.geometry.axes).T
    return make(
        PING_TYPE,
        header=write_header(make, ping.stamp_ns, ping.frame_id),
        ping_info=make(
            "marine_acoustic_msgs/msg/PingInfo",
            sound_speed=float(ping.sound_speed_m_s),
            tx_beamwidths=np.full(beams, ping.geometry.aperture_rad, np.float32),
            rx_beamwidths=np.abs(np.gradient(bearings_rad)).astype(np.float32),
        ),
        beam_directions=[
            make("geometry_msgs/msg/Vector3", x=x, y=y, z=z) for x, y, z in directions.tolist()
        ],
        ranges=grid.ranges_m.astype(np.float32),
        image=make(
            "marine_acoustic_msgs/msg/SonarImageData",
            dtype=SAMPLE_TYPES.index("u1"),
            beam_count=beams,
            data=(ping.echoes.T if grid.beam_major else ping.echoes).ravel(),
        ),
    )


def _read_echoes(image: Message, samples: int, beams: int, profile: SonarProfile) -> Pixels:
    if not 0 <= image.dtype < len(SAMPLE_TYPES):
        raise InputError(f"the ping's dtype is {image.dtype}; expected 0 to 9")
    dtype = np.dtype((">" if image.is_bigendian else "<") + SAMPLE_TYPES[image.dtype])
    expected = samples * beams * dtype.itemsize
    if len(image.data) != expected:
        raise InputError(
            f"the ping holds {len(image.data)} bytes, but {samples} ranges of {beams} "
            f"{dtype.name} beams take {expected}"
        )
    usual: Intensity = "decibels" if dtype.kind == "f" else "grey"
    intensity = usual if profile.intensity == "auto" else profile.intensity
    return to_grey(np.frombuffer(image.data, dtype), intensity)


def _read_bearings(directions: list[Message], beams: int) -> tuple[Axes, Floats]:
    # DAVE appends each ping's directions to those of all earlier pings.
    if not directions or len(directions) % beams:
        raise InputError(f"the ping has {beams} beams but {len(directions)} beam directions")
    in_frame = np.array([(one.x, one.y, one.z) for one in directions[-beams:]], dtype=np.float64)
    if not np.isfinite(in_frame).all():
        raise InputError("the ping's beam directions are not all finite")
    along_x, _, along_z = np.abs(in_frame).max(axis=0)
    axes: Axes = "x_forward" if along_x >= along_z else "z_forward"
    forward, port, _ = (in_frame @ frame_rot_sonar(axes)).T
    return axes, np.arctan2(port, forward)


def _aperture_rad(ping_info: Message, profile: SonarProfile) -> float:
    if profile.aperture_deg:
        return math.radians(profile.aperture_deg)
    stated_deg = math.degrees(ping_info.tx_beamwidths[0]) if len(ping_info.tx_beamwidths) else 0.0
    least_deg, most_deg = PLAUSIBLE_APERTURE_DEG
    return math.radians(stated_deg if least_deg <= stated_deg <= most_deg else DEFAULT_APERTURE_DEG)


def _looks_beam_major(echoes: Array, samples: int, beams: int) -> bool:
    """Neighbouring rows resemble each other only if the data is cut into rows of the right length.

    A square ping reads alike both ways, and passes for the more common `[range][beam]`.
    """
    # Averaging along the data calms speckle, and is right in either order.
    calm = cv2.blur(echoes[None], (15, 1))[0]

    def roughness(row: int) -> float:
        return cv2.norm(calm[row:], calm[:-row], cv2.NORM_L1) / (echoes.size - row)

    return roughness(samples) < CLEARLY_SMOOTHER * roughness(beams)
