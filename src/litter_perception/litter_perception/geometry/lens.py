"""Pixels to rays and back, in the optical frame: X right, Y down, Z forward (REP 103)."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from litter_perception.arrays import Floats
from litter_perception.errors import InputError

SCALE_TOLERANCE = 0.01
UNDISTORT_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 1e-3)
# OpenCV 5 folded the variant that takes criteria into the plain function.
_undistort_points = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)


@dataclass(frozen=True, eq=False)
class Lens:
    """A calibration for pictures of one size. Pixel centres lie on whole coordinates."""

    width: int
    height: int
    matrix: Floats
    distortion: Floats = field(default_factory=lambda: np.zeros(5))
    fisheye: bool = False
    refractive_index: float = 1.0
    """Of the water behind a thin flat port, if the calibration was made in air."""

    def cropped(self, x: int, y: int, width: int, height: int) -> Lens:
        matrix = self.matrix.copy()
        matrix[:2, 2] -= x, y
        return replace(self, width=width, height=height, matrix=matrix)

    def resized(self, width: int, height: int) -> Lens:
        scale = np.array([width / self.width, height / self.height])
        matrix = self.matrix.copy()
        matrix[:2] *= scale[:, None]
        matrix[:2, 2] += (scale - 1) / 2
        return replace(self, width=width, height=height, matrix=matrix)

    def for_image(self, width: int, height: int) -> Lens:
        """The model of a picture that is this one or a scaled copy of it."""
        if abs(width * self.height / (height * self.width) - 1) > SCALE_TOLERANCE:
            raise InputError(
                f"camera_info is {self.width}x{self.height} but the image is {width}x{height} "
                "and not a scaled copy; check camera_info:="
            )
        return self.resized(width, height)

    @property
    def pixel_rad(self) -> float:
        """The angle that a pixel spans in the water, at the picture's centre."""
        return float(1 / (self.matrix[0, 0] * self.refractive_index))

    def rays(self, pixels_xy: Floats) -> Floats:
        """Unit directions in the water, for pixels of any leading shape."""
        if pixels_xy.size == 0:
            return np.empty((*pixels_xy.shape[:-1], 3))
        rays = np.ones((pixels_xy.size // 2, 3))
        rays[:, :2] = self._undistort(pixels_xy.reshape(-1, 1, 2).astype(float)).reshape(-1, 2)
        lengths = np.sqrt(np.einsum("ij,ij->i", rays, rays))
        if not np.isfinite(lengths).all():
            raise InputError(
                f"camera_info has the distortion {self.distortion.tolist()}, which cannot be "
                "undone all over the picture; calibrate the camera"
            )
        rays /= lengths[:, None]
        return _refract(rays, 1 / self.refractive_index).reshape(*pixels_xy.shape[:-1], 3)

    def project(self, points: Floats) -> Floats:
        """The pixels of N points; NaN for those that the lens cannot see."""
        if len(points) == 0:
            return np.empty((0, 2))
        directions = points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-9)
        # A distortion polynomial folds far-off points back into the picture.
        corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * [self.width, self.height] - 0.5
        seen = directions[:, 2] >= self.rays(corners)[:, 2].min()
        directions[~seen] = 0, 0, 1
        in_air = _refract(directions, self.refractive_index).reshape(-1, 1, 3)
        project = cv2.fisheye.projectPoints if self.fisheye else cv2.projectPoints
        pixels_xy = project(in_air, np.zeros(3), np.zeros(3), self.matrix, self.distortion)[0]
        return np.where(seen[:, None], pixels_xy.reshape(-1, 2), np.nan)

    def _undistort(self, pixels_xy: Floats) -> Floats:
        if self.fisheye:
            return cv2.fisheye.undistortPoints(pixels_xy, self.matrix, self.distortion)
        if not self.distortion.any():
            return (pixels_xy - self.matrix[:2, 2]) / self.matrix.diagonal()[:2]
        return _undistort_points(
            pixels_xy, self.matrix, self.distortion, R=None, P=None, criteria=UNDISTORT_CRITERIA
        )


def _refract(directions: Floats, sine_ratio: float) -> Floats:
    """Snell's law at a port that is square to the optical axis."""
    if sine_ratio == 1:
        return directions
    across = directions[:, :2] * sine_ratio
    return np.column_stack([across, np.sqrt((1 - (across**2).sum(axis=1)).clip(1e-9))])
