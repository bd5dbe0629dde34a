"""An object's length, width and height, from the widths of its outline in all views.

The object is taken for a rounded box or an upright cylinder on the seabed. One view cannot tell a
flat sheet from a round bottle; views from different angles of depression can.
"""

from collections.abc import Sequence

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.viewpoint import dot, length, unit
from litter_perception.fusion.measurement.detections import Rays, width_normals
from litter_perception.fusion.tracking.position import NEAREST_M, independence, stack, unseen
from litter_perception.fusion.tracking.track import Shape, Track

THINNEST_M = 0.01


def measure_shapes(tracks: Sequence[Track], ups: Floats) -> None:
    """Each track needs a whole view. `ups` are the seabed's normals under them."""
    table, real = stack([track.rays for track in tracks])
    rays, count = Rays.of(table), len(tracks)
    positions_m = np.array([track.position_m for track in tracks])
    range_m = length(positions_m[:, None] - rays.origin_m).clip(NEAREST_M)
    whole = real & (rays.cut == 0)
    widths_m = rays.widths_rad * range_m[..., None]
    sigma_m = np.hypot(tuning.WIDTH_SIGMA * widths_m, tuning.WIDTH_SIGMA_M * range_m[..., None] / 2)
    sigma_m = np.hypot(sigma_m, unseen(rays, range_m)[1][..., None] * 2)
    weights = independence(rays.origin_m, range_m, whole)[..., None] / sigma_m**2
    # With no better knowledge, it is as high and as deep as its outline is narrow.
    narrow_m = (widths_m.min(axis=2) * whole).sum(axis=1) / whole.sum(axis=1)
    wide_m = (widths_m.max(axis=2) * whole).max(axis=1)
    upright = (widths_m[..., 2] * whole).sum(axis=1) > tuning.UPRIGHT_ASPECT * narrow_m * whole.sum(
        axis=1
    )
    widths_m, weights = widths_m.reshape(count, -1).clip(1e-3), weights.reshape(count, -1)
    normals = width_normals(rays.direction).reshape(count, -1, 3)

    # An ellipsoid's widths are linear in its matrix, which gives the main axis.
    east = unit(np.cross([0.0, 1.0, 0.0], ups))
    north = np.cross(ups, east)
    x, y, z = (dot(normals, side[:, None]) for side in (east, north, ups))
    terms = np.stack([x * x, y * y, z * z, 2 * x * y], -1)
    (xx, yy, _, xy), _ = _fit(terms, widths_m, weights, narrow_m, wide_m, 2.0)
    angle_rad = np.arctan2(2 * xy, xx - yy)[:, None] / 2
    cosine, sine = np.cos(angle_rad), np.sin(angle_rad)
    axes = cosine * east + sine * north

    power = tuning.ROUNDNESS
    terms = np.abs(np.stack([cosine * x + sine * y, cosine * y - sine * x, z], -1)) ** power
    powers, sigmas = _fit(terms, widths_m, weights, narrow_m, wide_m, power)
    powers = powers.T.clip(THINNEST_M**power)
    extents_m = powers ** (1 / power)
    # Little is thinner than its outline is narrow. Where the fit says so, it took width for height.
    too_thin = extents_m[:, 1] < narrow_m
    extents_m[:, :2] = np.maximum(extents_m[:, :2], narrow_m[:, None])
    extents_m[:, 2] = np.where(too_thin & ~upright, narrow_m, extents_m[:, 2])
    height_sigma_m = (powers[:, 2] + sigmas[2]) ** (1 / power) - powers[:, 2] ** (1 / power)

    # What stands on a round base, like a bucket, a tire or a plate, has a box's side view.
    # That model is the cruder one, and has to fit clearly better.
    misfit2 = _misfit2((terms @ powers[..., None])[..., 0] ** (1 / power), widths_m, weights)
    terms = np.stack([np.hypot(x, y), np.abs(z)], -1)
    (diameter_m, height_m), sigmas = _fit(terms, widths_m, weights, narrow_m, wide_m, 1.0)
    cylinder_m = np.column_stack([diameter_m, diameter_m, height_m]).clip(THINNEST_M)
    stands = _misfit2((terms @ cylinder_m[:, 1:, None])[..., 0], widths_m, weights) < misfit2 / 2
    extents_m[stands], height_sigma_m[stands] = cylinder_m[stands], sigmas[1, stands]

    steepness = np.where(whole, np.abs(dot(rays.direction, ups[:, None])), np.nan)
    known = np.nanmax(steepness, axis=1) - np.nanmin(steepness, axis=1) > tuning.MIN_VIEW_SPREAD
    known &= height_sigma_m < np.maximum(
        tuning.KNOWN_HEIGHT * extents_m[:, 2], tuning.KNOWN_HEIGHT_M
    )
    axes *= np.copysign(1, axes[np.arange(count), np.abs(axes).argmax(axis=1)])[:, None]
    flags = np.column_stack([known, upright & ~known]).tolist()
    for row, track in enumerate(tracks):
        track.shape = Shape(extents_m[row].copy(), axes[row].copy(), ups[row], *flags[row])


def _fit(
    terms: Floats, widths_m: Floats, weights: Floats, narrow_m: Floats, wide_m: Floats, power: float
) -> tuple[Floats, Floats]:
    """Solves `terms @ x = widths ** power`, and gives x and its sigmas as `[unknown][track]`.

    Up to three unknowns are extents to that power. They are drawn to `narrow_m`,
    give or take `wide_m`, which matters only where no view shows them.
    """
    weighted = terms * (weights / (power * widths_m ** (power - 1)) ** 2)[..., None]
    unknowns = np.arange(terms.shape[2])
    prior = (narrow_m**power)[:, None] * (unknowns < 3)
    prior_weights = np.ones_like(prior) / (wide_m[:, None] ** power) ** 2
    information = weighted.transpose(0, 2, 1) @ terms + prior_weights[:, None] * np.eye(
        len(unknowns)
    )
    pull = (weighted * widths_m[..., None] ** power).sum(axis=1) + prior_weights * prior
    covariance = np.linalg.inv(information)
    return (covariance @ pull[..., None])[..., 0].T, np.sqrt(covariance.diagonal(0, 1, 2)).T


def _misfit2(fitted_m: Floats, widths_m: Floats, weights: Floats) -> Floats:
    return (weights * (fitted_m - widths_m) ** 2).sum(axis=1)
