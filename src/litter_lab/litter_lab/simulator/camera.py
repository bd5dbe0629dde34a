"""A pinhole camera's rays, and the body that each pixel shows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from litter_lab.simulator.meshes import unit
from litter_lab.simulator.scene import Scene
from litter_lab.simulator.tracing import trace
from litter_perception.arrays import Array, Floats

REACH_M = 9.0
"""Bodies farther away are not drawn."""


@dataclass(frozen=True)
class Camera:
    """Looks along x, with y to port and z up. Whole coordinates are the centres of pixels."""

    width: int = 960
    height: int = 540
    field_of_view_deg: float = 65.0
    """From left to right."""

    @property
    def focal_px(self) -> float:
        return self.width / 2 / float(np.tan(np.radians(self.field_of_view_deg) / 2))

    @property
    def centre_px(self) -> tuple[float, float]:
        """Column and row of the optical axis."""
        return (self.width - 1) / 2, (self.height - 1) / 2

    @cached_property
    def directions(self) -> Floats:
        return self.rays(np.arange(self.height), np.arange(self.width))

    def rays(self, rows: Array, columns: Array) -> Floats:
        """Unit vectors through every pair of a row and a column."""
        port, up = np.meshgrid(self.centre_px[0] - columns, self.centre_px[1] - rows)
        return unit(np.dstack([np.full_like(up, self.focal_px), port, up])).astype(np.float32)

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        x, y, z = points.T
        return self.centre_px[1] - self.focal_px * z / x, self.centre_px[0] - self.focal_px * y / x

    def ids(
        self, scene: Scene, world_tform_camera: Floats, time_s: float = 0
    ) -> NDArray[np.uint16]:
        """The nearest body in each pixel; 0 for seabed and water."""
        ids = np.zeros(self.height * self.width, np.uint16)
        nearest_m = np.full(ids.shape, np.inf, np.float32)
        for sighting in trace(scene, self, world_tform_camera, time_s, REACH_M):
            visible = sighting.hits.range_m < nearest_m[sighting.pixels]
            nearest_m[sighting.pixels[visible]] = sighting.hits.range_m[visible]
            ids[sighting.pixels[visible]] = sighting.body.id
        return ids.reshape(self.height, self.width)
