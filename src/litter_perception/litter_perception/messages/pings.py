"""Sonar messages to pings, as drivers really send them, and back."""

from typing import NamedTuple

import cv2
import numpy as np

from litter_perception.arrays import Array, Floats
from litter_perception.errors import InputError
from litter_perception.geometry.sonar import Axes, PolarGrid, frame_rot_sonar
from litter_perception.messages.factory import Message, MessageFactory, read_time, write_header
from litter_perception.messages.images import read_frame, read_pixels
from litter_perception.sonar.intensity import Intensity, to_grey
from litter_perception.sonar.oculus import SIGNATURE, OculusPing
from litter_perception.sonar.ping import Ping, check_ping_size, ping_from_beams, ping_from_image
from litter_perception.sonar.profile import SonarProfile

PING_TYPE = "marine_acoustic_msgs/msg/ProjectedSonarImage"
PING_TYPES = (
    PING_TYPE,
    "marine_acoustic_msgs/msg/RawSonarImage",
    "acoustic_msgs/msg/ProjectedSonarImage",
    "acoustic_msgs/msg/RawSonarImage",
    "acoustic_msgs/msg/SonarImage",
    "oculus_interfaces/msg/Ping",
)
"""The messages that carry their own geometry."""
SAMPLE_TYPES = ("u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8")
"""In the order of SonarImageData's DTYPE constants."""
USUAL_SOUND_SPEED_M_S = 1500.0
EVEN_SINE_TOLERANCE = 3e-4
"""An Oculus rounds its bearings to 0.01°."""
CLEARLY_SMOOTHER = 0.9


class _Beams(NamedTuple):
    """What the acoustic messages of all generations say."""

    samples: Array
    ranges_m: Floats
    bearings_rad: Floats
    axes: Axes
    aperture_rad: float
    sound_speed_m_s: float


def read_ping(message: Message, profile: SonarProfile) -> Ping:
    """Reads one of `PING_TYPES`, or an Image or CompressedImage laid out as `profile` says."""
    stamp_ns, frame_id = read_time(message.header.stamp), message.header.frame_id
    if hasattr(message, "ping_data"):
        return _read_oculus(message).to_ping(profile, stamp_ns, frame_id)
    if hasattr(message, "beam_directions"):
        beams = _read_projected(message, profile)
    elif hasattr(message, "rx_angles"):
        beams = _read_raw(message, profile)
    elif hasattr(message, "azimuth_angles"):
        beams = _read_first_generation(message, profile)
    else:
        return ping_from_image(_read_picture(message), profile, stamp_ns, frame_id)

    usual: Intensity = "decibels" if beams.samples.dtype.kind == "f" else "grey"
    echoes = to_grey(beams.samples, profile.intensity_or(usual))
    shape = len(beams.ranges_m), len(beams.bearings_rad)
    if profile.data_order == "auto":
        beam_major = _looks_beam_major(echoes, *shape)
    else:
        beam_major = profile.data_order == "beam_major"
    return ping_from_beams(
        echoes.reshape(shape[::-1] if beam_major else shape),
        beams.ranges_m,
        beams.bearings_rad,
        profile,
        stamp_ns=stamp_ns,
        frame_id=frame_id,
        sound_speed_m_s=beams.sound_speed_m_s,
        axes=beams.axes,
        stated_aperture_rad=beams.aperture_rad,
        beam_major=beam_major,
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


def _read_picture(message: Message) -> Array:
    pixels = read_pixels(message)
    is_colour = pixels.ndim == 3 and pixels.dtype == np.uint8
    return read_frame(message).image_bgr if is_colour else pixels


def _read_projected(message: Message, profile: SonarProfile) -> _Beams:
    # Early drivers leave beam_count at zero.
    beams = int(message.image.beam_count) or len(message.beam_directions)
    samples = _read_image_data(message.image, len(message.ranges), beams)
    axes, bearings_rad = _read_directions(message.beam_directions, beams)
    is_oculus = axes == "z_forward" and _is_even_in_sine(bearings_rad)
    # APL's Oculus driver turns starboard's bearings into port's directions, and its viewer back.
    if (profile.first_beam_to_port or is_oculus) and bearings_rad[0] < bearings_rad[-1]:
        bearings_rad = -bearings_rad
    info = message.ping_info
    return _Beams(
        samples,
        _floats(message.ranges),
        bearings_rad,
        axes,
        _aperture(info),
        float(info.sound_speed),
    )


def _read_raw(message: Message, profile: SonarProfile) -> _Beams:
    """Its angles are positive to starboard, and its ranges are times of flight."""
    count = int(message.samples_per_beam)
    samples = _read_image_data(message.image, count, len(message.rx_angles))
    if not message.sample_rate > 0:
        raise InputError(f"the ping's sample_rate is {message.sample_rate}, so it has no ranges")
    sound_speed_m_s = float(message.ping_info.sound_speed) or USUAL_SOUND_SPEED_M_S
    with np.errstate(all="ignore"):
        ranges_m = (message.sample0 + np.arange(count)) * sound_speed_m_s / 2 / message.sample_rate
    bearings_rad, axes = -_floats(message.rx_angles), profile.axes_or("z_forward")
    return _Beams(
        samples, ranges_m, bearings_rad, axes, _aperture(message.ping_info), sound_speed_m_s
    )


def _read_first_generation(message: Message, profile: SonarProfile) -> _Beams:
    """`acoustic_msgs/SonarImage`, whose azimuths are positive to starboard."""
    if message.data_size not in (1, 2, 4):
        raise InputError(f"the ping's data_size is {message.data_size}; expected 1, 2 or 4")
    dtype = np.dtype(f"{'>' if message.is_bigendian else '<'}u{message.data_size}")
    return _Beams(
        _read_samples(message.intensities, dtype, len(message.ranges), len(message.azimuth_angles)),
        _floats(message.ranges),
        -_floats(message.azimuth_angles),
        profile.axes_or("x_forward_z_down"),
        float(message.elevation_beamwidth),
        float(getattr(message, "sound_speed", 0)),
    )


def _read_oculus(message: Message) -> OculusPing:
    """ENSTA's `ping_data` was once the image, and is now the sonar's whole message."""
    data = np.frombuffer(message.ping_data, np.uint8)
    size = int(message.n_ranges) * int(message.step)
    if len(data) != size and not (len(data) > size and data[:2].tobytes() == SIGNATURE):
        raise InputError(
            f"the ping holds {len(data)} bytes, but {message.n_ranges} rows "
            f"of {message.step} take {size}"
        )
    return OculusPing(
        data[len(data) - size :].reshape(message.n_ranges, message.step),
        int(message.sample_size),
        _floats(message.bearings),
        float(message.range_resolution),
        float(message.speed_of_sound_used),
    )


def _read_image_data(image: Message, ranges: int, beams: int) -> Array:
    if not 0 <= image.dtype < len(SAMPLE_TYPES):
        raise InputError(f"the ping's dtype is {image.dtype}; expected 0 to 9")
    dtype = np.dtype((">" if image.is_bigendian else "<") + SAMPLE_TYPES[image.dtype])
    return _read_samples(image.data, dtype, ranges, beams)


def _read_samples(data: Array, dtype: np.dtype, ranges: int, beams: int) -> Array:
    check_ping_size(ranges, beams)
    if len(data) != (expected := ranges * beams * dtype.itemsize):
        raise InputError(
            f"the ping holds {len(data)} bytes, but {ranges} ranges of {beams} "
            f"{dtype.name} beams take {expected}"
        )
    return np.frombuffer(data, dtype)


def _read_directions(directions: list[Message], beams: int) -> tuple[Axes, Floats]:
    # DAVE appends each ping's directions to those of all earlier pings.
    if not directions or len(directions) % beams:
        raise InputError(f"the ping has {beams} beams but {len(directions)} beam directions")
    in_frame = np.array([(one.x, one.y, one.z) for one in directions[-beams:]], dtype=np.float64)
    if not np.isfinite(in_frame).all():
        raise InputError("the ping's beam directions are not all finite")
    mean_x, _, mean_z = np.abs(in_frame.mean(axis=0))
    across_x, across_y, _ = np.ptp(in_frame, axis=0)
    axes: Axes = "x_forward"
    if mean_z > mean_x:
        axes = "optical" if across_x > across_y else "z_forward"
    forward, port, _ = (in_frame @ frame_rot_sonar(axes)).T
    return axes, np.arctan2(port, forward)


def _is_even_in_sine(bearings_rad: Floats) -> bool:
    """And not in angle as well, as the beams of a narrow fan nearly are."""
    sines, angles = (
        np.abs(values - np.linspace(values[0], values[-1], len(values))).max()
        for values in (np.sin(bearings_rad), bearings_rad)
    )
    return bool(sines < EVEN_SINE_TOLERANCE < angles)


def _aperture(ping_info: Message) -> float:
    return float(ping_info.tx_beamwidths[0]) if len(ping_info.tx_beamwidths) else 0.0


def _floats(values: Array) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.array(values, dtype=np.float64)


def _looks_beam_major(echoes: Array, samples: int, beams: int) -> bool:
    """Neighbouring rows resemble each other only if the data is cut into rows of the right length.

    A square ping reads alike both ways, and passes for the more common `[range][beam]`.
    """
    # Averaging along the data calms speckle, and is right in either order.
    calm = cv2.blur(echoes[None], (15, 1))[0]

    def roughness(row: int) -> float:
        return cv2.norm(calm[row:], calm[:-row], cv2.NORM_L1) / (echoes.size - row)

    return roughness(samples) < CLEARLY_SMOOTHER * roughness(beams)
