"""A ping's instances as ranges and bearings."""

from dataclasses import dataclass

import numpy as np

from litter_perception.arrays import Floats, Mask
from litter_perception.fusion.outlines import outline_pixels
from litter_perception.fusion.seabed import Seabed
from litter_perception.fusion.sightings import ELEVATION, SONAR, Look, Sightings, to_spherical
from litter_perception.segmentation import Segmentation
from litter_perception.sonar.geometry import SonarView

HIDDEN_DEPTH_M = 0.01
"""An object's far side lies in its own shadow, so its centre is behind that of its echo."""
RANGE_NOISE_M = 0.015
CENTRE_NOISE = 0.07
"""How far the middle of an echo strays from the object's centre, as a share of its size."""
EDGE_SHARE = 0.015


@dataclass(frozen=True, eq=False)
class SeenPing:
    """A ping as it is kept, to range the keyframe that arrives later."""

    view: SonarView
    sightings: Sightings
    ranges_m: Floats
    """The nearest and farthest echo of each instance."""
    bearings_rad: Floats
    """Its starboard and port edge."""


def sight_ping(
    segmentation: Segmentation,
    view: SonarView,
    look: Look,
    seabed: Seabed | None,
    mounting_error_rad: float,
) -> SeenPing:
    instances = segmentation.litter
    pixels_xy = outline_pixels([instance.region for instance in instances])
    ranges_m, bearings_rad = (
        np.column_stack([values.min(axis=1), values.max(axis=1)]).astype(float)
        for values in view.grid.locate(pixels_xy[..., 1], pixels_xy[..., 0])
    )
    range_m, bearing_rad = ranges_m.mean(axis=1) + HIDDEN_DEPTH_M, bearings_rad.mean(axis=1)
    depth_m, width_m = np.diff(ranges_m)[:, 0], np.diff(bearings_rad)[:, 0] * range_m
    size_m = np.hypot(depth_m, width_m).clip(0.03)
    elevation_rad, elevation_sigma_rad = _elevations(range_m, bearing_rad, view, look, seabed)
    sigma = [
        np.hypot(RANGE_NOISE_M, CENTRE_NOISE * size_m),
        np.hypot(mounting_error_rad, CENTRE_NOISE * size_m / range_m),
        elevation_sigma_rad,
    ]
    everyone = np.ones(len(instances), bool)
    sightings = Sightings(
        SONAR,
        look,
        spherical=np.column_stack([range_m, bearing_rad, elevation_rad]),
        sigma=np.column_stack(sigma),
        assumed=np.outer(everyone, np.arange(3) == ELEVATION),
        ranged=everyone,
        spans=np.column_stack([size_m, size_m / range_m, np.zeros_like(size_m)]),
        size_rad=size_m / range_m,
        cut=_at_edge(ranges_m, view.range_limits_m)
        | _at_edge(bearings_rad, view.bearing_limits_rad),
        scores=np.array([instance.score for instance in instances]),
        labels=[{segmentation.label(instance): 1.0} for instance in instances],
        litter=everyone,
        may_start=everyone,
        in_view=lambda points_m, margin_m: _in_fan(points_m, margin_m, view),
        aperture_rad=view.aperture_rad,
    )
    return SeenPing(view, sightings, ranges_m, bearings_rad)


def _elevations(
    range_m: Floats, bearing_rad: Floats, view: SonarView, look: Look, seabed: Seabed | None
) -> tuple[Floats, Floats]:
    """Where each echo's arc meets the seabed, or else anywhere in the aperture."""
    # A little wider than a uniform spread, whose ends a Gaussian of equal variance neglects.
    anywhere_rad = view.aperture_rad / 3
    if seabed is None:
        return np.zeros_like(range_m), np.full_like(range_m, anywhere_rad)
    forward_z, port_z, up_z = look.rotation[2]
    level_z = forward_z * np.cos(bearing_rad) + port_z * np.sin(bearing_rad)
    # Solves level_z cos(e) + up_z sin(e) = height / range.
    amplitude = np.hypot(level_z, up_z).clip(1e-6) * np.copysign(1, up_z)
    sine = (seabed.point_m[2] - look.origin_m[2]) / range_m / amplitude
    elevation_rad = np.arcsin(sine.clip(-1, 1)) - np.arcsin(level_z / amplitude)
    points_m = look.to_map(np.column_stack([range_m, bearing_rad, elevation_rad]))
    climb_m = range_m * np.abs(amplitude) * np.sqrt((1 - sine**2).clip(1e-6))
    sigma_rad = seabed.height_sigma_m(points_m) / climb_m
    # The beam fades rather than ends, and a strong echo is heard from beyond its stated edge.
    lying = (sigma_rad < anywhere_rad) & (np.abs(elevation_rad) < view.aperture_rad)
    return np.where(lying, elevation_rad, 0), np.where(lying, sigma_rad, anywhere_rad)


def _at_edge(spans: Floats, limits: tuple[float, float]) -> Mask:
    margin = EDGE_SHARE * (limits[1] - limits[0])
    return (spans[:, 0] < limits[0] + margin) | (spans[:, 1] > limits[1] - margin)


def _in_fan(points_m: Floats, margin_m: Floats, view: SonarView) -> Mask:
    range_m, bearing_rad, elevation_rad = to_spherical(points_m).T
    (near_m, far_m), (starboard_rad, port_rad) = view.range_limits_m, view.bearing_limits_rad
    margin_rad = margin_m / range_m.clip(1e-3)
    return (
        (np.minimum(range_m - near_m, far_m - range_m) > margin_m)
        & (np.minimum(bearing_rad - starboard_rad, port_rad - bearing_rad) > margin_rad)
        & (view.aperture_rad / 2 - np.abs(elevation_rad) > margin_rad)
    )
