"""How the seabed moves across the picture. Places are in widths of the frame, from its top left."""

import cv2
import numpy as np

from litter_perception.arrays import Floats, Pixels

WIDTH_PX = 320
CELL_PX = 16
WINDOW_PX = 21
PYRAMID_LEVELS = 4
LIGHTING_PX = 31
"""Brightness that varies more slowly than this is the lamp's, and travels with the camera."""
CONTRAST_GAIN = 4
INLIER_PX = 1.5
STILL_PX = 0.3
MIN_INLIERS = 12
MOVING_SHARE = 0.25
"""Captions and the vehicle's parts stand still, so this share of moving points outvotes them."""


class MotionMeter:
    """Takes the seabed for a plane, which makes a pan, a zoom and a forward run one homography."""

    def __init__(self) -> None:
        self._previous: Pixels | None = None

    def __call__(self, image_bgr: Pixels) -> Floats | None:
        """From the previous frame to this one; None if it cannot be told."""
        texture = _texture(image_bgr)
        previous, self._previous = self._previous, texture
        if previous is None or previous.shape != texture.shape:
            return None
        before, after = _follow_grid(previous, texture)
        moving = np.linalg.norm(after - before, axis=1) > STILL_PX
        homography, inliers = _fit(before[moving], after[moving])
        if inliers < MOVING_SHARE * len(before):
            homography, _ = _fit(before, after)
        if homography is None:
            return None
        return np.diag([1, 1, WIDTH_PX]) @ homography @ np.diag([1, 1, 1 / WIDTH_PX])


def _texture(image_bgr: Pixels) -> Pixels:
    height_px = max(2 * CELL_PX, round(WIDTH_PX * image_bgr.shape[0] / image_bgr.shape[1]))
    # Averaging all pixels of a large frame would cost more than all the rest.
    double = cv2.resize(image_bgr, (2 * WIDTH_PX, 2 * min(height_px, 4 * WIDTH_PX)))
    grey = cv2.pyrDown(cv2.cvtColor(double, cv2.COLOR_BGR2GRAY))
    lighting = cv2.blur(grey, (LIGHTING_PX, LIGHTING_PX))
    return cv2.addWeighted(grey, CONTRAST_GAIN, lighting, -CONTRAST_GAIN, 128)


def _follow_grid(previous: Pixels, current: Pixels) -> tuple[Floats, Floats]:
    """Points before and after. A grid, since the best corners are all in burnt-in captions."""
    height, width = previous.shape
    grid = np.mgrid[CELL_PX // 2 : width : CELL_PX, CELL_PX // 2 : height : CELL_PX]
    before = np.ascontiguousarray(grid.reshape(2, -1).T, np.float32)
    after, found, _ = cv2.calcOpticalFlowPyrLK(
        previous, current, before, None, winSize=(WINDOW_PX, WINDOW_PX), maxLevel=PYRAMID_LEVELS
    )
    followed = found.ravel() > 0
    return before[followed], after[followed]


def _fit(before: Floats, after: Floats) -> tuple[Floats | None, int]:
    if len(before) < MIN_INLIERS:
        return None, 0
    homography, inliers = cv2.findHomography(before, after, cv2.RANSAC, INLIER_PX, maxIters=300)
    if homography is None or inliers.sum() < MIN_INLIERS:
        return None, 0
    return homography, int(inliers.sum())
