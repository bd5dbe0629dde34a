import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from litter_perception.camera.regions import region_from_logits, union
from litter_perception.camera.tiles import tile_boxes
from litter_perception.segmentation import Box, Region


def block(x, y, width, height):
    return Region(Box(x, y, width, height), np.ones((height, width), bool))


@pytest.mark.parametrize("size", [(480, 270), (3840, 2160), (300, 640)])
def test_enlarging_only_the_box_equals_enlarging_the_whole_map(size):
    rows, columns = np.mgrid[:112, :112]
    ring = (6 - abs(np.hypot(rows - 30, columns - 100) - 15)).astype(np.float32)
    expected = Region.from_mask(cv2.resize(ring, size) > 0)
    assert region_from_logits(ring, *size).iou(expected) > 0.99


def test_logits_below_zero_give_no_region():
    assert region_from_logits(np.full((8, 8), -1, np.float32), 100, 100) is None


def test_union_covers_both_and_nothing_between():
    both = union(block(10, 10, 5, 5), block(30, 2, 2, 2))
    assert (both.box, both.area) == (Box(10, 2, 22, 13), 29)


@given(st.integers(1, 500), st.integers(1, 500), st.integers(2, 8))
def test_tiles_cover_the_frame_and_stay_in_it(width, height, tiles):
    covered = np.zeros((height, width), bool)
    boxes = tile_boxes(width, height, tiles)
    for box in boxes:
        assert box.intersection(Box(0, 0, width, height)) == box
        covered[box.slices] = True
    assert covered.all()
    assert len(boxes) <= tiles**2
