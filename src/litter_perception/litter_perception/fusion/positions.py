"""What a sighting does to a track's position and size."""

from dataclasses import replace

import numpy as np

from litter_perception.arrays import Array, Floats
from litter_perception.fusion.association import Pairs
from litter_perception.fusion.evidence import CONFIRMED
from litter_perception.fusion.kalman import UNMEASURED_M2, initiate
from litter_perception.fusion.sightings import (
    BEARING,
    CAMERA,
    ELEVATION,
    RANGE,
    SONAR,
    Sightings,
    metres_per_unit,
    to_spherical,
)
from litter_perception.fusion.tracks import Tracks, grown
from litter_perception.stamps import NS_PER_S

# Looks from one place repeat one error, so they count in full only this far or this long apart.
FRESH_VIEW_RAD, FRESH_VIEW_S = 0.15, 5.0
MIN_BASELINE_M = 0.04
MAX_PARALLAX_ERROR = 0.08
"""Parallax gives a range once its sigma is under this share of it."""
MIN_PARALLAX_LOOKS = 3
"""The two rays to a swimming fish also meet somewhere."""
ECHO_SIZE = 0.7
"""An echo under this share of the object's size in the picture is of a part of it."""
SIZE_GAIN = 0.3


def place(tracks: Tracks, rows: Array, sightings: Sightings, columns: Array) -> None:
    """Puts tracks where their sightings are, and forgets where they were."""
    sensor, spherical = sightings.sensor, sightings.spherical[columns]
    size_rad, cut = sightings.size_rad[columns], sightings.cut[columns]
    scale = metres_per_unit(spherical)
    stray_m = cut * size_rad * spherical[:, RANGE] / 2
    sigma = np.hypot(sightings.sigma[columns], stray_m[:, None] / scale)
    tracks["position_m"][rows], tracks["covariance_m2"][rows] = initiate(
        sightings.look, spherical, sigma
    )
    tracks["ranged"][rows], tracks["whole"][rows] = sightings.ranged[columns], ~cut
    tracks["size_m"][rows, sensor] = size_rad * spherical[:, RANGE]
    tracks["spans_m"][rows, sensor] = sightings.spans[columns] * scale
    tracks["fixed_from_m"][rows, sensor] = sightings.look.origin_m
    _stamp(tracks, rows, sightings)


def refine(
    tracks: Tracks, drift_m2: Floats, sightings: Sightings, pairs: Pairs, range_spent: Array
) -> None:
    """`range_spent` marks the pairs whose range came from an echo that the track has had."""
    sensor, look, rows, columns = sightings.sensor, sightings.look, pairs.tracks, pairs.sightings
    old = tracks[rows]
    innovation = replace(
        pairs.innovation, covariance_m2=grown(old["covariance_m2"], drift_m2[rows])
    )
    range_m = innovation.metres_per_unit[:, BEARING]
    size_m = sightings.size_rad[columns] * range_m
    known_size_m = np.where(old["hits"][:, sensor] > 0, old["size_m"][:, sensor], size_m)
    cut = sightings.cut[columns] | _cut_by_aperture(old, sightings, sightings.size_rad[columns])

    # A mask that shows a part of the object has its middle elsewhere.
    unseen_m = np.where(cut, np.maximum(size_m, known_size_m), known_size_m - size_m).clip(0)
    if sensor == SONAR:
        unseen_m = np.maximum(unseen_m, ECHO_SIZE * old["size_m"][:, CAMERA] - size_m)
    sigma_m = sightings.sigma[columns] * innovation.metres_per_unit
    weight = _weight(old, sightings, range_m)
    noise_m2 = (sigma_m**2 + (unseen_m[:, None] / 2) ** 2) / weight[:, None]

    # An assumption errs alike in every look, so it serves only while it is the surer one.
    known_m2 = innovation.spread_m2(np.zeros_like(sigma_m)).diagonal(axis1=1, axis2=2)
    surer = (sigma_m**2 < known_m2) & sightings.ranged[columns, None]
    noise_m2[sightings.assumed[columns] & ~surer] = UNMEASURED_M2
    if sensor == CAMERA:
        noise_m2[range_spent | ~pairs.range_agrees, RANGE] = UNMEASURED_M2
        tracks["echoes"][rows] += ~sightings.assumed[columns, RANGE] & pairs.range_agrees
    # Rays from one place meet at the camera, which is no parallax.
    moved_m = (look.origin_m - old["fixed_from_m"][:, sensor])[..., None]
    baseline_m = np.linalg.norm(innovation.axes[:, BEARING:] @ moved_m, axis=(1, 2))
    waiting = ~old["ranged"] & (baseline_m < MIN_BASELINE_M)
    noise_m2[waiting] = UNMEASURED_M2

    step_m, tracks["covariance_m2"][rows] = innovation.correct(noise_m2)
    tracks["position_m"][rows] += step_m
    tracks["fixed_from_m"][rows[~waiting], sensor] = look.origin_m
    _stamp(tracks, rows, sightings)
    resized_m = known_size_m + np.where(old["ranged"], SIZE_GAIN * weight, 1) * (
        size_m - known_size_m
    )
    partial = cut | ~old["whole"]
    tracks["size_m"][rows, sensor] = np.where(partial, np.maximum(size_m, known_size_m), resized_m)
    spans_m = sightings.spans[columns] * innovation.metres_per_unit
    tracks["spans_m"][rows, sensor] = np.maximum(spans_m, old["spans_m"][:, sensor] * cut[:, None])
    tracks["whole"][rows] |= ~cut
    if sensor == CAMERA:
        _settle_ranges(tracks, rows, old, sightings, columns)


def _weight(tracks: Tracks, sightings: Sightings, range_m: Floats) -> Floats:
    """How much of an independent measurement each sighting is."""
    sensor, look = sightings.sensor, sightings.look
    moved_m = np.linalg.norm(look.origin_m - tracks["fixed_from_m"][:, sensor], axis=1)
    elapsed_s = (look.stamp_ns - tracks["seen_ns"][:, sensor]) / NS_PER_S
    weight = (moved_m / (FRESH_VIEW_RAD * range_m) + elapsed_s / FRESH_VIEW_S).clip(0.01, 1)
    if sensor == CAMERA:
        return weight
    # A lone echo near a target of the camera's is more likely a false alarm than that target.
    trust = (tracks["evidence"][:, SONAR] / CONFIRMED).clip(0.01, 1)
    return weight * np.where(tracks["hits"][:, CAMERA] > 0, trust, 1)


def _cut_by_aperture(tracks: Tracks, sightings: Sightings, size_rad: Floats) -> Array:
    """An echo does not show that the beam's edge cuts it, but the track's elevation does."""
    if sightings.sensor != SONAR:
        return np.zeros(len(tracks), bool)
    elevation_rad = to_spherical(sightings.look.to_sensor(tracks["position_m"]))[:, ELEVATION]
    return np.abs(elevation_rad) + size_rad / 4 > sightings.aperture_rad / 2


def _settle_ranges(
    tracks: Tracks, rows: Array, old: Tracks, sightings: Sightings, columns: Array
) -> None:
    """Grants a range after enough parallax, and starts anew a track that its sighting beats."""
    ahead_m = sightings.look.to_sensor(tracks["position_m"][rows])
    sigma_m = np.sqrt(np.trace(tracks["covariance_m2"][rows], axis1=1, axis2=2))
    sure = sigma_m < MAX_PARALLAX_ERROR * np.linalg.norm(ahead_m, axis=1)
    tracks["ranged"][rows] |= sure & (old["hits"][:, CAMERA] + 1 >= MIN_PARALLAX_LOOKS)
    # A sliver at the picture's edge said little of where the whole is.
    entered = ~old["whole"] & ~sightings.cut[columns] & (old["hits"][:, SONAR] == 0)
    anew = sightings.ranged[columns] & (entered | ~old["ranged"])
    anew |= ~old["ranged"] & (ahead_m[:, 0] <= 0)
    if anew.any():
        place(tracks, rows[anew], sightings, columns[anew])


def _stamp(tracks: Tracks, rows: Array, sightings: Sightings) -> None:
    """A late keyframe does not turn a track's clock back."""
    look = sightings.look
    for name, value in (("fixed_ns", look.stamp_ns), ("fixed_travelled_m", look.travelled_m)):
        tracks[name][rows] = np.maximum(tracks[name][rows], value)
