"""From the survey's frame to latitude, longitude and depth."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pymap3d
from numpy.typing import ArrayLike

from litter_lab.survey.model import Georeference, Item, Survey
from litter_perception.arrays import Array, Floats
from litter_perception.errors import InputError

UNSTATED_SIGMA_M = 2.5
"""Of a fix without a covariance: that of a plain satellite receiver."""
OUTLIER_SIGMAS = 4.0
FIT_ROUNDS = 5
MAX_HEADING_SIGMA_RAD = 0.35


class Fix(NamedTuple):
    latitude_deg: float
    longitude_deg: float
    sigma_m: float
    x_m: float
    """Where odometry had the receiver at that moment."""
    y_m: float


class Place(NamedTuple):
    latitude_deg: float
    longitude_deg: float
    depth_m: float
    sigma_m: float
    """Along each horizontal axis."""


@dataclass(frozen=True)
class Site:
    """What the user knows of where the frame lies."""

    origin_deg: tuple[float, float] | None = None
    """Latitude and longitude."""
    heading_deg: float | None = None
    """The true bearing of the X axis."""
    origin_depth_m: float = 0.0

    def __post_init__(self) -> None:
        latitude, longitude = self.origin_deg or (0, 0)
        if not (abs(latitude) <= 90 and abs(longitude) <= 180):
            raise InputError(
                f"--origin is {latitude:g} {longitude:g}; expected a latitude within ±90° "
                "and then a longitude within ±180°"
            )
        if not math.isfinite((self.heading_deg or 0) + self.origin_depth_m):
            raise InputError("--heading and --origin-depth must be numbers")
        if self.origin_deg and self.heading_deg is None:
            raise InputError(
                "--origin needs --heading, the true bearing of the X axis of target_frame: "
                "90 if X points east, 0 if north"
            )


def from_above(points_m: ArrayLike, z_down: bool) -> Floats:
    """A map's right and up. With Z down, X and Y change places, or the map would be mirrored."""
    return np.asarray(points_m, float)[..., [1, 0] if z_down else [0, 1]]


def georeference(site: Site, fixes: list[Fix], z_down: bool, drift_per_m: float) -> Georeference:
    """By the given origin, or else by the fixes. Raises `InputError` if they fix no heading."""
    if site.origin_deg is None:
        return _fit(site, np.array(fixes, float), z_down, drift_per_m)
    return Georeference(
        anchor_m=(0, 0),
        latitude_deg=site.origin_deg[0],
        longitude_deg=site.origin_deg[1],
        heading_deg=(site.heading_deg or 0) % 360,
        origin_depth_m=site.origin_depth_m,
        sigma_m=0,
        sigma_per_m=drift_per_m,
    )


def longitudes_latitudes(points_m: ArrayLike, tie: Georeference, z_down: bool) -> Floats:
    """A row for each row of X and Y."""
    offsets_m = _unmirrored(np.reshape(points_m, (-1, 2)) - tie.anchor_m, z_down)
    east_north_m = offsets_m * _turn(tie.heading_deg)
    latitudes, longitudes, _ = pymap3d.enu2geodetic(
        east_north_m.real, east_north_m.imag, 0, tie.latitude_deg, tie.longitude_deg, 0
    )
    return np.column_stack([np.ravel(longitudes), np.ravel(latitudes)])


def places(survey: Survey) -> dict[int, Place]:
    """By id, of the items that have a position, if the survey is tied to the Earth."""
    tie, placed = survey.georeference, [item for item in survey.items if item.position_m]
    if not (tie and placed):
        return {}
    points_m = np.array([item.position_m for item in placed])
    depths_m = tie.origin_depth_m + points_m[:, 2] * (1 if survey.z_down else -1)
    degrees = longitudes_latitudes(points_m[:, :2], tie, survey.z_down).tolist()
    return {
        item.id: Place(latitude, longitude, depth_m, _sigma_m(item, tie))
        for item, (longitude, latitude), depth_m in zip(
            placed, degrees, depths_m.tolist(), strict=True
        )
    }


def _sigma_m(item: Item, tie: Georeference) -> float:
    assert item.position_m and item.sigma_m
    lever_m = math.dist(item.position_m[:2], tie.anchor_m)
    return math.hypot(max(item.sigma_m[:2]), tie.sigma_m, lever_m * tie.sigma_per_m)


def _fit(site: Site, fixes: Floats, z_down: bool, drift_per_m: float) -> Georeference:
    """The turn and shift that lay the odometry's track on the fixes, ignoring wild ones.

    Errors of neighbouring fixes are alike, so their number earns the fit no precision.
    """
    latitudes, longitudes, sigmas_m = fixes.T[:3]
    # A median of longitudes could lie on the wrong side of the Earth, but one of fixes cannot.
    centre = fixes[np.argsort(latitudes)[len(fixes) // 2], :2]
    east_m, north_m, _ = pymap3d.geodetic2enu(latitudes, longitudes, 0, *centre, 0)
    earth_m, track_m = east_m + 1j * north_m, _unmirrored(fixes[:, 3:], z_down)
    # No fix can be farther from the middle than the track is long.
    reach_m = 2 * np.abs(track_m - track_m.mean()).max() + OUTLIER_SIGMAS * sigmas_m
    middle_m = np.median(east_m) + 1j * np.median(north_m)
    kept = np.abs(earth_m - middle_m) <= np.maximum(reach_m, np.median(np.abs(earth_m - middle_m)))
    for _ in range(FIT_ROUNDS):
        weights = kept / sigmas_m**2
        track_mean_m, earth_mean_m = (
            np.average(one, weights=weights) for one in (track_m, earth_m)
        )
        arms_m = track_m - track_mean_m
        turn = np.exp(1j * np.angle(np.sum(weights * arms_m.conj() * (earth_m - earth_mean_m))))
        if site.heading_deg is not None:
            turn = _turn(site.heading_deg)
        misses_m = np.abs(earth_mean_m + turn * arms_m - earth_m)
        kept = misses_m <= OUTLIER_SIGMAS * np.maximum(sigmas_m, np.median(misses_m))
    scatter_m = math.sqrt(np.average(misses_m**2, weights=weights) / 2)
    sigma_m = max(scatter_m, float(np.median(sigmas_m[kept])))
    spread_m = math.sqrt(np.average(np.abs(arms_m) ** 2, weights=weights))
    sigma_per_m = drift_per_m
    if site.heading_deg is None:
        # The track's two ends stand two spreads from its middle, each with an error of its own.
        sigma_per_m = sigma_m / max(math.sqrt(8) * spread_m, 1e-6)
        if sigma_per_m > MAX_HEADING_SIGMA_RAD:
            raise InputError(
                f"fixes that are good to {sigma_m:.1f} m give no heading on so short a track; "
                "give --heading"
            )
    latitude, longitude, _ = pymap3d.enu2geodetic(
        earth_mean_m.real, earth_mean_m.imag, 0, *centre, 0
    )
    return Georeference(
        anchor_m=np.average(fixes[:, 3:], axis=0, weights=weights).tolist(),
        latitude_deg=latitude,
        longitude_deg=longitude,
        heading_deg=(90 - math.degrees(np.angle(turn))) % 360,
        origin_depth_m=site.origin_depth_m,
        sigma_m=sigma_m,
        sigma_per_m=sigma_per_m,
        fixes=int(kept.sum()),
    )


def _unmirrored(points_m: Floats, z_down: bool) -> Array:
    """As complex numbers: along X, and to its left as seen from above."""
    return points_m[:, 0] + (-1j if z_down else 1j) * points_m[:, 1]


def _turn(heading_deg: float) -> complex:
    """From such numbers to east and north."""
    return complex(np.exp(1j * math.radians(90 - heading_deg)))
