"""Which target each instance of a frame or ping shows, going by the targets' last sightings."""

import numpy as np

from litter_perception.fusion.target import Sighting, Target, TargetList
from litter_perception.segmentation import Box, Instance, Segmentation
from litter_perception.stamps import NS_PER_S

TRACK_AGE_S = 30.0
"""A camera's ids follow objects between keyframes, which a slow computer sets far apart."""
BOX_AGE_S = 1.0
"""Where nothing is followed, as in a ping, only a fresh sighting still lies on its object."""


def shown_targets(
    segmentation: Segmentation, targets: TargetList, sensor: str
) -> list[Target | None]:
    """A target, listed or rejected, or None for each instance. No target is given twice."""
    pairs = []
    for target in (*targets.targets, *targets.rejected):
        sighting = target.camera_sighting if sensor == "camera" else target.sonar_sighting
        if sighting is None:
            continue
        age_s = abs(segmentation.stamp_ns - sighting.stamp_ns) / NS_PER_S
        if age_s <= (TRACK_AGE_S if sighting.instance_id else BOX_AGE_S):
            pairs += [
                (offset + age_s, index, target)
                for index, instance in enumerate(segmentation.instances)
                if segmentation.label(instance) not in segmentation.not_litter
                and (offset := _offset(instance, sighting)) < 1
            ]
    shown: list[Target | None] = [None] * len(segmentation.instances)
    for _, index, target in sorted(pairs, key=lambda pair: pair[0]):
        if shown[index] is None and target not in shown:
            shown[index] = target
    return shown


def _offset(instance: Instance, sighting: Sighting) -> float:
    """0 where the instance is the one that was sighted, and 1 or more where it cannot be."""
    if sighting.instance_id:
        return float(instance.id != sighting.instance_id)
    return _separation(instance.region.box, sighting.box)


def _separation(one: Box, other: Box) -> float:
    """How far the edges of two boxes lie apart, in their mean size."""
    (corner, size), (other_corner, other_size) = np.reshape([one, other], (2, 2, 2))
    near, far = corner - other_corner, corner + size - other_corner - other_size
    return float(((np.abs(near) + np.abs(far)) / (size + other_size)).max())
