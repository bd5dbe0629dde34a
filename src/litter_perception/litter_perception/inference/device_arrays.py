"""Arrays that stay on the device between networks, and arithmetic that runs wherever they are."""

from collections.abc import Callable
from typing import Any

import numpy as np

DeviceArray = Any
"""A NumPy array under OpenVINO, else PyTorch's. `np.asarray` waits for it and fetches it."""

Fused = Callable[..., tuple[DeviceArray, ...]]
"""A function from arrays to a tuple of arrays, as `Runtime.fuse` takes and gives it."""


def namespace(array: DeviceArray) -> Any:
    """NumPy or PyTorch, whichever holds `array`. Code that keeps to what both have runs on each."""
    if isinstance(array, np.ndarray):
        return np
    import torch

    return torch


def as_float32(array: DeviceArray) -> DeviceArray:
    xp = namespace(array)
    return xp.asarray(array, dtype=xp.float32)
