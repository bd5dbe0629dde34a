"""Pings drawn from plain geometry, and messages as each driver fills them."""

import numpy as np

from litter_lab.recordings.message_types import make_message as make
from litter_perception.geometry.sonar import PolarGrid, SonarGeometry
from litter_perception.sonar.ping import Ping

DTYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]


def axes(beams=128, samples=400, fan_deg=30, near_m=0.7, far_m=4.0):
    return np.linspace(near_m, far_m, samples), np.radians(np.linspace(-0.5, 0.5, beams) * fan_deg)


def seabed_with(objects, ranges_m, bearings_rad, depth_m=0.1, width_m=0.16):
    """`[range][beam]`, with a bright block and its shadow at each (range, bearing in degrees)."""
    echoes = np.random.default_rng(0).normal(80, 8, (len(ranges_m), len(bearings_rad)))
    for range_m, bearing_deg in objects:
        beams = np.abs(bearings_rad - np.radians(bearing_deg)) * range_m <= width_m / 2
        behind_m = ranges_m - range_m
        echoes[np.ix_((behind_m > 0) & (behind_m < 0.5), beams)] = 25
        echoes[np.ix_(np.abs(behind_m) <= depth_m / 2, beams)] = 200
    return echoes.astype(np.uint8)


def polar_ping(echoes, ranges_m, bearings_rad, **fields):
    grid = PolarGrid(ranges_m, bearings_rad)
    return Ping(echoes, SonarGeometry.polar(grid, "x_forward", np.radians(14)), **fields)


def message(data, ranges_m, directions, beams, beamwidths=()):
    return make(
        "marine_acoustic_msgs/msg/ProjectedSonarImage",
        ping_info=make(
            "marine_acoustic_msgs/msg/PingInfo", tx_beamwidths=np.array(beamwidths, np.float32)
        ),
        beam_directions=[
            make("geometry_msgs/msg/Vector3", x=x, y=y, z=z) for x, y, z in directions
        ],
        ranges=ranges_m.astype(np.float32),
        image=make(
            "marine_acoustic_msgs/msg/SonarImageData",
            is_bigendian=data.dtype.byteorder == ">",
            dtype=DTYPES.index(data.dtype.str[1:]),
            beam_count=beams,
            data=np.frombuffer(data.tobytes(), np.uint8),
        ),
    )


def z_forward(bearings_rad):
    return [(0.0, -np.sin(one), np.cos(one)) for one in bearings_rad]


def x_forward(bearings_rad):
    return [(np.cos(one), np.sin(one), 0.0) for one in bearings_rad]


def port_first(echoes, bearings_rad):
    """As an Oculus and a Gemini order their beams, with azimuths that are negative to port."""
    order = np.argsort(-bearings_rad)
    return echoes[:, order], -bearings_rad[order]


def oculus(echoes, ranges_m, bearings_rad, dtype="u1"):
    """APL's driver, whose Y is the negated sine of the azimuth."""
    echoes, azimuths_rad = port_first(echoes, bearings_rad)
    full_scale = np.iinfo(dtype).max // 255
    data = (echoes.astype(np.uint64) * full_scale).astype(dtype)
    return message(data, ranges_m, z_forward(azimuths_rad), len(bearings_rad))


def dave(echoes, ranges_m, bearings_rad):
    decibels = np.where(echoes > 0, echoes * 80.0 / 255 - 60, -np.inf).astype(np.float32)
    return message(decibels, ranges_m, x_forward(bearings_rad) * 3, len(bearings_rad))


def gemini(echoes, ranges_m, bearings_rad):
    """Its driver until November 2025, whose Y is the sine of the azimuth."""
    echoes, azimuths_rad = port_first(echoes, bearings_rad)
    return message(echoes, ranges_m, z_forward(-azimuths_rad), len(bearings_rad))


DRIVERS = {
    "oculus-8": oculus,
    "oculus-16": lambda *ping: oculus(*ping, "<u2"),
    "oculus-32-big-endian": lambda *ping: oculus(*ping, ">u4"),
    "dave": dave,
    "gemini": gemini,
}
