"""Lowers the score of what looks like a rejected object, and raises that of confirmed kinds.

A hazard keeps its class and is never lowered, and what may be alive is never raised, so nothing
here makes either of them collectable.
"""

from collections.abc import Sequence

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.camera.regions import share_inside
from litter_perception.camera.scoring import labelled, log_odds, with_log_odds
from litter_perception.camera.setup import Setup
from litter_perception.camera.site_examples import Example
from litter_perception.labels import Meaning
from litter_perception.segmentation import Instance, Region

# Likeness is the cosine of two descriptors. These were chosen on TrashCan's validation videos.
ALIKE = 0.6
LOG_ODDS_PER_LIKENESS = 25.0
TIE = 0.03
"""Of examples that fit as well to within this, the latest holds: the pilot may have erred."""
SAME_KIND = 0.75
"""What is this like a confirmed object that may not be collected takes its label."""
SAME_OBJECT_SHARE = 0.3
DOUBT_SHARE = 0.25
"""With this share of its class scores, a candidate may be a hazard, or alive."""


def revise(candidates: Sequence[Instance], descriptors: Floats, setup: Setup) -> list[Instance]:
    """Each is moved by the example that it is most like."""
    examples = setup.examples[::-1]
    likeness = descriptors @ np.stack([one.descriptor for one in examples]).T
    taken = [
        one.region
        for one in candidates
        if one.score >= setup.threshold or _meaning(one, setup) == "living"
    ]
    revised = list(candidates)
    for index in np.argsort(-likeness.max(axis=1), kind="stable"):
        old, row = candidates[index], likeness[index]
        # One that has an id took over an earlier keyframe's score, which was revised then.
        if old.id or row.max() <= ALIKE or _meaning(old, setup) == "living":
            continue
        example = examples[(row >= row.max() - TIE).argmax()]
        new = (_raised if example.is_litter else _lowered)(old, example, float(row.max()), setup)
        if old.score < setup.threshold <= new.score:
            if _overlaps(new.region, taken):
                continue
            taken.append(new.region)
        revised[index] = new
    return revised


def _lowered(one: Instance, example: Example, likeness: float, setup: Setup) -> Instance:
    if _may_be(one, "hazard", setup):
        return one
    return _shifted(one, ALIKE - likeness)


def _raised(one: Instance, example: Example, likeness: float, setup: Setup) -> Instance:
    if _may_be(one, "living", setup):
        return one
    raised = _shifted(one, likeness - ALIKE)
    if setup.meanings[example.label] == "litter" or _meaning(one, setup) == "hazard":
        return raised
    if likeness < SAME_KIND:
        return one
    return labelled(one.region, setup.classes, example.label, raised.score)


def _shifted(one: Instance, likeness: float) -> Instance:
    return with_log_odds(one, log_odds(one) + LOG_ODDS_PER_LIKENESS * likeness)


def _meaning(one: Instance, setup: Setup) -> Meaning:
    return setup.meanings[setup.classes[one.class_index]]


def _may_be(one: Instance, meaning: Meaning, setup: Setup) -> bool:
    scores = one.class_scores[1:].tolist()
    pairs = zip(setup.meanings.values(), scores, strict=False)
    share = sum(score for its_meaning, score in pairs if its_meaning == meaning)
    return _meaning(one, setup) == meaning or share > DOUBT_SHARE * sum(scores)


def _overlaps(region: Region, others: Sequence[Region]) -> bool:
    return any(
        max(share_inside(region, other), share_inside(other, region)) >= SAME_OBJECT_SHARE
        for other in others
    )
