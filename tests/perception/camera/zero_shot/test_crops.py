import numpy as np
import pytest

from litter_perception.camera.zero_shot.crops import crops
from perception.devices import on_every_device, run_on


@on_every_device
def test_a_crop_shows_its_square_upright_and_in_rgb(device):
    frame_bgr = np.zeros((720, 1280, 3), np.uint8)
    frame_bgr[200:300, 700:900] = (0, 0, 255)
    squares = np.float32([(600, 100, 448), (676, 176, 112), (0, -300, 1120)])
    found = run_on(device, crops, frame_bgr, squares)
    for crop, corners in zip(
        found, [(50, 50, 100, 150), (48, 48, 224, 224), (100, 140, 120, 180)], strict=True
    ):
        red = np.argwhere(crop[..., 0] > 127)
        assert (*red.min(axis=0), *red.max(axis=0) + 1) == pytest.approx(corners, abs=1)
    assert not found[..., 1:].any()


@on_every_device
def test_a_crop_beyond_the_frame_repeats_its_edge(device):
    frame_bgr = np.full((90, 120, 3), 77, np.uint8)
    assert np.unique(run_on(device, crops, frame_bgr, np.float32([(-50, -50, 300)]))) == [77]
