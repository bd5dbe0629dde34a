"""The echoes around each landmark, ping by ping.

With the right roll, yaw and time offset they stand still as the vehicle moves. Pitch hardly moves
them, but with the right one they are brightest in the middle of the aperture.
"""

import cv2
import numpy as np
from scipy.optimize import nnls

from litter_lab.calibration.fitting import OFFSET, rotation_of
from litter_lab.calibration.observations import Observations
from litter_perception.arrays import Array, Floats

PATCH_M = 0.5
CELLS = 16
MAX_PATCHES = 1200
LAG_PINGS = 8
"""Patches are compared across so many pings: enough for the vehicle to turn, too few for odometry
to drift or for shadows to change."""
LIT_SHARE = 0.65
"""Echoes fade slowly, and are of use this many apertures off the axis."""


class Patches:
    """Level squares around the landmarks, for the pings whose fan holds them."""

    def __init__(
        self, observed: Observations, landmarks_m: Floats, correction: Floats, detail_m: float
    ) -> None:
        """Detail finer than `detail_m` is blurred. Coarse finds a large error, and fine pins it."""
        self._survey, self._landmarks_m = observed, landmarks_m
        self._limits = np.array(
            [(view.range_limits_m, view.bearing_limits_rad) for view in observed.views]
        )
        self._objects, self._pings = self._held(correction)
        steps_m = np.linspace(-PATCH_M / 2, PATCH_M / 2, CELLS)
        square_m = np.dstack([*np.meshgrid(steps_m, steps_m), np.zeros((CELLS, CELLS))])
        self._square_m = square_m.reshape(-1, 3)
        self._detail = {ping: self._band(ping, detail_m) for ping in np.unique(self._pings)}
        earlier = np.arange(len(self._pings) - LAG_PINGS)
        self._earlier = earlier[self._objects[earlier] == self._objects[earlier + LAG_PINGS]]
        self.pairs = len(self._earlier)
        centres_m = landmarks_m[self._objects, None]
        self._anchors_m = self._in_sonar(self._pings, centres_m, correction)
        echoes = {ping: observed.views[ping].echoes for ping in self._detail}
        cores = self._sample(echoes, centres_m + self._square_m / 3, correction)
        self._brightness = cores.max(axis=1, initial=0)

    def smear(self, correction: Floats) -> float:
        """One less the correlation of each patch with the same ground, some pings later."""
        # Each square follows its echoes, or a correction would win by finding easier ground.
        odom_rot_sonar, origins_m = self._sonar_poses(self._pings, correction)
        moved_m = (self._anchors_m @ odom_rot_sonar.transpose(0, 2, 1))[:, 0] + origins_m
        centres_m = self._landmarks_m.copy()
        for one in np.unique(self._objects):
            centres_m[one, :2] = moved_m[self._objects == one, :2].mean(axis=0)
        squares_m = centres_m[self._objects, None] + self._square_m
        patches = self._sample(self._detail, squares_m, correction)
        patches /= np.linalg.norm(patches, axis=1, keepdims=True) + 1e-3
        products = patches[self._earlier] * patches[self._earlier + LAG_PINGS]
        return float(1 - products.sum(axis=1).mean())

    def lopsidedness(self, correction: Floats) -> float:
        """How badly one beam pattern, the same above and below, explains each object's fading."""
        centres_m = self._landmarks_m[self._objects, None]
        _, _, elevations_rad = _spherical(self._in_sonar(self._pings, centres_m, correction))
        off_axis = (elevations_rad / self._survey.views[-1].aperture_rad) ** 2
        table = np.column_stack([off_axis, off_axis**2, self._brightness])
        for one in np.unique(self._objects):
            table[self._objects == one] -= table[self._objects == one].mean(axis=0)
        # The pattern may only fall away from the axis.
        errors = table[:, 2] + table[:, :2] @ nnls(-table[:, :2], table[:, 2])[0]
        return float(np.hypot(errors, 2).mean())

    def _held(self, correction: Floats) -> tuple[Array, Array]:
        objects, pings = np.indices((len(self._landmarks_m), len(self._limits))).reshape(2, -1)
        seen_m = self._in_sonar(pings, self._landmarks_m[objects, None], correction)
        ranges_m, bearings_rad, elevations_rad = _spherical(seen_m[:, 0])
        (near_m, far_m), (right_rad, left_rad) = self._limits[pings].transpose(1, 2, 0)
        inside_m = np.minimum(
            np.minimum(ranges_m - near_m, far_m - ranges_m),
            np.minimum(bearings_rad - right_rad, left_rad - bearings_rad) * ranges_m,
        )
        lit = np.abs(elevations_rad) < LIT_SHARE * self._survey.views[-1].aperture_rad
        held = np.flatnonzero(lit & (inside_m > PATCH_M / 2))[:MAX_PATCHES]
        return objects[held], pings[held]

    def _band(self, ping: int, detail_m: float) -> Floats:
        view = self._survey.views[ping]
        rows, columns = view.echoes.shape
        row_m = np.ptp(view.range_limits_m) / rows
        column_m = np.ptp(view.bearing_limits_rad) * np.mean(view.range_limits_m) / columns
        echoes = view.echoes.astype(np.float32)
        fine, wide = (
            cv2.GaussianBlur(echoes, (0, 0), size_m / column_m, sigmaY=size_m / row_m)
            for size_m in (detail_m, 3 * detail_m)
        )
        return fine - wide

    def _sample(self, pictures: dict[int, Array], points_m: Floats, correction: Floats) -> Floats:
        ranges_m, bearings_rad, _ = _spherical(self._in_sonar(self._pings, points_m, correction))
        low, high = self._limits[self._pings].T.astype(np.float32)[..., None]
        rows, columns = (np.array([ranges_m, bearings_rad]) - low) / (high - low)
        patches = np.empty(rows.shape)
        for ping, picture in pictures.items():
            own, (height, width) = self._pings == ping, picture.shape
            maps = columns[own] * (width - 1), rows[own] * (height - 1)
            patches[own] = cv2.remap(picture, *maps, cv2.INTER_LINEAR)
        return patches

    def _in_sonar(self, pings: Array, points_m: Floats, correction: Floats) -> Floats:
        """Takes a row of points for each of `pings`."""
        odom_rot_sonar, origins_m = self._sonar_poses(pings, correction)
        return ((points_m - origins_m[:, None]) @ odom_rot_sonar).astype(np.float32)

    def _sonar_poses(self, pings: Array, correction: Floats) -> tuple[Floats, Floats]:
        observed, mounting = self._survey, self._survey.vehicle_tform_sonar
        rotations, positions_m = observed.path.at(observed.ping_times_s + correction[OFFSET])
        vehicle_rot_sonar = mounting[:3, :3] @ rotation_of(correction).as_matrix()
        origins_m = positions_m + rotations.apply(mounting[:3, 3])
        return (rotations.as_matrix() @ vehicle_rot_sonar)[pings], origins_m[pings]


def _spherical(points_m: Floats) -> tuple[Floats, Floats, Floats]:
    x, y, z = np.moveaxis(points_m, -1, 0)
    ranges_m = np.sqrt(x * x + y * y + z * z)
    return ranges_m, np.arctan2(y, x), np.arcsin(z / ranges_m)
