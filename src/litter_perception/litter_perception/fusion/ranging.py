"""Ranges for a frame's instances from a ping: by its instances, or else by its raw echoes.

A sonar instance swept through the vertical aperture projects into the image as a band. A pixel
lies in that band exactly when its ray, followed out to the instance's range, ends between the
instance's bearings and inside the aperture. So the overlap is taken in the sonar's own angles,
which needs no drawing and holds for any lens, mounting and motion between the two stamps.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from litter_perception.arrays import Array, Floats, Mask
from litter_perception.fusion.seabed import Seabed
from litter_perception.fusion.sightings import RANGE, assign
from litter_perception.fusion.silhouettes import Silhouettes
from litter_perception.fusion.sonar_sightings import HIDDEN_DEPTH_M, SeenPing

MIN_OVERLAP = 0.3
SLACK_RAD = 0.012
"""Widens both masks, so that small ones still meet despite a slightly wrong mounting."""
OFF_SEABED_WEIGHT = 0.37
"""What is left of an overlap that would put the object far from the seabed."""
CLEAR_LEAD = 0.8
"""A match is refused if a rival that is left over has this share of its overlap."""
ECHO_ROWS = 128
ECHO_SIGMAS, MIN_ECHO_LEVELS = 4.0, 12.0
ECHO_NOISE_M = 0.03
ECHO_WINDOW, DEPTH_PER_SIGMA = 1.5, 0.2
"""Echoes are sought this many sigmas from the seabed, and farther for a long object."""


@dataclass(frozen=True, eq=False)
class Ranges:
    """A row for each camera instance; NaN where nothing gave a range."""

    range_m: Floats
    sigma_m: Floats


class CameraInFan:
    """A frame's instances as the sonar would have seen them, at any range."""

    def __init__(self, silhouettes: Silhouettes, ping: SeenPing, seabed: Seabed | None) -> None:
        self._silhouettes, self._ping, self._seabed = silhouettes, ping, seabed
        sonar = ping.sightings.look
        self._origin_m = sonar.to_sensor(silhouettes.look.origin_m)
        self._centres = silhouettes.centres @ sonar.rotation
        outlines = silhouettes.outlines @ sonar.rotation
        centre_rad = np.arctan2(self._centres[:, 1:2], self._centres[:, :1])
        bearings_rad = np.arctan2(outlines[..., 1], outlines[..., 0]) - centre_rad
        self._starboard_rad = bearings_rad.min(axis=1, keepdims=True)
        self._port_rad = bearings_rad.max(axis=1, keepdims=True)
        self._half_height_rad = np.ptp(outlines[..., 2], axis=1, keepdims=True) / 2

    def match_instances(self, owners_m: Floats) -> tuple[Array, Array, Ranges]:
        """Camera instances, the sonar instances that they overlap one-to-one, and the ranges.

        `owners_m` is where each sonar instance's target lies, if the camera has placed it before.
        """
        sonar, everyone = self._ping.sightings, slice(None)
        range_m, starboard_rad, port_rad, inside = self._reach(everyone, sonar.spherical[:, RANGE])
        first_rad, last_rad = self._ping.bearings_rad.T
        shared_rad = np.minimum(port_rad, last_rad) - np.maximum(starboard_rad, first_rad)
        either_rad = np.maximum(port_rad, last_rad) - np.minimum(starboard_rad, first_rad)
        overlap = inside * (shared_rad + 2 * SLACK_RAD) / (either_rad + 2 * SLACK_RAD)
        rows, columns = np.nonzero(overlap > MIN_OVERLAP)
        range_m = range_m[rows, columns]
        sigmas = self._sigmas_off_seabed(rows, range_m[:, None])[:, 0]
        weight = np.maximum(np.exp(-(sigmas**2) / 2), OFF_SEABED_WEIGHT)
        gains = overlap[rows, columns] * weight
        camera = self._silhouettes
        points_m = camera.look.origin_m + range_m[:, None] * camera.centres[rows]
        reach_m = (camera.size_rad[rows] / 2 + 2 * SLACK_RAD) * range_m
        gains[np.linalg.norm(points_m - owners_m[columns], axis=1) > reach_m] = 0

        chosen = _clear_winners(rows, columns, gains, overlap.shape)
        rows, columns, range_m = rows[chosen], columns[chosen], range_m[chosen]
        echo_depth_m = np.diff(self._ping.ranges_m[columns])[:, 0]
        sigma_m = np.hypot(sonar.sigma[columns, RANGE], self._unseen_m(rows, range_m, echo_depth_m))
        return rows, columns, Ranges(range_m, sigma_m)

    def range_echoes(self, rows: Array, taken: Array) -> Ranges:
        """From the one echo that stands clear on each bearing, outside the `taken` instances."""
        view = self._ping.view
        bright = self._bright_cells(taken)
        cell_ranges_m = np.linspace(*view.range_limits_m, len(bright))
        range_m, starboard_rad, port_rad, inside = self._reach(rows, cell_ranges_m)
        first, last = self._columns(starboard_rad), self._columns(port_rad) + 1
        running = np.pad(np.cumsum(bright, axis=1, dtype=np.int32), ((0, 0), (1, 0)))
        cells = np.arange(len(bright))
        counts = (running[cells, last] - running[cells, first]) * (inside > 0.5)

        depth_m = self._silhouettes.depth[rows, None] * range_m
        sigmas = self._sigmas_off_seabed(rows, range_m)
        counts[sigmas > ECHO_WINDOW + self._silhouettes.depth[rows, None] / DEPTH_PER_SIGMA] = 0
        lit, each = counts >= 2, np.arange(len(rows))
        near, far = lit.argmax(axis=1), len(cells) - 1 - lit[:, ::-1].argmax(axis=1)
        echo_depth_m = range_m[each, far] - range_m[each, near]
        # The echo must be as wide as most of the object, and no deeper than it can be.
        clear = (
            lit.any(axis=1)
            & ~self._silhouettes.cut[rows]
            & ((counts * lit).sum(axis=1) >= (last - first)[each, near])
            & (echo_depth_m < depth_m[each, far] + 3 * ECHO_NOISE_M)
        )
        centre_m = np.where(clear, range_m[each, near] + echo_depth_m / 2 + HIDDEN_DEPTH_M, np.nan)
        noise_m = ECHO_NOISE_M + 0.1 * echo_depth_m
        return Ranges(centre_m, np.hypot(noise_m, self._unseen_m(rows, centre_m, echo_depth_m)))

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
        room = np.sin(view.aperture_rad / 2) + SLACK_RAD - np.abs(z) / sonar_ranges_m
        inside = (0.5 + room / (2 * self._half_height_rad[rows] + SLACK_RAD)).clip(0, 1)
        return range_m, starboard_rad, port_rad, inside * ((port_rad > starboard_rad) & (scale > 0))

    def _sigmas_off_seabed(self, rows: Array, ranges_m: Floats) -> Floats:
        if self._seabed is None:
            return np.zeros_like(ranges_m)
        camera = self._silhouettes
        return self._seabed.sigmas_off(camera.look.origin_m, camera.centres[rows], ranges_m)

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
        bright = contrast > max(ECHO_SIGMAS * speckle, MIN_ECHO_LEVELS)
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
    return chosen[(gains[chosen] > MIN_OVERLAP) & (rival < CLEAR_LEAD * gains[chosen])]
