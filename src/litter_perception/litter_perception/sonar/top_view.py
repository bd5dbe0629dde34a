"""A ping as people read it: from above, with the sonar at the bottom and port on the left."""

from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from litter_perception.arrays import Array, Floats, Pixels
from litter_perception.geometry.sonar import FanGrid, PolarGrid
from litter_perception.segmentation import Region, Segmentation

FAN_SIDE_PX = 600
OUTSIDE = -2.0


def as_fan(echoes: Pixels, segmentation: Segmentation) -> tuple[Pixels, Segmentation]:
    """A BGR picture, and the segmentation in its pixels."""
    view = segmentation.sonar
    if view is None or not isinstance(view.grid, PolarGrid):
        return _tinted(echoes), segmentation
    axes = (
        np.asarray(axis, float).tobytes() for axis in (view.grid.ranges_m, view.grid.bearings_rad)
    )
    grid, samples, beams = _sampling(*axes)
    columns, rows = (samples, beams) if view.grid.beam_major else (beams, samples)
    picture = cv2.remap(echoes, columns, rows, cv2.INTER_LINEAR)
    numbers = cv2.remap(segmentation.instance_mask(), columns, rows, cv2.INTER_NEAREST)
    instances = tuple(
        replace(instance, region=region)
        for number, instance in enumerate(segmentation.instances, 1)
        if (region := Region.from_mask(numbers == number))
    )
    height, width = picture.shape
    return _tinted(picture), replace(
        segmentation,
        width=width,
        height=height,
        instances=instances,
        sonar=replace(view, grid=grid),
    )


def _tinted(echoes: Pixels) -> Pixels:
    return cv2.applyColorMap(echoes, cv2.COLORMAP_BONE)


@lru_cache(maxsize=2)
def _sampling(ranges: bytes, bearings: bytes) -> tuple[FanGrid, Array, Array]:
    """The fan's grid, and the sample and beam under each of its pixels."""
    ranges_m, bearings_rad = np.frombuffer(ranges), np.frombuffer(bearings)
    arcs = np.outer([ranges_m.min(), ranges_m.max()], np.exp(1j * bearings_rad))
    ahead_m, port_m = arcs.real, arcs.imag
    metres_per_px = max(np.ptp(ahead_m), np.ptp(port_m), 1e-3) / FAN_SIDE_PX
    grid = FanGrid(port_m.max() / metres_per_px, ahead_m.max() / metres_per_px, metres_per_px)
    shape = [int(np.ptp(side_m) / metres_per_px) + 1 for side_m in (ahead_m, port_m)]
    pixel_ranges_m, pixel_bearings_rad = grid.locate(*np.indices(shape))
    return grid, _position(pixel_ranges_m, ranges_m), _position(pixel_bearings_rad, bearings_rad)


def _position(values: Floats, axis: Floats) -> Array:
    order = np.argsort(axis)
    return np.interp(values, axis[order], order, OUTSIDE, OUTSIDE).astype(np.float32)
