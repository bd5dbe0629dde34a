"""A ping's instances as ranges and bearings, each with a guess at its elevation."""

from dataclasses import dataclass

import numpy as np

from litter_perception.arrays import Floats, Mask
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.fields_of_view import Fan
from litter_perception.fusion.geometry.seabed import Seabed
from litter_perception.fusion.geometry.viewpoint import BEARING
from litter_perception.fusion.measurement.detections import Detections, tabulate
from litter_perception.fusion.measurement.outlines import outline_pixels
from litter_perception.geometry.sonar import SonarView
from litter_perception.segmentation import Segmentation


@dataclass(frozen=True, eq=False)
class MeasuredPing:
    frame_id: str
    view: SonarView
    detections: Detections
    echoes: Floats
    ranges_m: Floats
    """The nearest and farthest echo of each instance."""
    bearings_rad: Floats
    """Its starboard and port edge."""


def measure_ping(
    segmentation: Segmentation, fan: Fan, seabed: Seabed | None, mounting_error_rad: float
) -> MeasuredPing:
    instances, view = segmentation.litter, fan.view
    pixels_xy = outline_pixels([instance.region for instance in instances])
    ranges_m, bearings_rad = (
        np.column_stack([values.min(axis=1), values.max(axis=1)]).astype(float)
        for values in view.grid.locate(pixels_xy[..., 1], pixels_xy[..., 0])
    )
    range_m, bearing_rad = ranges_m.mean(axis=1) + tuning.HIDDEN_DEPTH_M, bearings_rad.mean(axis=1)
    depth_m, width_m = np.diff(ranges_m)[:, 0], np.diff(bearings_rad)[:, 0] * range_m
    size_m = np.hypot(depth_m, width_m).clip(0.03)
    cut = _at_edge(ranges_m, view.range_limits_m) | _at_edge(bearings_rad, view.bearing_limits_rad)
    stray_m = np.where(cut, tuning.CUT_ECHO_SIGMA, tuning.ECHO_CENTRE_SIGMA) * size_m
    range_sigma_m = np.hypot(tuning.ECHO_RANGE_SIGMA_M, stray_m)
    port_sigma_m = np.hypot(mounting_error_rad * range_m, stray_m)
    elevation_rad, elevation_sigma_rad = _elevations(range_m, bearing_rad, fan, seabed)
    spherical = np.column_stack([range_m, bearing_rad, elevation_rad])
    detections = Detections(
        "sonar",
        segmentation.stamp_ns,
        fan,
        instances,
        spherical,
        sigma=np.column_stack([range_sigma_m, port_sigma_m / range_m, elevation_sigma_rad]),
        ranged=np.ones(len(instances), bool),
        spans=np.column_stack([size_m, size_m / range_m, np.zeros_like(size_m)]),
        size_rad=size_m / range_m,
        cut=cut,
        labels=[{segmentation.label(instance): 1.0} for instance in instances],
    )
    port = fan.viewpoint.axes(spherical)[:, BEARING]
    echoes = tabulate(fan.viewpoint, port, range_sigma_m, port_sigma_m, range_m)
    return MeasuredPing(segmentation.frame_id, view, detections, echoes, ranges_m, bearings_rad)


def _elevations(
    range_m: Floats, bearing_rad: Floats, fan: Fan, seabed: Seabed | None
) -> tuple[Floats, Floats]:
    """Where each echo's arc meets the seabed, or else anywhere in the aperture."""
    # A little wider than a uniform spread, whose ends a Gaussian of equal variance neglects.
    anywhere_rad = fan.view.aperture_rad / 3
    if seabed is None or not len(range_m):
        return np.zeros_like(range_m), np.full_like(range_m, anywhere_rad)
    # The beam fades rather than ends, and a strong echo is heard from beyond its stated edge.
    elevations_rad = np.linspace(-1, 1, 5) * fan.view.aperture_rad
    arcs = np.stack(np.broadcast_arrays(range_m[:, None], bearing_rad[:, None], elevations_rad), -1)
    elevation_rad, sigma_rad = seabed.crossings(fan.viewpoint.to_world(arcs), elevations_rad)
    return np.nan_to_num(elevation_rad), np.fmin(sigma_rad, anywhere_rad)


def _at_edge(spans: Floats, limits: tuple[float, float]) -> Mask:
    margin = tuning.FAN_EDGE * (limits[1] - limits[0])
    return (spans[:, 0] < limits[0] + margin) | (spans[:, 1] > limits[1] - margin)
