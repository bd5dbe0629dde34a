"""What only a GPU can show. These need no downloaded weights."""

import threading
from itertools import islice

import cv2
import numpy as np
import pytest
import torch

from litter_lab.simulator.random_pings import random_pings
from litter_lab.training.sonar.simulated import as_ping
from litter_perception.enhance.enhancer import Enhancer
from litter_perception.enhance.settings import EnhancerSettings
from litter_perception.frame import Frame
from litter_perception.inference.runtime import InferenceSettings, Runtime
from litter_perception.model_folder import SHIPPED_MODELS
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.sonar.settings import SonarSettings
from perception.devices import needs_gpu

pytestmark = needs_gpu


@pytest.fixture
def runtime():
    return Runtime(InferenceSettings(device="cuda"))


def test_a_step_waits_for_the_slow_one_that_feeds_it(runtime):
    def slowly(matrix):
        for _ in range(20):
            matrix = matrix @ torch.eye(len(matrix))
        return (matrix,)

    slow, total = runtime.fuse(slowly), runtime.fuse(lambda matrix: (matrix.mean(),))
    for value in (1, 2, 3):
        (mean,) = total(*slow(np.full((2048, 2048), value, np.float32)))
        assert np.asarray(mean) == value


def test_pictures_of_ever_new_sizes_do_not_fill_the_device(runtime):
    brightest = runtime.fuse(lambda picture: (picture.float().amax(),))
    torch.cuda.empty_cache()
    before_bytes = torch.cuda.memory_reserved()
    for value in range(1, 61):
        assert np.asarray(brightest(np.full((3000 + value, 4000), value, np.uint8))[0]) == value
    # Keeping them all would take 0.7 GB for the inputs alone.
    assert torch.cuda.memory_reserved() - before_bytes < 0.5e9


def test_one_thread_records_while_another_replays(runtime):
    double = runtime.fuse(lambda x: (2 * x,))
    sums, done = [], threading.Event()

    def replay():
        while not done.is_set():
            sums.append(np.asarray(double(np.ones(8, np.float32))[0]).sum())

    other = threading.Thread(target=replay)
    other.start()
    try:
        # More steps than PyTorch has streams, as after many changes of prompts.
        for size in range(1, 40):
            square = runtime.fuse(lambda x: ((x * x).sum(),))
            assert np.asarray(square(np.ones((1, size), np.float32))[0]) == size
        assert other.is_alive()
    finally:
        done.set()
        other.join()
    assert set(sums) == {16}


def test_sonar_masks_agree_with_float32_on_the_cpu():
    pings = [as_ping(one) for one in islice(random_pings(0), 8)]
    gpu, cpu = (
        np.stack([segmenter(ping).class_mask() for ping in pings])
        for segmenter in (SonarSegmenter(SonarSettings(device=one)) for one in ("cuda", "torch"))
    )
    assert ((gpu == cpu) & (cpu > 0)).sum() / ((gpu > 0) | (cpu > 0)).sum() > 0.95


@pytest.mark.parametrize("model", ["realtime", "puie"])
def test_an_enhanced_picture_is_within_a_level_of_float32s(model):
    frame = Frame(cv2.imread(str(SHIPPED_MODELS.parent / "calibration" / "06_harbour.jpg")))
    gpu, cpu = (
        Enhancer(EnhancerSettings(model=model, device=one))(frame) for one in ("cuda", "torch")
    )
    assert cv2.absdiff(gpu, cpu).mean() < 1
