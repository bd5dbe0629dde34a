"""What a frame or ping can show."""

from dataclasses import dataclass

import numpy as np

from litter_perception.arrays import Array, Floats, Mask
from litter_perception.fusion.geometry.exclusions import Volume, crossed
from litter_perception.fusion.geometry.rig import world_pixels, world_rays
from litter_perception.fusion.geometry.seabed import Seabed
from litter_perception.fusion.geometry.viewpoint import (
    Viewpoint,
    length,
    to_direction,
    to_spherical,
)
from litter_perception.geometry.lens import Lens
from litter_perception.geometry.sonar import SonarView

STEPS = np.linspace(0, 1, 12)


@dataclass(frozen=True, eq=False)
class FieldOfView:
    viewpoint: Viewpoint
    volumes: list[Volume]
    reach_m: float

    def shows(self, points_m: Floats, margin_m: Floats) -> Mask:
        """Whether each point, give or take its margin, is in view and not hidden."""
        return self._holds(points_m, margin_m) & ~self.behind_boxes(points_m)

    def behind_boxes(self, points_m: Floats) -> Mask:
        return crossed(self.volumes, self.viewpoint.origin_m, points_m)

    def blocked_share(self) -> float:
        if not self.volumes:
            return 0.0
        ends_m = self.viewpoint.origin_m + self.reach_m * self._rays().reshape(-1, 3)
        return float(self.behind_boxes(ends_m).mean())

    def footprint_m(self, seabed: Seabed) -> Floats | None:
        """The outline of the seabed that it shows within its reach."""
        rays, origin_m = self._rays(), self.viewpoint.origin_m
        edge = np.concatenate([rays[0], rays[:, -1], rays[-1, ::-1], rays[::-1, 0]])
        range_m, _ = seabed.ranges_m(origin_m, edge, self.reach_m)
        if np.isnan(range_m).all():
            return None
        corners_m = origin_m + np.nan_to_num(range_m, nan=self.reach_m)[:, None] * edge
        corners_m[:, 2] = seabed.height_m(corners_m)
        return corners_m

    def _holds(self, points_m: Floats, margin_m: Floats) -> Mask:
        raise NotImplementedError

    def _rays(self) -> Floats:
        """A grid of directions from edge to edge."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Frustum(FieldOfView):
    lens: Lens
    boxes_px: Array
    """Of the frame's masks. A point behind one is hidden, or is part of what that mask shows."""

    def _holds(self, points_m: Floats, margin_m: Floats) -> Mask:
        lens = self.lens
        pixels_xy = world_pixels(lens, self.viewpoint, points_m)
        range_m = length(points_m - self.viewpoint.origin_m).clip(1e-3)
        gap_px = np.minimum(pixels_xy, (lens.width, lens.height) - pixels_xy).min(axis=1)
        in_box_px = pixels_xy[:, None] - self.boxes_px[:, :2]
        in_box = np.all((in_box_px >= 0) & (in_box_px <= self.boxes_px[:, 2:]), axis=2)
        covered = np.any(in_box, axis=1)
        return (gap_px > margin_m / range_m / lens.pixel_rad) & ~covered

    def _rays(self) -> Floats:
        grid_xy = np.dstack(np.meshgrid(STEPS * self.lens.width, STEPS * self.lens.height))
        return world_rays(self.lens, self.viewpoint, grid_xy - 0.5)


@dataclass(frozen=True, eq=False)
class Fan(FieldOfView):
    view: SonarView

    def _holds(self, points_m: Floats, margin_m: Floats) -> Mask:
        range_m, bearing_rad, elevation_rad = to_spherical(self.viewpoint.to_sensor(points_m)).T
        near_m, far_m = self.view.range_limits_m
        starboard_rad, port_rad = self.view.bearing_limits_rad
        margin_rad = margin_m / range_m.clip(1e-3)
        return (
            (np.minimum(range_m - near_m, far_m - range_m) > margin_m)
            & (np.minimum(bearing_rad - starboard_rad, port_rad - bearing_rad) > margin_rad)
            & (self.view.aperture_rad / 2 - np.abs(elevation_rad) > margin_rad)
        )

    def _rays(self) -> Floats:
        bearings_rad = np.interp(STEPS, (0, 1), self.view.bearing_limits_rad)
        elevations_rad = (STEPS[:, None] - 0.5) * self.view.aperture_rad
        return to_direction(bearings_rad, elevations_rad) @ self.viewpoint.rotation.T
