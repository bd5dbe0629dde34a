"""Arithmetic on feature vectors, on any device."""

import numpy as np

from litter_perception.inference.resident import Resident, namespace


def lengths(vectors: Resident) -> Resident:
    return namespace(vectors).linalg.norm(vectors, axis=-1)


def unit(vectors: Resident) -> Resident:
    return vectors / lengths(vectors).clip(min=1e-9)[..., None]


def standardised(values: Resident) -> Resident:
    deviations = values - values.mean()
    return deviations / ((deviations**2).mean() ** 0.5 + 1e-6)


def softmax(logits: Resident) -> Resident:
    xp = namespace(logits)
    weights = xp.exp(logits - xp.amax(logits, axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def mean_of_largest(values: Resident, count: int) -> Resident:
    if isinstance(values, np.ndarray):
        return np.partition(values, -count, axis=-1)[..., -count:].mean(axis=-1)
    return values.topk(count, sorted=False).values.mean(axis=-1)
