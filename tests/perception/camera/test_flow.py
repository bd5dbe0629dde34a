import cv2
import numpy as np
import pytest

from litter_perception.camera.flow import CarriedRegion, Drift, FlowMeter
from litter_perception.segmentation import Region

SIZE = (640, 360)
SEABED = cv2.resize(np.random.default_rng(0).integers(0, 255, (36, 64, 3), np.uint8), SIZE)
RING = cv2.circle(np.zeros(SIZE[::-1], np.uint8), (400, 150), 50, 1, thickness=30)


def carry(step, frames):
    """The ring carried through repeats of one motion, and where geometry puts it."""
    meter, drift, total = FlowMeter(), Drift(), np.eye(3)
    meter(SEABED)
    for _ in range(frames):
        total = np.vstack([step, (0, 0, 1)]) @ total
        drift.advance(meter(cv2.warpAffine(SEABED, total[:2], SIZE, borderMode=cv2.BORDER_WRAP)))
    carried = CarriedRegion(Region.from_mask(RING > 0), *SIZE).after(drift)
    return carried, Region.from_mask(cv2.warpAffine(RING, total[:2], SIZE) > 0)


@pytest.mark.parametrize(
    "step",
    [
        [[1, 0, -6], [0, 1, 3]],
        [[1, 0, 14], [0, 1, 0]],
        cv2.getRotationMatrix2D((320, 180), 2, 1),
        cv2.getRotationMatrix2D((320, 180), 0, 1.02),
    ],
    ids=["shift", "half out of view", "turn", "approach"],
)
def test_a_carried_ring_follows_the_picture(step):
    carried, expected = carry(step, frames=15)
    assert carried.iou(expected) > 0.85


def test_a_mask_is_unchanged_while_nothing_moves():
    carried, expected = carry(np.eye(2, 3), frames=30)
    assert carried.iou(expected) == 1


def test_a_mask_that_leaves_the_view_is_gone():
    assert carry([[1, 0, 14], [0, 1, 0]], frames=30) == (None, None)
