"""A keyframe's instances as bearings, each with a guess at its range."""

from dataclasses import dataclass

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.fields_of_view import Frustum
from litter_perception.fusion.geometry.seabed import Seabed
from litter_perception.fusion.geometry.viewpoint import RANGE, to_spherical
from litter_perception.fusion.measurement.detections import Detections, tabulate
from litter_perception.fusion.measurement.silhouettes import Silhouettes, trace_silhouettes
from litter_perception.segmentation import Instance, Segmentation


@dataclass(frozen=True, eq=False)
class Keyframe:
    segmentation: Segmentation
    frustum: Frustum
    detections: Detections
    silhouettes: Silhouettes
    rays: Floats


def measure_keyframe(
    segmentation: Segmentation, frustum: Frustum, seabed: Seabed | None, mounting_error_rad: float
) -> Keyframe:
    """Masks that were only carried are left out: they are neither hits nor misses."""
    instances = [one for one in segmentation.instances if not one.carried]
    viewpoint, lens = frustum.viewpoint, frustum.lens
    silhouettes = trace_silhouettes([one.region for one in instances], lens, viewpoint)
    range_m = range_sigma_m = np.full(len(instances), np.nan)
    if seabed is not None:
        range_m, range_sigma_m = seabed.ranges_m(
            viewpoint.origin_m, silhouettes.centres, frustum.reach_m
        )
    spherical = to_spherical(silhouettes.centres @ viewpoint.rotation)
    spherical[:, RANGE] = np.nan_to_num(range_m, nan=tuning.PLACEHOLDER_RANGE_M)
    pointing_rad = np.hypot(mounting_error_rad, tuning.PIXEL_SIGMA * lens.pixel_rad)
    sigma_rad = np.hypot(pointing_rad, tuning.MASK_CENTRE_SIGMA * silhouettes.spans_rad)
    detections = Detections(
        "camera",
        segmentation.stamp_ns,
        frustum,
        instances,
        spherical,
        sigma=np.column_stack([np.fmin(range_sigma_m, spherical[:, RANGE]), sigma_rad]),
        ranged=range_sigma_m < range_m,
        spans=np.column_stack([np.zeros(len(instances)), silhouettes.spans_rad]),
        size_rad=silhouettes.size_rad,
        cut=silhouettes.cut,
        labels=[_label_shares(segmentation, instance) for instance in instances],
    )
    # The mounting errs alike in all rays, so it counts in the result and hardly between them.
    ray_sigma_rad = np.sqrt((sigma_rad**2).mean(axis=1) - 0.75 * mounting_error_rad**2)
    columns = ray_sigma_rad, silhouettes.cut, silhouettes.beyond, silhouettes.widths_rad
    rays = tabulate(viewpoint, silhouettes.centres, *columns)
    return Keyframe(segmentation, frustum, detections, silhouettes, rays)


def _label_shares(segmentation: Segmentation, instance: Instance) -> dict[str, float]:
    label = segmentation.label(instance)
    if label in segmentation.not_litter:
        return {}
    pairs = zip(segmentation.classes[1:], instance.class_scores[1:].tolist(), strict=True)
    scores = {name: one for name, one in pairs if one > 0 and name not in segmentation.not_litter}
    total = sum(scores.values())
    least = tuning.MIN_LABEL_SHARE * total
    return {name: one / total for name, one in scores.items() if one > least} or {label: 1.0}
