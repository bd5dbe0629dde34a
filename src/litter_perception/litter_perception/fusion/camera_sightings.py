"""A keyframe's instances as bearings, each with the best range that there is for it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from litter_perception.arrays import Array, Floats, Mask
from litter_perception.fusion.ranging import CameraInFan, Ranges
from litter_perception.fusion.seabed import Seabed
from litter_perception.fusion.settings import FusionSettings
from litter_perception.fusion.sightings import CAMERA, RANGE, Look, Sightings, to_spherical
from litter_perception.fusion.silhouettes import OPTICAL_ROT_CAMERA, Silhouettes, trace_silhouettes
from litter_perception.fusion.sonar_sightings import SeenPing
from litter_perception.geometry.lens import Lens
from litter_perception.segmentation import Box, Instance, Segmentation

PLACEHOLDER_RANGE_M = 3.0
"""Where along its ray a track waits for parallax, give or take as much. Never published."""
PIXEL_NOISE = 1.5
CENTRE_NOISE = 0.04
"""How far the middle of a mask strays from the object's centre, as a share of its size."""
MIN_LABEL_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class SeenFrame:
    sightings: Sightings
    sonar_instances: Array
    """For each sighting, the instance of the ping that it overlaps, or -1."""


def sight_frame(
    segmentation: Segmentation,
    carried: Sequence[Box],
    camera: Lens,
    look: Look,
    ping: SeenPing | None,
    owners_m: Floats,
    seabed: Seabed | None,
    settings: FusionSettings,
) -> SeenFrame:
    """`carried` are the boxes of masks that no model looked at: neither hits nor misses."""
    instances = segmentation.instances
    silhouettes = trace_silhouettes(segmentation, camera, look)
    on_seabed = Ranges(*np.full((2, len(instances)), np.nan))
    if seabed is not None:
        on_seabed = Ranges(*seabed.ranges_m(look.origin_m, silhouettes.centres))
    by_sonar, sonar_instances = _range_by_sonar(silhouettes, ping, owners_m, seabed)
    measured = by_sonar.range_m <= settings.max_range_m
    sounded = seabed is not None and seabed.sounded
    sources = [measured, (on_seabed.range_m <= settings.max_range_m) & sounded]

    spherical = to_spherical(silhouettes.centres @ look.rotation)
    spherical[:, RANGE] = np.select(
        sources, [by_sonar.range_m, on_seabed.range_m], PLACEHOLDER_RANGE_M
    )
    # Off the seabed, either the object floats or the echo is another's. Parallax will tell.
    off_m = by_sonar.range_m - on_seabed.range_m
    doubt_m = np.nan_to_num(off_m * (1 - np.exp(-((off_m / on_seabed.sigma_m) ** 2))))
    range_sigma_m = np.select(
        sources, [np.hypot(by_sonar.sigma_m, doubt_m), on_seabed.sigma_m], PLACEHOLDER_RANGE_M
    )
    pointing_rad = np.hypot(settings.mounting_error_rad, PIXEL_NOISE * camera.pixel_rad)
    sigma_rad = np.hypot(pointing_rad, CENTRE_NOISE * silhouettes.spans_rad)
    labels = [segmentation.label(instance) for instance in instances]
    litter = np.array([label not in segmentation.not_litter for label in labels], bool)
    boxes = np.array([*carried, *(instance.region.box for instance in instances)]).reshape(-1, 4)
    sightings = Sightings(
        CAMERA,
        look,
        spherical,
        sigma=np.column_stack([range_sigma_m, sigma_rad]),
        assumed=np.outer(~measured, np.arange(3) == RANGE),
        ranged=sources[0] | sources[1],
        spans=np.column_stack([np.zeros(len(instances)), silhouettes.spans_rad]),
        size_rad=silhouettes.size_rad,
        cut=silhouettes.cut,
        scores=np.array([instance.score for instance in instances]),
        labels=[_label_shares(segmentation, instance) for instance in instances],
        litter=litter,
        may_start=litter,
        in_view=lambda points_m, margin_m: _in_frame(points_m, margin_m, camera, boxes),
    )
    return SeenFrame(sightings, sonar_instances)


def _range_by_sonar(
    silhouettes: Silhouettes, ping: SeenPing | None, owners_m: Floats, seabed: Seabed | None
) -> tuple[Ranges, Array]:
    count = len(silhouettes.centres)
    ranges, sonar_instances = Ranges(*np.full((2, count), np.nan)), np.full(count, -1)
    if ping is None or count == 0:
        return ranges, sonar_instances
    in_fan = CameraInFan(silhouettes, ping, seabed)
    rows, columns, matched = in_fan.match_instances(owners_m)
    sonar_instances[rows] = columns
    ranges.range_m[rows], ranges.sigma_m[rows] = matched.range_m, matched.sigma_m
    if len(others := np.flatnonzero(sonar_instances < 0)):
        echoes = in_fan.range_echoes(
            others, taken=np.union1d(columns, np.flatnonzero(np.isfinite(owners_m[:, 0])))
        )
        ranges.range_m[others], ranges.sigma_m[others] = echoes.range_m, echoes.sigma_m
    return ranges, sonar_instances


def _label_shares(segmentation: Segmentation, instance: Instance) -> dict[str, float]:
    """The probability of each class of litter, given that the instance is litter."""
    scores = {
        name: score
        for name, score in zip(
            segmentation.classes[1:], instance.class_scores[1:].tolist(), strict=True
        )
        if score > 0 and name not in segmentation.not_litter
    }
    total = sum(scores.values())
    shares = {name: one / total for name, one in scores.items() if one > MIN_LABEL_SHARE * total}
    return shares or {segmentation.label(instance): 1.0}


def _in_frame(points_m: Floats, margin_m: Floats, camera: Lens, boxes: Array) -> Mask:
    """A point behind another mask is hidden, or else is part of what that mask shows."""
    pixels_xy = camera.project(points_m @ OPTICAL_ROT_CAMERA.T)
    margin_px = margin_m / np.linalg.norm(points_m, axis=1).clip(1e-3) / camera.pixel_rad
    gap_px = np.minimum(pixels_xy, (camera.width, camera.height) - pixels_xy).min(axis=1)
    in_box_px = pixels_xy[:, None] - boxes[:, :2]
    covered = np.any(np.all((in_box_px >= 0) & (in_box_px <= boxes[:, 2:]), axis=2), axis=1)
    return (gap_px > margin_px) & ~covered
