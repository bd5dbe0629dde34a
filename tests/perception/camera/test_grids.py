"""The matrix forms of resampling against OpenCV's."""

import cv2
import numpy as np

from litter_perception.camera.grids import grown, shrunk, stretched
from litter_perception.camera.zero_shot.vectors import mean_of_largest
from perception.devices import on_every_device, run_on

MAPS = np.random.default_rng(0).random((2, 28, 36), dtype=np.float32)


@on_every_device
def test_shrinking_averages_areas(device):
    expected = [cv2.resize(one, (10, 11), interpolation=cv2.INTER_AREA) for one in MAPS]
    found = run_on(device, lambda maps: shrunk(maps, 11, 10), MAPS)
    np.testing.assert_allclose(found, expected, atol=1e-4)


@on_every_device
def test_stretching_interpolates_between_centres(device):
    found = run_on(device, lambda maps: stretched(maps, 40, 50), MAPS)
    np.testing.assert_allclose(found, [cv2.resize(one, (50, 40)) for one in MAPS], atol=1e-4)


@on_every_device
def test_growing_dilates(device):
    masks = MAPS > 0.99
    expected = [cv2.dilate(one.view(np.uint8), None, iterations=3) for one in masks]
    np.testing.assert_array_equal(run_on(device, lambda masks: grown(masks, 3), masks), expected)


@on_every_device
def test_the_mean_of_the_largest_takes_each_row_alone(device):
    values = np.float32([[1, 9, 2, 7], [4, 3, 0, 6]])
    assert run_on(device, lambda values: mean_of_largest(values, 2), values).tolist() == [8, 5]
