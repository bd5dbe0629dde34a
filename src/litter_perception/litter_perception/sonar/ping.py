"""One sonar picture with its time and place, whatever it came from."""

import logging
import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from litter_perception.arrays import Array, Floats, Pixels
from litter_perception.errors import InputError
from litter_perception.geometry.sonar import Axes, FanGrid, PolarGrid, SonarGeometry
from litter_perception.limits import MAX_PING_SAMPLES
from litter_perception.sonar.colour_maps import to_strengths
from litter_perception.sonar.fan_picture import FanOutline, FanPicture
from litter_perception.sonar.intensity import to_grey
from litter_perception.sonar.profile import SonarProfile

log = logging.getLogger(__name__)

MAX_PING_SIDE = 32_000
"""OpenCV resamples nothing longer."""
DEFAULT_APERTURE_DEG = 20.0
"""The widest among common imaging sonars, so that elevation is never surer than it should be."""
PLAUSIBLE_APERTURE_DEG = (5.0, 45.0)
FIELD_OF_VIEW_TOLERANCE_DEG = 15
PROPORTION_TOLERANCE = 0.04
POLAR_AS_FAN = (
    "the sonar's picture has echoes in all its corners, so it looks polar and not like a fan; "
    "give the sonar_profile `image_layout: polar` with its ranges and field of view"
)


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
    outline: FanOutline | None = None
    """Of a fan picture of unknown scale, where it shows."""
    apex_at_top: bool = False
    """Whether the sonar looks down such a picture."""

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


def ping_from_beams(
    echoes: Pixels,
    ranges_m: Floats,
    bearings_rad: Floats,
    profile: SonarProfile,
    *,
    stamp_ns: int,
    frame_id: str,
    sound_speed_m_s: float = 0.0,
    axes: Axes | None = None,
    stated_aperture_rad: float = 0.0,
    beam_major: bool = False,
) -> Ping:
    """A polar ping as its source describes it, with what `profile` corrects or adds."""
    grid = PolarGrid(ranges_m, -bearings_rad if profile.mirrored else bearings_rad, beam_major)
    aperture_rad = _aperture_rad(profile, stated_aperture_rad)
    geometry = SonarGeometry.polar(grid, axes or profile.axes, aperture_rad)
    return Ping(echoes, geometry, stamp_ns, frame_id, sound_speed_m_s)


def ping_from_image(
    image: Array, profile: SonarProfile, stamp_ns: int = 0, frame_id: str = ""
) -> Ping:
    """Reads a grey or BGR picture, of any depth, as the fan or polar image that `profile` says."""
    check_ping_size(*image.shape[:2])
    if image.ndim == 3:
        is_bgr8 = image.dtype == np.uint8 and image.shape[2] == 3
        image = to_strengths(image) if is_bgr8 else image[..., :3].max(axis=2)
    echoes = to_grey(image, profile.intensity_or("grey"))
    if profile.image_layout == "fan":
        return replace(_fan_ping(echoes, profile), stamp_ns=stamp_ns, frame_id=frame_id)
    beam_major = profile.data_order == "beam_major"
    axes = _polar_axes(profile, *(echoes.T if beam_major else echoes).shape)
    return ping_from_beams(
        echoes, *axes, profile, stamp_ns=stamp_ns, frame_id=frame_id, beam_major=beam_major
    )


def _aperture_rad(profile: SonarProfile, stated_rad: float = 0.0) -> float:
    least_deg, most_deg = PLAUSIBLE_APERTURE_DEG
    if not profile.aperture_deg and least_deg <= math.degrees(stated_rad) <= most_deg:
        return stated_rad
    return math.radians(profile.aperture_deg or DEFAULT_APERTURE_DEG)


def _polar_axes(profile: SonarProfile, samples: int, beams: int) -> tuple[Floats, Floats]:
    half_rad = math.radians(profile.field_of_view_deg) / 2
    ranges_m = _bin_centres(profile.min_range_m, profile.max_range_m or 0, samples)
    if profile.beam_spacing == "sine":
        # The outermost beams of such sonars point along the edges of the field of view.
        bearings_rad = np.arcsin(np.linspace(1, -1, beams) * math.sin(half_rad))
    else:
        bearings_rad = _bin_centres(half_rad, -half_rad, beams)
    return ranges_m[::-1] if profile.far_range_first else ranges_m, bearings_rad


def _bin_centres(start: float, end: float, count: int) -> Floats:
    return start + (np.arange(count) + 0.5) * (end - start) / count


def _fan_ping(grey: Pixels, profile: SonarProfile) -> Ping:
    picture = FanPicture(grey)
    if picture.is_rectangle and not profile.apex_px:
        if profile.max_range_m:
            raise InputError(f"{POLAR_AS_FAN}, or apex_px if it is cut from a fan")
        _warn_once(POLAR_AS_FAN)
        return Ping(grey, apex_at_top=profile.apex == "top")
    outline = picture.outline()
    if profile.apex != "auto":
        at_top = profile.apex == "top"
    elif profile.apex_px:
        at_top = profile.apex_px[1] < len(grey) / 2
    else:
        at_top = outline is not None and outline.apex_at_top
    if outline and outline.apex_at_top != at_top:
        outline = None
    if profile.max_range_m is None:
        return Ping(picture.on_black(), outline=outline, apex_at_top=at_top)

    half_rad = math.radians(profile.field_of_view_deg) / 2
    limits_m = profile.min_range_m, profile.max_range_m
    if profile.apex_px and profile.metres_per_px:
        fan = FanGrid(*profile.apex_px, profile.metres_per_px, at_top)
    else:
        fan = _place_fan(grey.shape, outline, limits_m, half_rad, at_top=at_top)
    fan, aperture_rad = replace(fan, mirrored=profile.mirrored), _aperture_rad(profile)
    geometry = SonarGeometry(fan, profile.axes, aperture_rad, limits_m, (-half_rad, half_rad))
    return Ping(picture.on_black(), geometry)


def _place_fan(
    shape: tuple[int, ...],
    outline: FanOutline | None,
    limits_m: tuple[float, float],
    half_rad: float,
    *,
    at_top: bool,
) -> FanGrid:
    """A picture of the fan's proportions is filled by it, even if its far ranges are dark."""
    (height, width), (near_m, far_m) = shape, limits_m
    metres_per_px = (far_m - near_m * math.cos(half_rad)) / height
    filled_share = 2 * far_m * math.sin(half_rad) / metres_per_px / width
    if outline:
        seen_deg, said_deg = (2 * math.degrees(one) for one in (outline.half_angle_rad, half_rad))
        if abs(seen_deg - said_deg) > FIELD_OF_VIEW_TOLERANCE_DEG:
            _warn_once(
                f"the sonar's fan looks about {round(seen_deg, -1):.0f}° wide, but its profile's "
                f"field_of_view_deg is {said_deg:.0f}; positions are wrong unless they agree"
            )
        elif abs(filled_share - 1) > PROPORTION_TOLERANCE and outline.width_px < 0.97 * width:
            return outline.grid(half_rad, far_m)
    apex_y_px = far_m / metres_per_px - 0.5
    return FanGrid(
        (width - 1) / 2, height - 1 - apex_y_px if at_top else apex_y_px, metres_per_px, at_top
    )


@cache
def _warn_once(text: str) -> None:
    log.warning(text)
