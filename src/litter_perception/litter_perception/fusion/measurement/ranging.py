"""Ranges for a frame's instances from a ping: by its instances, or else by its raw echoes.

A sonar instance swept through the vertical aperture projects into the image as a band. A pixel
lies in that band exactly when its ray, followed out to the instance's range, ends between the
instance's bearings and inside the aperture. So the overlap is taken in the sonar's own angles,
which needs no drawing and holds for any lens, mounting and motion between the two stamps.
"""

from typing import NamedTuple

import cv2
import numpy as np

from litter_perception.arrays import Array, Floats, Mask
from litter_perception.assignment import assign
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.viewpoint import BEARING, RANGE, Viewpoint, to_spherical
from litter_perception.fusion.measurement.detections import tabulate
from litter_perception.fusion.measurement.silhouettes import Silhouettes
from litter_perception.fusion.measurement.sonar import MeasuredPing

ECHO_ROWS = 128


class Ranges(NamedTuple):
    """From the camera, for each of its instances."""

    range_m: Floats
    sigma_m: Floats


class Pairings(NamedTuple):
    """A row for each camera instance."""

    echoes: Floats
    """A table of `Echoes`; NaN where none is clear."""
    rival_m: Floats
    """How far off the range is if another echo on that bearing is the right one; else 0."""


class CameraInFan:
    """A frame's instances as the sonar would have seen them, at any range."""

    def __init__(
        self, silhouettes: Silhouettes, expected: Ranges, ping: MeasuredPing, sonar: Viewpoint
    ) -> None:
        self._silhouettes, self._expected = silhouettes, expected
        self._ping, self._sonar = ping, sonar
        self._origin_m = sonar.to_sensor(silhouettes.viewpoint.origin_m)
        self._centres = silhouettes.centres @ sonar.rotation
        outlines = silhouettes.outlines @ sonar.rotation
        centre_rad = np.arctan2(self._centres[:, 1:2], self._centres[:, :1])
        bearings_rad = np.arctan2(outlines[..., 1], outlines[..., 0]) - centre_rad
        self._starboard_rad = bearings_rad.min(axis=1, keepdims=True)
        self._port_rad = bearings_rad.max(axis=1, keepdims=True)
        self._half_height_rad = np.ptp(outlines[..., 2], axis=1, keepdims=True) / 2

    def pair(self, owners_m: Floats, reach_m: float) -> Pairings:
        """`owners_m` is where each sonar instance's target lies, if that has been measured."""
        range_m, sigma_m, rival_m = np.full((3, len(self._centres)), np.nan)
        rows, columns, matched, rivals_m = self._match_instances(owners_m)
        range_m[rows], sigma_m[rows], rival_m[rows] = *matched, rivals_m
        if len(others := np.flatnonzero(np.isnan(range_m))):
            taken = np.union1d(columns, np.flatnonzero(np.isfinite(owners_m[:, 0])))
            range_m[others], sigma_m[others] = self._match_raw_echoes(others, taken)
            # What has no echo of its own may have taken a stone's.
            rival_m[others] = tuning.RAW_ECHO_RIVAL * range_m[others]
        range_m[range_m > reach_m] = np.nan
        spherical = to_spherical(self._origin_m + range_m[:, None] * self._centres)
        port = self._sonar.axes(spherical)[:, BEARING]
        # The bearing is the mask's own, and says nothing new.
        echoes = tabulate(self._sonar, port, sigma_m, spherical[:, RANGE], spherical[:, RANGE])
        return Pairings(echoes, rival_m)

    def _match_instances(self, owners_m: Floats) -> tuple[Array, Array, Ranges, Floats]:
        """Camera instances, the sonar instances that they overlap, ranges and rivals."""
        sonar, everyone = self._ping.detections, slice(None)
        range_m, starboard_rad, port_rad, inside = self._reach(everyone, sonar.spherical[:, RANGE])
        first_rad, last_rad = self._ping.bearings_rad.T
        shared_rad = np.minimum(port_rad, last_rad) - np.maximum(starboard_rad, first_rad)
        either_rad = np.maximum(port_rad, last_rad) - np.minimum(starboard_rad, first_rad)
        slack_rad = 2 * tuning.OVERLAP_SLACK_RAD
        overlap = inside * (shared_rad + slack_rad) / (either_rad + slack_rad)
        rows, columns = np.nonzero(overlap > tuning.MIN_OVERLAP)
        possible_m = np.where(overlap > tuning.MIN_OVERLAP, range_m, np.inf)
        range_m = range_m[rows, columns]
        sigmas = self._sigmas_off(rows, range_m[:, None])[:, 0]
        weight = np.maximum(np.exp(-(sigmas**2) / 2), tuning.UNEXPECTED_WEIGHT)
        gains = overlap[rows, columns] * weight
        camera = self._silhouettes
        points_m = camera.viewpoint.origin_m + range_m[:, None] * camera.centres[rows]
        reach_m = (camera.size_rad[rows] / 2 + slack_rad) * range_m
        gains[np.linalg.norm(points_m - owners_m[columns], axis=1) > reach_m] = 0

        chosen = _clear_winners(rows, columns, gains, overlap.shape)
        rows, columns, range_m = rows[chosen], columns[chosen], range_m[chosen]
        echo_depth_m = np.diff(self._ping.ranges_m[columns])[:, 0]
        sigma_m = np.hypot(sonar.sigma[columns, RANGE], self._unseen_m(rows, range_m, echo_depth_m))
        # An echo within the object's own depth is another part of it.
        gaps_m = np.abs(possible_m[rows] - range_m[:, None])
        gaps_m[gaps_m <= reach_m[chosen, None]] = np.inf
        rival_m = np.nan_to_num(gaps_m.min(axis=1, initial=np.inf), posinf=0)
        return rows, columns, Ranges(range_m, sigma_m), rival_m

    def _match_raw_echoes(self, rows: Array, taken: Array) -> Ranges:
        """From the one echo that stands clear on each bearing, outside the `taken` instances."""
        bright = self._bright_cells(taken)
        cell_ranges_m = np.linspace(*self._ping.view.range_limits_m, len(bright))
        range_m, starboard_rad, port_rad, inside = self._reach(rows, cell_ranges_m)
        first, last = self._columns(starboard_rad), self._columns(port_rad) + 1
        running = np.pad(np.cumsum(bright, axis=1, dtype=np.int32), ((0, 0), (1, 0)))
        cells = np.arange(len(bright))
        counts = (running[cells, last] - running[cells, first]) * (inside > 0.5)
        counts[self._sigmas_off(rows, range_m) > tuning.RAW_ECHO_WINDOW] = 0

        lit, each = counts >= 2, np.arange(len(rows))
        near, far = lit.argmax(axis=1), len(cells) - 1 - lit[:, ::-1].argmax(axis=1)
        near_m, far_m = range_m[each, near], range_m[each, far]
        echo_depth_m = far_m - near_m
        # The echo must be as wide as most of the object, and no deeper than it can be.
        clear = (
            lit.any(axis=1)
            & ~self._silhouettes.cut[rows]
            & ((counts * lit).sum(axis=1) >= (last - first)[each, near])
            & (echo_depth_m < self._silhouettes.depth[rows] * far_m + 3 * tuning.RAW_ECHO_SIGMA_M)
        )
        centre_m = np.where(clear, (near_m + far_m) / 2 + tuning.HIDDEN_DEPTH_M, np.nan)
        noise_m = tuning.RAW_ECHO_SIGMA_M + tuning.ECHO_CENTRE_SIGMA * echo_depth_m
        return Ranges(centre_m, np.hypot(noise_m, self._unseen_m(rows, centre_m, echo_depth_m)))

    def _sigmas_off(self, rows: Array, ranges_m: Floats) -> Floats:
        """How far ranges are from where each object, with its own depth, is expected."""
        range_m, sigma_m = (column[rows, None] for column in self._expected)
        off_m = np.abs(ranges_m - range_m) - self._silhouettes.depth[rows, None] * range_m / 2
        return off_m.clip(0) / np.hypot(sigma_m, tuning.RAW_ECHO_SIGMA_M)

    def _reach(self, rows: Array | slice, sonar_ranges_m: Floats) -> tuple[Floats, ...]:
        """For each instance at each sonar range: the camera's range, the bearings of the
        instance's edges within the fan, and the share of it that the aperture holds."""
        view, origin_m, centres = self._ping.view, self._origin_m, self._centres[rows]
        sonar_ranges_m = sonar_ranges_m.clip(1e-3)
        along_m = centres @ origin_m[:, None]
        range_m = np.sqrt((along_m**2 - origin_m @ origin_m + sonar_ranges_m**2).clip(0)) - along_m
        x, y, z = (origin_m[axis] + range_m * centres[:, axis, None] for axis in range(3))
        bearing_rad, scale = np.arctan2(y, x), range_m / sonar_ranges_m
        starboard_rad, port_rad = (
            (bearing_rad + edge_rad[rows] * scale).clip(*view.bearing_limits_rad)
            for edge_rad in (self._starboard_rad, self._port_rad)
        )
        room = np.sin(view.aperture_rad / 2) + tuning.OVERLAP_SLACK_RAD - np.abs(z) / sonar_ranges_m
        inside = (0.5 + room / (2 * self._half_height_rad[rows] + tuning.OVERLAP_SLACK_RAD)).clip(
            0, 1
        )
        return range_m, starboard_rad, port_rad, inside * ((port_rad > starboard_rad) & (scale > 0))

    def _unseen_m(self, rows: Array, range_m: Floats, echo_depth_m: Floats) -> Floats:
        """How far the centre may be from the echo's, if the sonar saw only part of the object."""
        return (self._silhouettes.depth[rows] * range_m - echo_depth_m).clip(0) / 5

    def _bright_cells(self, taken: Array) -> Mask:
        view = self._ping.view
        size = view.echoes.shape[1], min(len(view.echoes), ECHO_ROWS)
        echoes = cv2.resize(view.echoes, size, interpolation=cv2.INTER_AREA).astype(np.float32)
        echoes = cv2.blur(echoes, (3, 1))
        contrast = echoes - np.median(echoes[:, ::2], axis=1, keepdims=True)
        speckle = 1.48 * float(np.median(np.abs(contrast[::2, ::4])))
        bright = contrast > max(tuning.RAW_ECHO_SPECKLES * speckle, tuning.RAW_ECHO_LEVELS)
        cells = np.interp(self._ping.ranges_m[taken], view.range_limits_m, (0, len(bright) - 1))
        for (near, far), (first, last) in zip(
            cells.astype(int), self._columns(self._ping.bearings_rad[taken]), strict=True
        ):
            bright[max(near - 1, 0) : far + 3, max(first - 1, 0) : last + 2] = False
        return bright

    def _columns(self, bearings_rad: Floats) -> Array:
        view = self._ping.view
        (starboard_rad, port_rad), last = view.bearing_limits_rad, view.echoes.shape[1] - 1
        columns = (bearings_rad - starboard_rad) * (last / max(port_rad - starboard_rad, 1e-6))
        return (columns + 0.5).astype(int).clip(0, last)


def _clear_winners(rows: Array, columns: Array, gains: Floats, shape: tuple[int, ...]) -> Array:
    """The best one-to-one pairs, less those that an instance left over could as well have made."""
    chosen = assign(rows, columns, gains)
    left_over = ~np.isin(rows, rows[chosen]) | ~np.isin(columns, columns[chosen])
    rivals = np.zeros(shape)
    rivals[rows[left_over], columns[left_over]] = gains[left_over]
    in_row, in_column = rivals.max(axis=1, initial=0), rivals.max(axis=0, initial=0)
    rival = np.maximum(in_row[rows[chosen]], in_column[columns[chosen]])
    return chosen[
        (gains[chosen] > tuning.MIN_OVERLAP) & (rival < tuning.CLEAR_LEAD * gains[chosen])
    ]
