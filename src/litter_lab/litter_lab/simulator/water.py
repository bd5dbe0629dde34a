"""What water and light do to a picture. Colours are linear BGR."""

from dataclasses import dataclass

import numpy as np

from litter_perception.arrays import Floats

Bgr = tuple[float, float, float]


@dataclass(frozen=True)
class Water:
    turbidity: float = 0.2
    """0 is clear and 1 is a harbour, where things fade out at about 3 m."""
    absorption_per_m: Bgr = (0.05, 0.04, 0.19)
    veil: Bgr = (0.2, 0.21, 0.035)
    """The colour of open water, which is all backscatter."""
    daylight: Bgr = (0.92, 1.0, 0.72)
    lamp: float = 0.0
    """The brightness, at 1 m, of a white lamp beside the camera."""

    @property
    def snow_per_m3(self) -> float:
        return 40 + 300 * self.turbidity

    def transfer(self, range_m: Floats, forward: Floats) -> tuple[Floats, Floats]:
        """Gain and offset from a surface's colour to what arrives at the camera.

        `forward` is the cosine between each ray and the optical axis.
        """
        extinction = np.array(self.absorption_per_m, np.float32) + 0.04 + 0.7 * self.turbidity
        transmitted = np.exp(-range_m[..., None] * extinction)
        light = np.array(self.daylight, np.float32)
        if self.lamp:
            beam = self.lamp * 1.5 * forward**7 / (0.5 + range_m**2)
            light = light + beam[..., None] * transmitted
        return light * transmitted, np.array(self.veil, np.float32) * (1 - transmitted)
