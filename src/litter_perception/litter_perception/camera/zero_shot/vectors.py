"""Arithmetic on feature vectors and maps."""

import numpy as np

from litter_perception.arrays import Floats


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def standardised(values: Floats) -> Floats:
    return (values - values.mean()) / (values.std() + 1e-6)


def mean_of_largest(values: Floats, count: int) -> Floats:
    return np.partition(values, -count, axis=-1)[..., -count:].mean(axis=-1)
