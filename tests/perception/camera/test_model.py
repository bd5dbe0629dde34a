import numpy as np
import pytest

from litter_perception.camera.model import describe
from litter_perception.segmentation import Box, Region


def test_a_region_is_described_by_the_patches_under_it():
    features = np.eye(6, dtype=np.float32).reshape(2, 3, 6)
    speck = Region(Box(250, 150, 2, 2), np.ones((2, 2), bool))
    bar = Region(Box(0, 0, 200, 100), np.ones((100, 200), bool))
    expected = np.array([[0, 0, 0, 0, 0, 1], [0.5**0.5, 0.5**0.5, 0, 0, 0, 0]])
    assert describe(features, [speck, bar], 300, 200) == pytest.approx(expected, abs=1e-4)
    assert describe(features, [], 300, 200).shape == (0, 6)
