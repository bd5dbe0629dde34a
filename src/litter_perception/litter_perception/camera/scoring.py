"""Makes and rescores instances, so that class scores always go with the score."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from litter_perception.segmentation import Instance, Region


def labelled(region: Region, classes: Sequence[str], label: str, score: float) -> Instance:
    """An instance that is of one class, or else background."""
    index = classes.index(label)
    class_scores = np.zeros(len(classes), np.float32)
    class_scores[[0, index]] = 1 - score, score
    return Instance(region, index, score, class_scores)


def rescored(instance: Instance, score: float) -> Instance:
    """Its classes keep their shares of all that is not background."""
    shares = instance.class_scores[1:] / max(instance.class_scores[1:].sum(), 1e-30)
    class_scores = np.append(1 - score, score * shares).astype(np.float32)
    return replace(instance, score=score, class_scores=class_scores)
