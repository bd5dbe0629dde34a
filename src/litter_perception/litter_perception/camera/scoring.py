"""Makes and rescores instances, so that class scores always go with the score."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from litter_perception.segmentation import Instance, Region

LEAST_DOUBT = 0.002
"""No score counts as surer than this, or further evidence could not move it."""


def labelled(region: Region, classes: Sequence[str], label: str, score: float) -> Instance:
    """An instance that is of one class, or else background."""
    index = classes.index(label)
    class_scores = np.zeros(len(classes), np.float32)
    class_scores[[0, index]] = 1 - score, score
    return Instance(region, index, score, class_scores)


def log_odds(instance: Instance) -> float:
    return float(logit(np.clip(instance.score, LEAST_DOUBT, 1 - LEAST_DOUBT)))


def with_log_odds(instance: Instance, odds: float) -> Instance:
    """Its classes keep their shares of all that is not background."""
    score = float(expit(odds))
    shares = instance.class_scores[1:] / max(instance.class_scores[1:].sum(), 1e-30)
    class_scores = np.append(1 - score, score * shares).astype(np.float32)
    return replace(instance, score=score, class_scores=class_scores)
