"""How a body moves about its home."""

from dataclasses import dataclass

import numpy as np

from litter_lab.simulator.poses import pose
from litter_perception.arrays import Floats


@dataclass(frozen=True)
class Circuit:
    """The oval that a fish swims."""

    half_length_m: float
    half_width_m: float
    rate_rad_s: float
    phase_rad: float

    def home_tform_body(self, time_s: float) -> Floats:
        angle = self.phase_rad + self.rate_rad_s * time_s
        x, y = self.half_length_m * np.cos(angle), self.half_width_m * np.sin(angle)
        dx, dy = -self.half_length_m * np.sin(angle), self.half_width_m * np.cos(angle)
        heading = np.arctan2(dy * self.rate_rad_s, dx * self.rate_rad_s)
        return pose((x, y, 0.03 * np.sin(2 * angle)), yaw=heading + 0.08 * np.sin(9 * time_s))


@dataclass(frozen=True, eq=False)
class Sway:
    """To and fro along a line, as in surge, or as a fish holds its place."""

    reach_m: Floats
    """The offset at one end."""
    period_s: float
    phase_rad: float = 0.0

    def offset_m(self, time_s: float) -> Floats:
        return self.reach_m * np.sin(2 * np.pi * time_s / self.period_s + self.phase_rad)

    def home_tform_body(self, time_s: float) -> Floats:
        return pose(self.offset_m(time_s))


Motion = Circuit | Sway
