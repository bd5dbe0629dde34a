"""The seabed, estimated from soundings and from placed targets.

It is a Gaussian process: an unknown slope with hummocks on it. So it is exact near what was
measured, carries a slope on ahead, and says how little it knows elsewhere. Its heights are those
at which the centres of sunken litter lie.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from litter_perception.arrays import Floats
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.viewpoint import dot, unit
from litter_perception.geometry.transforms import apply

UNKNOWN_DEPTH_M = 10.0
READINGS_PER_SOUNDING = 15


class Seabed:
    def __init__(
        self,
        points_m: Floats,
        sigma_m: Floats,
        slope_sigma: float,
        relief_m: float = tuning.RELIEF_M,
    ) -> None:
        self._given = points_m, sigma_m, slope_sigma
        self._centre_m, self._slope_sigma, self._relief_m = (
            points_m.mean(axis=0),
            slope_sigma,
            relief_m,
        )
        self._places_m, self._heights_m = (
            (points_m - self._centre_m)[:, :2],
            (points_m - self._centre_m)[:, 2],
        )
        prior_m2 = self._covariance_m2(self._places_m)
        precision = np.linalg.inv(prior_m2 + np.diag(sigma_m**2))
        # A point that the others do not bear out was a fish in the beam, or litter on a wall.
        surprise2 = (precision @ self._heights_m) ** 2 / precision.diagonal()
        doubt_m2 = (surprise2 - 4).clip(0) / precision.diagonal()
        self._precision = np.linalg.inv(prior_m2 + np.diag(sigma_m**2 + doubt_m2))
        self._weights = self._precision @ self._heights_m

    def as_smooth_as_measured(self) -> "Seabed":
        """Surer than this one where the ground has been even, but blind to a wall ahead."""
        if len(self._heights_m) < tuning.SOUNDINGS // 4:
            return self
        others = [Seabed(*self._given, relief_m) for relief_m in tuning.OTHER_RELIEFS_M]
        return min([self, *others], key=Seabed._surprise2)

    def height_m(self, points_m: Floats) -> Floats:
        """Its Z under or over points of any leading shape."""
        places_m = (points_m[..., :2] - self._centre_m[:2]).reshape(-1, 2)
        heights_m = self._covariance_m2(places_m) @ self._weights + self._centre_m[2]
        return heights_m.reshape(points_m.shape[:-1])

    def sigma_m(self, points_m: Floats) -> Floats:
        places_m = points_m[:, :2] - self._centre_m[:2]
        cross_m2 = self._covariance_m2(places_m)
        prior_m2 = UNKNOWN_DEPTH_M**2 + self._slope_sigma**2 * dot(places_m, places_m)
        left_m2 = prior_m2 + self._relief_m**2 - dot(cross_m2 @ self._precision, cross_m2)
        return np.sqrt(left_m2.clip(0))

    def normals(self, points_m: Floats) -> Floats:
        """Unit vectors with a positive Z."""
        step_m = tuning.SOUNDING_SPACING_M
        heights_m = self.height_m(points_m[:, None] + step_m * np.eye(3))
        slopes = (heights_m[:, :2] - heights_m[:, 2:]) / step_m
        return unit(np.column_stack([-slopes, np.ones(len(points_m))]))

    def crossings(self, curves_m: Floats, values: Floats) -> tuple[Floats, Floats]:
        """Where each curve first meets the seabed, and the sigma of that; NaN if it does not.

        `curves_m` is `[curve][point]`, and the answer is in the `values` of those points.
        """
        gaps_m = curves_m[..., 2] - self.height_m(curves_m)
        crossed = gaps_m[:, :-1] * gaps_m[:, 1:] <= 0
        each, first = np.arange(len(curves_m)), crossed.argmax(axis=1)
        closing_m = gaps_m[each, first] - gaps_m[each, first + 1]
        closing_m[~crossed.any(axis=1) | (closing_m == 0)] = np.nan
        per_m = np.diff(values)[first] / closing_m
        sigma = np.abs(per_m) * np.hypot(
            self.sigma_m(curves_m[each, first + 1]), tuning.CENTRE_HEIGHT_M
        )
        return values[first] + gaps_m[each, first] * per_m, sigma

    def ranges_m(self, origin_m: Floats, rays: Floats, reach_m: float) -> tuple[Floats, Floats]:
        """The crossings of straight rays."""
        ranges_m = reach_m * np.linspace(0, 1, 16) ** 2
        return self.crossings(origin_m + rays[:, None] * ranges_m[:, None], ranges_m)

    def _surprise2(self) -> float:
        return float(self._heights_m @ self._weights - np.linalg.slogdet(self._precision)[1])

    def _covariance_m2(self, places_m: Floats) -> Floats:
        apart = cdist(places_m, self._places_m) * (np.sqrt(3) / tuning.RELIEF_LENGTH_M)
        relief_m2 = self._relief_m**2 * (1 + apart) * np.exp(-apart)  # Matérn 3/2
        return UNKNOWN_DEPTH_M**2 + self._slope_sigma**2 * places_m @ self._places_m.T + relief_m2


@dataclass
class _Sounding:
    first_m: Floats
    readings_m: deque[Floats]
    drift_m: float
    median_m: Floats | None = None

    @property
    def point_m(self) -> Floats:
        if self.median_m is None:
            self.median_m = np.median(self.readings_m, axis=0)
        return self.median_m


class Soundings:
    """Where the altimeter met the seabed along the last metres of the path, at any rate."""

    def __init__(self) -> None:
        self._soundings: deque[_Sounding] = deque(maxlen=tuning.SOUNDINGS)

    def add(self, point_m: Floats, drift_m: float) -> None:
        soundings = self._soundings
        moved_m = np.hypot(*(point_m - soundings[-1].first_m)[:2]) if soundings else np.inf
        if moved_m > tuning.SOUNDING_SPACING_M:
            soundings.append(_Sounding(point_m, deque(maxlen=READINGS_PER_SOUNDING), drift_m))
        soundings[-1].readings_m.append(point_m)
        soundings[-1].drift_m, soundings[-1].median_m = drift_m, None

    def move(self, new_tform_old: Floats) -> None:
        for one in self._soundings:
            one.first_m, one.median_m = apply(new_tform_old, one.first_m), None
            moved_m = apply(new_tform_old, np.array(one.readings_m))
            one.readings_m = deque(moved_m, maxlen=READINGS_PER_SOUNDING)

    def points(self, drift_m: float) -> list[tuple[Floats, float]]:
        """Each with the sigma of its height by now."""
        return [
            (one.point_m, tuning.SOUNDING_SIGMA_M + abs(drift_m - one.drift_m) / 2)
            for one in self._soundings
        ]
