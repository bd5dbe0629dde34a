"""The devices to test on. Tests of `cuda` are skipped without a GPU."""

import numpy as np
import pytest
import torch

from litter_perception.inference.runtime import InferenceSettings, Runtime

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU")
CUDA = pytest.param("cuda", marks=needs_gpu)
on_every_device = pytest.mark.parametrize("device", ["cpu", "torch", CUDA])


def run_on(device, function, *inputs):
    """What a function with one result gives as a fused step."""
    step = Runtime(InferenceSettings(device=device)).fuse(lambda *arrays: (function(*arrays),))
    return np.asarray(step(*inputs)[0])
