"""Arithmetic on feature vectors, on any device."""

import numpy as np

from litter_perception.inference.device_arrays import DeviceArray, namespace


def lengths(vectors: DeviceArray) -> DeviceArray:
    return namespace(vectors).linalg.norm(vectors, axis=-1)


def unit(vectors: DeviceArray) -> DeviceArray:
    return vectors / lengths(vectors).clip(min=1e-9)[..., None]


def standardised(values: DeviceArray) -> DeviceArray:
    deviations = values - values.mean()
    return deviations / ((deviations**2).mean() ** 0.5 + 1e-6)


def softmax(logits: DeviceArray) -> DeviceArray:
    xp = namespace(logits)
    weights = xp.exp(logits - xp.amax(logits, axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def mean_of_largest(values: DeviceArray, count: int) -> DeviceArray:
    if isinstance(values, np.ndarray):
        return np.partition(values, -count, axis=-1)[..., -count:].mean(axis=-1)
    return values.topk(count, sorted=False).values.mean(axis=-1)
