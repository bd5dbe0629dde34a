import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from litter_lab.datasets.clean import spread
from litter_lab.datasets.coco import decode_region
from litter_lab.datasets.coco_writer import polygons_of
from litter_perception.segmentation import Region


def test_polygons_keep_holes_and_separate_parts():
    mask = cv2.circle(np.zeros((120, 200), np.uint8), (60, 60), 40, 1, 12)
    mask[20:100, 130:190], mask[30:50, 140:160], mask[70:90, 160:180] = 1, 0, 0
    region = Region.from_mask(mask > 0)
    decoded = decode_region(polygons_of(region), 200, 120)
    assert decoded.iou(region) > 0.95
    assert not decoded.full_mask(200, 120)[[60, 40, 80], [60, 150, 170]].any()


def test_a_single_pixel_still_makes_a_valid_polygon():
    (polygon,) = polygons_of(Region.from_mask(np.ones((1, 1), bool), 5, 5))
    assert len(polygon) >= 6


@given(st.integers(1, 3000), st.integers(1, 50))
def test_spread_covers_a_recording_evenly(length, limit):
    chosen = spread(iter(range(length)), limit)
    assert len(set(chosen)) == min(length, limit)
    assert np.diff([*chosen, length]).max() <= max(1, 2 * length / limit)
