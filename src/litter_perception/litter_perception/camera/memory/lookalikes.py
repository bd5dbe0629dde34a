"""Lowers what looks like a rejected object, and raises or finds what looks like confirmed litter.

Only the score of a hazard may rise, and what the model takes for alive is left alone, so nothing
here makes either of them collectable.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from litter_perception.arrays import Floats
from litter_perception.camera.memory.examples import Example
from litter_perception.camera.memory.features import Patches
from litter_perception.camera.regions import cell_cover, share_inside
from litter_perception.camera.scoring import labelled, rescored
from litter_perception.camera.setup import Setup
from litter_perception.segmentation import Box, Instance, Region

# Cosines of descriptors, chosen on the validation videos of TrashCan.
LIKE_CONFIRMED = 0.75
LIKE_REJECTED = 0.65
SEARCH_FROM = 0.6
"""One patch this like a confirmed object is worth an outline."""
EXTENT = 0.75
"""The patches around it that reach this share of its likeness belong to the same object."""
MAX_SEARCHES = 4
SAME_OBJECT_SHARE = 0.3
HAZARD_SHARE = 0.25


def revise(
    candidates: Sequence[Instance],
    patches: Patches,
    setup: Setup,
    outline: Callable[[list[Box]], list[Region]],
) -> list[Instance]:
    """The model's candidates with their new scores, and any look-alikes that it missed."""
    verdicts = _verdicts([one.region for one in candidates], patches, setup)
    kept, doubtful = [], []
    for one, (example, likeness) in zip(candidates, verdicts, strict=True):
        if setup.classes[one.class_index] in setup.not_litter:
            kept.append(one)
        elif one.score >= setup.threshold:
            kept.append(_judged(one, example, likeness, setup))
        else:
            doubtful.append((one, example, likeness))

    # A rejected find is not searched again, and a living thing counts however unsure.
    taken = [one.region for one in kept]
    for one, example, likeness in sorted(doubtful, key=lambda entry: -entry[2]):
        if example and example.is_litter and _is_new(one.region, taken):
            taken.append(one.region)
            one = _judged(one, example, likeness, setup)
        kept.append(one)

    hazards = [one.region for one in candidates if _may_be_hazard(one, setup)]
    regions = outline(_search(patches, setup.examples, taken + hazards))
    for region, (example, likeness) in zip(
        regions, _verdicts(regions, patches, setup), strict=True
    ):
        if example and example.is_litter and _is_new(region, taken + hazards):
            taken.append(region)
            kept.append(labelled(region, setup.classes, example.label, _raised(likeness, setup)))
    return kept


def _verdicts(
    regions: Sequence[Region], patches: Patches, setup: Setup
) -> list[tuple[Example | None, float]]:
    """For each region, the example that it is most like, if it is like enough, and how like."""
    # Reversed, so that the later of two decisions on the same thing holds.
    examples = setup.examples[::-1]
    verdicts = []
    for row in patches.describe(regions) @ _descriptors(examples).T:
        example, likeness = examples[row.argmax()], min(float(row.max()), 1.0)
        least = LIKE_CONFIRMED if example.is_litter else LIKE_REJECTED
        verdicts.append((example if likeness > least else None, likeness))
    return verdicts


def _judged(one: Instance, example: Example | None, likeness: float, setup: Setup) -> Instance:
    if example is None:
        return one
    is_hazard = _may_be_hazard(one, setup)
    if not example.is_litter:
        lowered = setup.threshold * (1 - likeness) / (1 - LIKE_REJECTED)
        return one if is_hazard else rescored(one, min(one.score, lowered))
    score = max(one.score, _raised(likeness, setup))
    if is_hazard or (one.score >= setup.threshold and example.label not in setup.hazards):
        return rescored(one, score)
    named = labelled(one.region, setup.classes, example.label, score)
    return replace(named, id=one.id, kind=one.kind if one.class_index == named.class_index else "")


def _raised(likeness: float, setup: Setup) -> float:
    """From the threshold, for what is just like enough, to 1 for the very same."""
    return float(np.interp(likeness, (LIKE_CONFIRMED, 1), (setup.threshold, 1)))


def _may_be_hazard(one: Instance, setup: Setup) -> bool:
    scores = dict(zip(setup.classes[1:], one.class_scores[1:].tolist(), strict=False))
    hazardous = sum(scores.get(name, 0) for name in setup.hazards)
    is_named = setup.classes[one.class_index] in setup.hazards
    return is_named or hazardous > HAZARD_SHARE * sum(scores.values())


def _is_new(region: Region, others: Sequence[Region]) -> bool:
    return all(
        max(share_inside(region, other), share_inside(other, region)) < SAME_OBJECT_SHARE
        for other in others
    )


def _search(patches: Patches, examples: Sequence[Example], taken: Sequence[Region]) -> list[Box]:
    """Boxes around the groups of patches, outside `taken`, that are most like confirmed litter."""
    confirmed = [one for one in examples if one.is_litter]
    if not confirmed:
        return []
    maps = patches.features @ _descriptors(confirmed).T
    rows, columns = maps.shape[:2]
    cell_px = np.array([patches.width / columns, patches.height / rows])
    left = maps.max(axis=2)
    for region in taken:
        left[cell_cover(region, patches.width, patches.height, rows, columns) > 0.1] = 0
    boxes: list[Box] = []
    while len(boxes) < MAX_SEARCHES and left.max() > SEARCH_FROM:
        peak = np.unravel_index(left.argmax(), left.shape)
        alike = maps[..., maps[peak].argmax()] >= EXTENT * left[peak]
        _, groups = cv2.connectedComponents(alike.view(np.uint8))
        group = groups == groups[peak]
        is_mostly_free = np.count_nonzero(left[group]) > np.count_nonzero(group) / 2
        left[group] = 0
        if is_mostly_free:
            x, y, width, height = cv2.boundingRect(group.view(np.uint8))
            start, size = (cell_px * (x, y)).astype(int), (cell_px * (width, height)).astype(int)
            boxes.append(Box(*start.tolist(), *size.clip(min=1).tolist()))
    return boxes


def _descriptors(examples: Sequence[Example]) -> Floats:
    return np.stack([one.descriptor for one in examples])
