"""One sonar picture with its time and place, whatever it came from."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from litter_perception.arrays import Array, Pixels
from litter_perception.errors import InputError
from litter_perception.limits import MAX_PING_SAMPLES
from litter_perception.sonar.geometry import FanGrid, PolarGrid, SonarGeometry
from litter_perception.sonar.intensity import to_grey
from litter_perception.sonar.profile import SonarProfile

MAX_PING_SIDE = 32_000
"""OpenCV resamples nothing longer."""
DEFAULT_APERTURE_DEG = 20.0
"""The widest among common imaging sonars, so that elevation is never surer than it should be."""


@dataclass(frozen=True, eq=False)
class Ping:
    echoes: Pixels
    """Grey levels in the input's own grid."""
    geometry: SonarGeometry | None = None
    """None for a fan picture of unknown scale."""
    stamp_ns: int = 0
    frame_id: str = ""
    sound_speed_m_s: float = 0.0
    """The speed from which the sonar worked out its ranges; 0 if it did not say."""

    def __post_init__(self) -> None:
        if self.echoes.ndim != 2 or self.echoes.dtype != np.uint8:
            raise ValueError(f"expected 2D uint8, got {self.echoes.dtype} {self.echoes.shape}")
        check_ping_size(*self.echoes.shape)
        if self.geometry and isinstance(grid := self.geometry.grid, PolarGrid):
            shape = len(grid.ranges_m), len(grid.bearings_rad)
            if self.echoes.shape != (shape[::-1] if grid.beam_major else shape):
                raise ValueError(f"{self.echoes.shape} echoes do not fit axes of {shape}")


def check_ping_size(rows: int, columns: int) -> None:
    if min(rows, columns) < 2:
        raise InputError(f"the ping has {rows}x{columns} samples; it needs at least 2x2")
    if rows * columns > MAX_PING_SAMPLES or max(rows, columns) > MAX_PING_SIDE:
        raise InputError(
            f"the ping has {rows}x{columns} samples, past the limit of {MAX_PING_SAMPLES:,} "
            f"in all and {MAX_PING_SIDE:,} a side"
        )


def ping_from_image(
    image: Array, profile: SonarProfile, stamp_ns: int = 0, frame_id: str = ""
) -> Ping:
    """Reads a grey or BGR picture, of any depth, as the fan or polar image that `profile` says."""
    height, width = image.shape[:2]
    check_ping_size(height, width)
    if image.ndim == 3:
        is_bgr8 = image.dtype == np.uint8 and image.shape[2] == 3
        image = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if is_bgr8 else image[..., :3].max(axis=2)
    echoes = to_grey(image, "grey" if profile.intensity == "auto" else profile.intensity)
    return Ping(echoes, _image_geometry(profile, height, width), stamp_ns, frame_id)


def _image_geometry(profile: SonarProfile, height: int, width: int) -> SonarGeometry | None:
    if profile.max_range_m is None:
        return None
    near_m, far_m = profile.min_range_m, profile.max_range_m
    half_rad = math.radians(profile.field_of_view_deg) / 2
    aperture_rad = math.radians(profile.aperture_deg or DEFAULT_APERTURE_DEG)
    if profile.image_layout == "polar":
        beam_major = profile.data_order == "beam_major"
        samples, beams = (width, height) if beam_major else (height, width)
        ranges_m = _bin_centres(near_m, far_m, samples)
        bearings_rad = _bin_centres(half_rad, -half_rad, beams)
        grid = PolarGrid(
            ranges_m[::-1] if profile.far_range_first else ranges_m,
            -bearings_rad if profile.mirrored else bearings_rad,
            beam_major,
        )
        return SonarGeometry.polar(grid, profile.axes, aperture_rad)
    if profile.apex_px and profile.metres_per_px:
        fan = FanGrid(*profile.apex_px, profile.metres_per_px)
    else:
        metres_per_px = (far_m - near_m * math.cos(half_rad)) / height
        fan = FanGrid((width - 1) / 2, far_m / metres_per_px - 0.5, metres_per_px)
    return SonarGeometry(fan, profile.axes, aperture_rad, (near_m, far_m), (-half_rad, half_rad))


def _bin_centres(start: float, end: float, count: int) -> Array:
    return start + (np.arange(count) + 0.5) * (end - start) / count
