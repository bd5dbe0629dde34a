"""A resting object's position, fitted anew to the rays and echoes that its track has kept.

The rays are trusted first. An echo counts only while it agrees with them, and the seabed's guess
only while neither has measured the range. Nothing is summed up for good, so a wrong echo or a
wrong seabed drops out as parallax grows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from litter_perception.arrays import Array, Floats, Mask
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.viewpoint import dot, length, unit, variance_along
from litter_perception.fusion.measurement.detections import Echoes, Rays, width_normals
from litter_perception.fusion.tracking.track import Estimate, Track

NEAREST_M = 0.05
_IDENTITY = np.eye(3)


class _Normal(NamedTuple):
    """Normal equations for a step from the present positions."""

    information: Floats
    pull: Floats

    def plus(self, other: "_Normal") -> "_Normal":
        return _Normal(self.information + other.information, self.pull + other.pull)


def remember(table: Floats, row: Floats, limit: int, worth: Floats | None = None) -> Floats:
    """Appends a ray or an echo. A full table drops the one taken nearest to the one before it."""
    if len(table) < limit:
        return np.concatenate([table, row[None]])
    steps_m = table[1:, :3] - table[:-1, :3]
    gaps_m2 = (steps_m * steps_m).sum(axis=1) * (1 if worth is None else worth[1:])
    dropped = 1 + gaps_m2[: 2 - tuning.MIN_RAYS].argmin()
    return np.concatenate([table[:dropped], table[dropped + 1 :], row[None]])


def stack(tables: Sequence[Floats]) -> tuple[Floats, Mask]:
    """`[track][row]`, padded in front so that the newest is last, and which rows are real."""
    counts = np.array([len(table) for table in tables])
    depth = max(int(counts.max()), 1)
    real = np.arange(depth) >= depth - counts[:, None]
    stacked = np.zeros((*real.shape, tables[0].shape[1]))
    stacked[real] = np.concatenate(tables)
    return stacked, real


def independence(origins_m: Floats, range_m: Floats, real: Mask) -> Floats:
    """How much of a measurement of its own each look is."""
    turned_rad = length(origins_m[:, 1:] - origins_m[:, :-1]) / range_m[:, 1:]
    weights = np.ones(real.shape)
    weights[:, :-1] = (turned_rad / tuning.FRESH_VIEW_RAD).clip(tuning.REPEAT_WEIGHT, 1)
    return weights * real


def unseen(rays: Rays, range_m: Floats) -> tuple[Floats, Floats]:
    """Each object's size, and how much of that each of its masks lacks."""
    seen_m = rays.widths_rad.mean(axis=2) * range_m
    size_m = seen_m.max(axis=1, keepdims=True)
    return size_m[:, 0], (size_m * (1 - tuning.FORESHORTENING * (1 - rays.cut)) - seen_m).clip(0)


def _complete(rays: Rays, range_m: Floats, real: Mask) -> tuple[Floats, Mask]:
    """Turns the ray of each cut mask to where the whole view nearest in time puts the middle."""
    whole, order = real & (rays.cut == 0), np.arange(real.shape[1])
    completed = (rays.cut > 0) & whole.any(axis=1, keepdims=True)
    if not completed.any():
        return rays.direction, completed
    nearest = np.where(whole[:, None], np.abs(order - order[:, None]), np.inf).argmin(axis=2)
    seen_m = rays.widths_rad[..., ::2] * range_m[..., None]
    lacking_m = (np.take_along_axis(seen_m, nearest[..., None], axis=1) - seen_m).clip(0)
    turn_rad = rays.beyond * lacking_m / 2 * (completed / range_m)[..., None]
    turn = np.einsum("...k,...ki->...i", turn_rad, width_normals(rays.direction)[..., ::2, :])
    return unit(rays.direction + turn), completed


class _Fit:
    def __init__(self, tracks: Sequence[Track]) -> None:
        table, self.has_ray = stack([track.rays for track in tracks])
        self.rays = Rays.of(table)
        table, self.has_echo = stack([track.echoes for track in tracks])
        self.echoes = Echoes.of(table)
        self.guess_m, self.unmeasured, self.guess_sigma_m, self.guess_ranged = map(
            np.array, zip(*(track.guess for track in tracks), strict=True)
        )
        self.position_m = np.array([track.position_m for track in tracks])
        drift_m = np.array([[track.estimate.drift_m] for track in tracks])
        self.ray_drift_m2 = (self.rays.drift_m[:, -1:] - self.rays.drift_m) ** 2
        self.echo_slack_m2 = (drift_m - self.echoes.drift_m) ** 2
        self.seen = self.has_ray[:, -1]
        self.origin_m = np.where(
            self.seen[:, None], self.rays.origin_m[:, -1], self.echoes.origin_m[:, -1]
        )
        range_m = length(self.position_m[:, None] - self.rays.origin_m).clip(NEAREST_M)
        self.size_m, unseen_m = unseen(self.rays, range_m)
        self.directions, completed = _complete(self.rays, range_m, self.has_ray)
        # A mask that shows a part of the object has its middle elsewhere.
        # Completing it is good enough only until there are whole views to go by.
        has_few = ((1 - self.rays.cut) * self.has_ray).sum(axis=1, keepdims=True) < tuning.MIN_RAYS
        cut_m = tuning.CUT_MASK_SIGMA * self.size_m[:, None] * self.rays.cut
        stray_m2 = (unseen_m**2 + cut_m**2) * np.where(
            completed & has_few, tuning.COMPLETED_SHARE**2, 1
        )
        self.ray_rad2 = self.rays.sigma_rad**2 + stray_m2 / range_m**2
        # An echo of a large object is of its near side, or of whichever part rings.
        self.echo_slack_m2 += (
            tuning.ECHO_OF_PART * (self.size_m[:, None] - tuning.SMALL_M).clip(0)
        ) ** 2
        self.ray_weights = self._independence(self.rays.origin_m, self.has_ray)
        self.echo_weights = self._independence(self.echoes.origin_m, self.has_echo)

    @property
    def range_m(self) -> Floats:
        return length(self.position_m - self.origin_m).clip(NEAREST_M)

    def step(self, equations: _Normal) -> Floats:
        """Moves the positions by at most half their range, and gives their covariances."""
        covariance_m2 = np.linalg.inv(equations.information + 1e-3 * _IDENTITY)
        step_m = (covariance_m2 @ equations.pull[..., None])[..., 0]
        self.position_m += step_m / (2 * length(step_m) / self.range_m).clip(1)[:, None]
        return covariance_m2

    def ray_misses(self) -> tuple[Floats, Floats, Floats]:
        """For each ray: the direction to the position, the miss across it, and its variance."""
        sight_m = self.position_m[:, None] - self.rays.origin_m
        range_m = length(sight_m).clip(NEAREST_M)
        sight = sight_m / range_m[..., None]
        across = self.directions - sight * dot(sight, self.directions)[..., None]
        variance_m2 = self.ray_rad2 * range_m**2 + self.ray_drift_m2 + 1e-8
        return sight, across * range_m[..., None], variance_m2

    def by_rays(self) -> _Normal:
        sight, miss_m, variance_m2 = self.ray_misses()
        weights = self.ray_weights / variance_m2 * _tolerance(dot(miss_m, miss_m) / variance_m2)
        information = weights.sum(axis=1)[:, None, None] * _IDENTITY - _outer(sight, weights)
        return _Normal(information, (weights[..., None] * miss_m).sum(axis=1))

    def echo_misses(self) -> tuple[Floats, Floats, Floats]:
        """For each echo: the direction to the position, and the misses in range and to port."""
        sight_m = self.position_m[:, None] - self.echoes.origin_m
        return unit(sight_m), self.echoes.range_m - length(sight_m), -dot(self.echoes.port, sight_m)

    def by_echoes(self, used: Mask, doubt_m2: Floats) -> _Normal:
        sight, far_m, port_m = self.echo_misses()
        range_m2, port_m2 = (
            sigma_m**2 + self.echo_slack_m2 + 1e-8
            for sigma_m in (self.echoes.range_sigma_m, self.echoes.port_sigma_m)
        )
        surprise2 = far_m**2 / (range_m2 + doubt_m2[:, None]) + port_m**2 / port_m2
        weights = used * self.echo_weights * _tolerance(surprise2)
        in_range = _along(sight, far_m, weights / range_m2)
        return in_range.plus(_along(self.echoes.port, port_m, weights / port_m2))

    def by_guess(self, variance_m2: Floats) -> _Normal:
        miss_m = dot(self.guess_m - self.position_m, self.unmeasured)
        return _along(self.unmeasured[:, None], miss_m[:, None], 1 / variance_m2[:, None])

    def _independence(self, origins_m: Floats, real: Mask) -> Floats:
        range_m = length(self.position_m[:, None] - origins_m).clip(NEAREST_M)
        return independence(origins_m, range_m, real)


def locate(tracks: Sequence[Track]) -> None:
    """Brings each track's estimate up to date."""
    if not tracks:
        return
    fit = _Fit(tracks)
    # A pilot vouches for what was pointed out, so its two rays are not those of a fish.
    rays_needed = tuning.MIN_RAYS - np.array([track.opinion.pointed_out for track in tracks])
    parallax_m2, by_parallax = _triangulate(fit, rays_needed)
    used, echo_off_m = _credible_echoes(fit, parallax_m2)
    echoes, rays = used.sum(axis=1), fit.has_ray.sum(axis=1)
    measured = fit.seen & (by_parallax | (echoes >= tuning.MIN_ECHOES))

    off_m2 = dot(fit.guess_m - fit.position_m, fit.unmeasured) ** 2
    guess_m2 = fit.guess_sigma_m**2 / _tolerance(off_m2 / (fit.guess_sigma_m**2 + parallax_m2))
    guess_m2 = np.where(measured, fit.range_m**2, guess_m2)
    for slack_m2 in (echo_off_m**2, np.zeros(len(tracks))):
        equations = fit.by_rays().plus(fit.by_echoes(used, slack_m2)).plus(fit.by_guess(guess_m2))
        fitted_m2 = fit.step(equations)

    # An echo may be another object's, until parallax rules that out or no other could be meant.
    rival_m = np.array([min(filter(None, track.rivals_m), default=0.0) for track in tracks])
    rivalled = (rival_m > 0) & ~by_parallax & (parallax_m2 > (rival_m / tuning.RIVAL_SIGMAS) ** 2)
    strained = ~by_parallax & (echo_off_m**2 > tuning.STRAIN_SIGMAS**2 * parallax_m2)
    sure = measured & ~rivalled & ~strained
    doubt_m = np.maximum(tuning.ECHO_DOUBT * fit.range_m, rival_m / 2) * (fit.seen & (echoes > 0))
    doubt_m2 = np.minimum(parallax_m2, doubt_m**2)
    search_m2 = fitted_m2 + _outer(fit.unmeasured[:, None], doubt_m2[:, None])
    _, miss_m, variance_m2 = fit.ray_misses()
    scatter2 = _scatter2(dot(miss_m, miss_m) / variance_m2, fit.ray_weights * (1 - fit.rays.cut))
    covariance_m2 = np.where(sure[:, None, None], fitted_m2 * scatter2[:, None, None], search_m2)

    # Steady echoes do the work of one ray.
    watched = rays + (echoes > tuning.MIN_RAYS) >= rays_needed
    # Something that sways along the track has rays that nearly meet, at a wrong range.
    sure &= variance_along(fit.unmeasured, covariance_m2) < tuning.PARALLAX_M**2
    at_rest = (
        watched & (sure | _is_camera_still(fit)) & _rays_meet(miss_m, variance_m2, fit.has_ray)
    )
    ranged = measured | fit.guess_ranged | (echoes > 0)
    flags = np.column_stack([ranged, measured, at_rest & fit.seen]).tolist()
    for row, track in enumerate(tracks):
        track.estimate = Estimate(
            fit.position_m[row],
            covariance_m2[row],
            search_m2[row],
            track.estimate.drift_m,
            *flags[row],
        )


def _triangulate(fit: _Fit, rays_needed: Array) -> tuple[Floats, Mask]:
    """Fits the rays alone. Gives the variance of their range, and whether that measures it."""
    parallax_m2 = np.full(len(fit.seen), np.inf)
    if fit.seen.any():
        for _ in range(3):
            covariance_m2 = fit.step(fit.by_rays().plus(fit.by_guess(fit.range_m**2)))
        parallax_m2[fit.seen] = variance_along(fit.unmeasured, covariance_m2)[fit.seen]
    # Rays from only two places meet wherever they lie in one plane, even those of two objects.
    moved_m = length(np.diff(fit.rays.origin_m, axis=1)) * fit.has_ray[:, :-1]
    places = 1 + (moved_m > tuning.OTHER_PLACE_RAD * fit.range_m[:, None]).sum(axis=1)
    allowed_m = tuning.PARALLAX_OF_RANGE * fit.range_m + tuning.PARALLAX_OF_SIZE * fit.size_m
    is_exact = parallax_m2 < allowed_m.clip(tuning.NEAR_PARALLAX_M, tuning.PARALLAX_M) ** 2
    return parallax_m2, is_exact & (places >= rays_needed)


def _credible_echoes(fit: _Fit, parallax_m2: Floats) -> tuple[Mask, Floats]:
    """Those that agree with the rays and with the most other echoes, and their miss in range."""
    _, far_m, _ = fit.echo_misses()
    echo_m2 = fit.echoes.range_sigma_m**2 + fit.echo_slack_m2
    possible = fit.has_echo & (far_m**2 < tuning.GATE * (parallax_m2[:, None] + echo_m2))
    gaps_m2 = (far_m[:, None] - far_m[..., None]) ** 2
    agree = gaps_m2 < tuning.GATE * (echo_m2[:, None] + echo_m2[..., None])
    backers = (agree & possible[:, None]).sum(axis=2) * possible
    each, newest_best = np.arange(len(far_m)), -1 - backers[:, ::-1].argmax(axis=1)
    return possible & (agree[each, newest_best] | ~fit.seen[:, None]), far_m[each, newest_best]


def _is_camera_still(fit: _Fit) -> Mask:
    moved_m = length(fit.rays.origin_m - fit.rays.origin_m[:, -1:]) * fit.has_ray
    return moved_m[:, -2 * tuning.MIN_RAYS :].max(axis=1) < tuning.STILL_CAMERA_M


def _scatter2(surprise2: Floats, weights: Floats) -> Floats:
    """How much more or less than expected a track's rays scatter. Few rays say little of that."""
    freedom = (2 * weights.sum(axis=1) - 3).clip(0)
    return ((surprise2 * weights).sum(axis=1) + tuning.PRIOR_FREEDOM) / (
        freedom + tuning.PRIOR_FREEDOM
    )


def _rays_meet(miss_m: Floats, variance_m2: Floats, real: Mask) -> Mask:
    allowed_m = tuning.REST_SIGMAS * np.sqrt(variance_m2) + tuning.REST_SLACK_M
    strays = (length(miss_m) >= allowed_m) & real
    return strays[:, -tuning.MIN_RAYS :].sum(axis=1) == 0


def _tolerance(surprise2: Floats) -> Floats:
    """The weight of a measurement that is so many squared sigmas off, by Cauchy's rule."""
    return 1 / (1 + surprise2 / tuning.GATE)


def _outer(directions: Floats, weights: Floats) -> Floats:
    return (directions * weights[..., None]).transpose(0, 2, 1) @ directions


def _along(directions: Floats, misses_m: Floats, weights: Floats) -> _Normal:
    pull = (directions * (weights * misses_m)[..., None]).sum(axis=1)
    return _Normal(_outer(directions, weights), pull)
