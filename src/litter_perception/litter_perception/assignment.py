"""The best one-to-one choice among candidate pairs."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from litter_perception.arrays import Array, Floats


def assign(rows: Array, columns: Array, gains: Floats) -> Array:
    """Of candidate pairs with positive gains, the indices of those that gain most together."""
    (_, row_slots), (_, column_slots) = (
        np.unique(side, return_inverse=True) for side in (rows, columns)
    )
    shape = row_slots.max(initial=-1) + 1, column_slots.max(initial=-1) + 1
    table, pairs = np.zeros(shape), np.full(shape, -1)
    table[row_slots, column_slots], pairs[row_slots, column_slots] = gains, np.arange(len(gains))
    chosen = pairs[linear_sum_assignment(table, maximize=True)]
    return chosen[chosen >= 0]
