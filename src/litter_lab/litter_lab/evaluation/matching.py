"""Pairs detections with labelled objects."""

from collections.abc import Sequence

from litter_perception.segmentation import Instance

# Outlines in the underwater sets are loose, so a stricter overlap would score the labelling.
MATCH_IOU = 0.25


def match_by_score(
    detections: Sequence[Instance], truths: Sequence[Instance], min_iou: float = MATCH_IOU
) -> dict[Instance, Instance]:
    """Greedy and one-to-one, whatever the classes: the surest detection chooses first."""
    free = list(truths)
    matches = {}
    for detection in sorted(detections, key=lambda one: -one.score):
        overlaps = [detection.region.iou(truth.region) for truth in free]
        if overlaps and max(overlaps) >= min_iou:
            matches[detection] = free.pop(overlaps.index(max(overlaps)))
    return matches
