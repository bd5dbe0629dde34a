"""Carries masks from a keyframe to later frames along the optical flow."""

import cv2
import numpy as np

from litter_perception.arrays import Floats, Pixels
from litter_perception.camera.networks.pixels import network_input
from litter_perception.camera.regions import warp_positive
from litter_perception.segmentation import Box, Region

GRID_WIDTH, GRID_HEIGHT = 320, 192
CELLS_XY = np.dstack(np.meshgrid(np.arange(GRID_WIDTH), np.arange(GRID_HEIGHT))).astype(np.float32)
SAMPLES_ACROSS = 12
STIFFNESS_CELLS = 4.0
"""A region much narrower than this only shifts: flow is too coarse to tell how it deforms."""
SWAY_CELLS, CHANGE_LEVELS = 8.0, 16
"""A view is the same while nothing in it has moved farther, or changed its grey by more."""


class FlowMeter:
    """Measures how the picture moved from each frame to the next, on a fixed coarse grid."""

    def __init__(self) -> None:
        self._search = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._search.setFinestScale(1)
        self.grey: Pixels = np.zeros((0, 0), np.uint8)
        """The last frame, on that grid."""

    def __call__(self, image_bgr: Pixels) -> Floats:
        small = network_input(image_bgr, GRID_WIDTH, GRID_HEIGHT)[0]
        grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
        previous, self.grey = self.grey, grey
        if not previous.size:
            return np.zeros_like(CELLS_XY)
        return self._search.calc(previous, grey, None)


class Drift:
    """Where each cell of one frame has gone since. Its size does not grow with their number."""

    def __init__(self) -> None:
        self.cells_xy = CELLS_XY.copy()

    def advance(self, flow: Floats) -> None:
        self.cells_xy += cv2.remap(
            flow, self.cells_xy, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )

    def is_same_view(self, first_grey: Pixels, grey: Pixels) -> bool:
        """Whether a later frame shows what the first did, as it does while the vehicle hovers."""
        if np.abs(self.cells_xy - CELLS_XY).max() > SWAY_CELLS:
            return False
        moved_back = cv2.remap(
            grey, self.cells_xy, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        # The median passes over marine snow.
        return bool(cv2.medianBlur(cv2.absdiff(first_grey, moved_back), 5).max() <= CHANGE_LEVELS)


class CarriedRegion:
    """A keyframe's mask. It is always warped from the original, so it never wears down."""

    def __init__(self, region: Region, width: int, height: int) -> None:
        self._size = width, height
        self._box = region.box
        self._signed = np.where(np.pad(region.mask, 1), np.int16(64), np.int16(-64))
        self._cell_px = np.array([width / GRID_WIDTH, height / GRID_HEIGHT])
        step = max(1, int(np.sqrt(region.area)) // SAMPLES_ACROSS)
        pixels_xy = np.argwhere(region.mask.T)[:: step * step] + region.box[:2]
        self._cells_xy = ((pixels_xy + 0.5) / self._cell_px).astype(int)
        self._centre_px = pixels_xy.mean(axis=0)
        spread = self._cells_xy - self._cells_xy.mean(axis=0)
        stiffness = len(spread) * STIFFNESS_CELLS**2 * np.eye(2)
        self._fit = np.linalg.solve(spread.T @ spread + stiffness, spread.T)

    def after(self, drift: Drift) -> Region | None:
        """The mask under the affine map that best fits its drift; None once it is out of view."""
        shifts = drift.cells_xy[self._cells_xy[:, 1], self._cells_xy[:, 0]] - self._cells_xy
        strain = (self._fit @ shifts).T * self._cell_px[:, None] / self._cell_px
        linear = np.eye(2) + strain
        centre_px = self._centre_px + shifts.mean(axis=0) * self._cell_px
        origin_px = centre_px + linear @ (np.subtract(self._box[:2], 1) - self._centre_px)
        inside = Box(1, 1, self._box.width, self._box.height)
        return warp_positive(
            self._signed, inside, np.column_stack([linear, origin_px]), *self._size
        )
