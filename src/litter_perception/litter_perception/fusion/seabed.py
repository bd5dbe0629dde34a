"""The seabed as the altimeter shows it: a level plane, less certain farther from the vehicle."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.errors import InputError
from litter_perception.geometry.altitude import Altitude
from litter_perception.stamps import NS_PER_S

CENTRE_HEIGHT_M = 0.04
"""How far above the seabed the centre of a piece of litter lies, give or take as much."""
WINDOW_NS, SLOPE_WINDOW_NS = 3 * NS_PER_S, 10 * NS_PER_S
MIN_SLOPE_RUN_M = 0.5
NEARBY_M = 5.0
MIN_GRAZING_SINE = 0.1
MIN_BEAM_COSINE = 0.7


@dataclass(frozen=True, eq=False)
class Seabed:
    """The plane in which the centres of sunken objects lie."""

    point_m: Floats
    slope: float
    sounded: bool = True
    """If not, it is inferred from other targets. It then picks among echoes, but ranges nothing."""

    def height_sigma_m(self, points_m: Floats) -> Floats:
        away_m = np.linalg.norm(points_m[:, :2] - self.point_m[:2], axis=1)
        return np.hypot(CENTRE_HEIGHT_M, self.slope * away_m)

    def sigmas_off(self, origin_m: Floats, directions: Floats, ranges_m: Floats) -> Floats:
        """How many sigmas above or below the plane each ray is, at a row of ranges for each."""
        x, y, z = (
            origin_m[axis] - self.point_m[axis] + directions[:, axis, None] * ranges_m
            for axis in range(3)
        )
        return np.abs(z) / np.sqrt(CENTRE_HEIGHT_M**2 + self.slope**2 * (x * x + y * y))

    def ranges_m(self, origin_m: Floats, directions: Floats) -> tuple[Floats, Floats]:
        """The range along each ray and its sigma; NaN for a ray that grazes or misses."""
        drop_m = self.point_m[2] - origin_m[2]
        sine = directions[:, 2] * np.sign(drop_m)
        sine = np.where(sine > MIN_GRAZING_SINE, sine, np.nan)
        range_m = abs(drop_m) / sine
        return range_m, self.height_sigma_m(origin_m + range_m[:, None] * directions) / sine


def seabed_of_targets(centres_m: Floats, origin_m: Floats, slope: float) -> Seabed | None:
    """Without an altimeter, the targets nearby show where the next one is likely to lie."""
    nearby_m = centres_m[np.linalg.norm(centres_m - origin_m, axis=1) < NEARBY_M]
    return Seabed(np.median(nearby_m, axis=0), slope, sounded=False) if len(nearby_m) > 1 else None


class Soundings:
    """The last points at which the altimeter met the seabed."""

    def __init__(self, slope: float) -> None:
        self._slope = slope
        self._stamps_ns: deque[int] = deque(maxlen=256)
        self._points_m: deque[Floats] = deque(maxlen=256)

    def add(self, altitude: Altitude, map_tform_altimeter: Floats) -> None:
        beam = map_tform_altimeter[:3, 0]
        if abs(beam[2]) < MIN_BEAM_COSINE:
            raise InputError(
                f"altitude is measured along X of '{altitude.frame_id}', which does not point "
                "down; give the altimeter a frame that does"
            )
        range_m = altitude.range_m - CENTRE_HEIGHT_M
        self._stamps_ns.append(altitude.stamp_ns)
        self._points_m.append(map_tform_altimeter[:3, 3] + range_m * beam)

    def seabed(self, stamp_ns: int) -> Seabed | None:
        age_ns, points_m = stamp_ns - np.array(self._stamps_ns), np.array(self._points_m)
        recent = np.abs(age_ns) <= WINDOW_NS
        if not recent.any():
            return None
        # The median steps over the fish and tires that cross the beam.
        here_m = np.median(points_m[recent], axis=0)
        # Ground that has sloped behind the vehicle is no more likely to be level ahead.
        behind_m = points_m[(age_ns > WINDOW_NS) & (age_ns < SLOPE_WINDOW_NS)] - here_m
        slopes = behind_m[:, 2] / np.hypot(*behind_m[:, :2].T).clip(MIN_SLOPE_RUN_M)
        return Seabed(here_m, max(self._slope, abs(np.median(slopes)) if len(slopes) else 0))
