"""An instance's place and size in metres."""

from dataclasses import dataclass

import numpy as np

from litter_perception.segmentation import Instance, Segmentation


@dataclass(frozen=True)
class Measurement:
    range_m: float
    bearing_rad: float
    """Of the mask's centre; positive to port."""
    depth_m: float
    """The mask's extent along the beam."""
    width_m: float
    """Its extent across the beams."""


def measure(segmentation: Segmentation, instance: Instance) -> Measurement | None:
    """None where the ping's geometry is unknown, as for a fan picture with no range."""
    if segmentation.sonar is None:
        return None
    ranges_m, bearings_rad = segmentation.sonar.grid.locate(*instance.region.pixels())
    bearing_rad = float(bearings_rad.mean())
    across_m = ranges_m * np.sin(bearings_rad - bearing_rad)
    return Measurement(
        float(ranges_m.mean()), bearing_rad, float(np.ptp(ranges_m)), float(np.ptp(across_m))
    )
