import cv2
import numpy as np
import pytest

from litter_perception.camera.networks.pixels import CALIBRATION_FRAMES, network_input
from perception.devices import on_every_device, run_on


@on_every_device
@pytest.mark.parametrize("size", [(200, 150), (1280, 720), (2161, 3839)])
def test_a_networks_input_is_the_whole_frame_in_rgb(device, size):
    frame_bgr = cv2.resize(cv2.imread(str(CALIBRATION_FRAMES / "10_shallows.jpg")), size)
    method = cv2.INTER_AREA if size[0] > 448 else cv2.INTER_LINEAR
    expected = cv2.resize(frame_bgr, (448, 448), interpolation=method)[None, ..., ::-1]
    found = run_on(device, lambda frame: network_input(frame, 448, 448), frame_bgr)
    assert np.abs(found.astype(int) - expected).mean() < 1
