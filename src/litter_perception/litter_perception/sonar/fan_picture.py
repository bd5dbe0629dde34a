"""Finds the fan in a picture that was drawn for an operator, and clears what surrounds it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from litter_perception.arrays import Array, Pixels
from litter_perception.geometry.sonar import FanGrid

COARSE_SIDE_PX = 160
FLAT_TOLERANCE = 3
"""Grey levels within which a surround counts as one colour."""
DARK_GREY = 24
"""A fan that is darker than this has echoes within that tolerance of black."""
WIDE_HALF_ANGLE_RAD = math.radians(25)
MIN_FAN_SHARE = 0.1
RECTANGLE_SHARE = 0.97
"""No fan fills so much of its bounding box."""
MIN_SIDE_SHARE = 0.28
"""Of the fan's greatest extent. The chords of its arc are shorter."""
SLANT_RAD = math.radians(3), math.radians(87)
MAX_ASYMMETRY_RAD = math.radians(8)


@dataclass(frozen=True)
class FanOutline:
    """A fan as its two straight sides and its far arc show it."""

    centre_x_px: float
    far_y_px: float
    apex_y_px: float
    """Where the sides meet."""
    width_px: float
    half_angle_rad: float

    @property
    def apex_at_top(self) -> bool:
        return self.apex_y_px < self.far_y_px

    @property
    def is_wide(self) -> bool:
        return self.half_angle_rad > WIDE_HALF_ANGLE_RAD

    def grid(self, half_angle_rad: float, far_m: float) -> FanGrid:
        """The sides of a narrow fan meet too far away to place the apex, so its width does."""
        radius_px = abs(self.far_y_px - self.apex_y_px)
        if not self.is_wide:
            radius_px = self.width_px / 2 / math.sin(half_angle_rad)
        apex_y_px = self.far_y_px + (-radius_px if self.apex_at_top else radius_px)
        return FanGrid(self.centre_x_px, apex_y_px, far_m / radius_px, self.apex_at_top)


class FanPicture:
    """Looks at a small copy of the picture, since it does so for every ping."""

    def __init__(self, grey: Pixels) -> None:
        self._grey = grey
        self._step = max(1, min(max(grey.shape) // COARSE_SIDE_PX, min(grey.shape) // 16))
        self._coarse = np.ascontiguousarray(grey[:: self._step, :: self._step])
        self._surround = int(np.median(_border(self._coarse)))
        is_dark = cv2.mean(self._coarse, self._coarse)[0] < DARK_GREY
        self._content = _differs(self._coarse, self._surround, 0 if is_dark else FLAT_TOLERANCE)
        self._hull = _largest_hull(self._content)

    @property
    def is_rectangle(self) -> bool:
        """Whether echoes reach all four corners, as those of a polar picture do."""
        if not (contours := _contours(self._content)):
            return False
        hull = cv2.convexHull(np.concatenate(contours))
        _, _, width, height = cv2.boundingRect(hull)
        is_large = width * height > self._content.size / 2
        return is_large and cv2.contourArea(hull) > RECTANGLE_SHARE * (width - 1) * (height - 1)

    def outline(self) -> FanOutline | None:
        """None unless two long sides slant alike."""
        if self._hull is None:
            return None
        x, y, width, height = cv2.boundingRect(self._hull)
        starts = cv2.approxPolyDP(self._hull, 1.5, closed=True)[:, 0].astype(float)
        edges = np.roll(starts, -1, axis=0) - starts
        lengths = np.hypot(*edges.T)
        slants_rad = np.arctan2(*np.abs(edges).T)
        is_side = (SLANT_RAD[0] < slants_rad) & (slants_rad < SLANT_RAD[1])
        is_side &= lengths > MIN_SIDE_SHARE * max(width, height)
        flanks = np.sign(starts[:, 0] + edges[:, 0] / 2 - (x + width / 2))
        # Positive where the fan widens down the picture.
        openings_rad = slants_rad * flanks * np.sign(edges[:, 0] * edges[:, 1])
        sides = [is_side & (flanks == flank) for flank in (-1, 1)]
        if not all(side.any() for side in sides):
            return None
        longest = [(lengths * side).argmax() for side in sides]
        left_rad, right_rad = openings_rad[longest]
        if abs(left_rad - right_rad) > MAX_ASYMMETRY_RAD:
            return None
        centre_x = x + (width - 1) / 2
        (start_x, start_y), (run, rise) = starts[longest].T, edges[longest].T
        return FanOutline(
            centre_x_px=centre_x * self._step,
            far_y_px=(y - 0.5 + (height if left_rad > 0 else 0)) * self._step,
            apex_y_px=float(np.mean(start_y + (centre_x - start_x) * rise / run)) * self._step,
            width_px=width * self._step,
            half_angle_rad=abs(float(left_rad + right_rad)) / 2,
        )

    def on_black(self) -> Pixels:
        """A white or grey surround would pass for echoes, and so would the text on it."""
        is_flat = np.mean(_border(self._content)) < 0.5
        if self._surround <= FLAT_TOLERANCE or not is_flat or self._hull is None:
            return self._grey
        # Compression makes a surround ring by a share of its contrast with the fan.
        contrast = abs(self._surround - np.median(self._coarse[self._content > 0]))
        flat = 1 - _differs(self._grey, self._surround, max(FLAT_TOLERANCE, contrast / 4))
        # Speckle of the surround's own grey is too fine to survive this.
        flat = cv2.morphologyEx(flat, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
        fan = cv2.fillConvexPoly(np.zeros_like(flat), self._hull * self._step, 1)
        fan = cv2.dilate(fan, np.ones((2 * self._step + 1,) * 2, np.uint8))
        _, patches = cv2.connectedComponents(flat | (1 - fan), connectivity=4)
        outside = np.isin(patches, np.setdiff1d(_border(patches), [0])).view(np.uint8)
        # The fan's rim is blended with the surround.
        return self._grey * (1 - cv2.dilate(outside, None))


def _border(picture: Array) -> Array:
    return np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])


def _differs(grey: Pixels, level: int, tolerance: float) -> Pixels:
    return cv2.LUT(grey, (np.abs(np.arange(256) - level) > tolerance).view(np.uint8))


def _contours(mask: Pixels) -> Sequence[Array]:
    return cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]


def _largest_hull(content: Pixels) -> Array | None:
    """Around the largest patch, without thin things such as text and range rings."""
    contours = _contours(cv2.medianBlur(content, 3))
    hull = max(map(cv2.convexHull, contours), key=cv2.contourArea, default=None)
    return None if hull is None or cv2.contourArea(hull) < MIN_FAN_SHARE * content.size else hull
