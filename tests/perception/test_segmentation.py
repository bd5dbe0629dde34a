import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays

from litter_perception.segmentation import Box, Instance, Region, Segmentation

CLASSES = ("background", "tire", "wall")
masks = arrays(bool, (9, 13))


def square(x, y, side, class_index=1, score=0.9):
    region = Region(Box(x, y, side, side), np.ones((side, side), bool))
    return Instance(region, class_index, score, np.full(3, 1 / 3))


@given(masks)
def test_region_restores_its_mask(mask):
    region = Region.from_mask(mask)
    assert np.array_equal(region.full_mask(13, 9), mask) if mask.any() else region is None


@given(masks.filter(np.any), masks.filter(np.any))
def test_region_iou_is_that_of_the_full_masks(first, second):
    expected = (first & second).sum() / (first | second).sum()
    assert Region.from_mask(first).iou(Region.from_mask(second)) == pytest.approx(expected)


def test_surer_instance_wins_shared_pixels():
    result = Segmentation(8, 8, CLASSES, (square(0, 0, 4, 1, 0.9), square(2, 2, 4, 2, 0.5)))
    assert result.class_mask().diagonal().tolist() == [1, 1, 1, 1, 2, 2, 0, 0]
    assert result.instance_mask().diagonal().tolist() == [1, 1, 1, 1, 2, 2, 0, 0]


def test_wall_is_masked_but_is_not_litter():
    tire, wall = square(0, 0, 2, 1), square(4, 4, 2, 2)
    assert Segmentation(8, 8, CLASSES, (tire, wall), frozenset({"wall"})).litter == (tire,)


@pytest.mark.parametrize(
    ("instance", "cause"),
    [
        (square(6, 6, 4), "leaves the 8x8 frame"),
        (square(0, 0, 2, class_index=3), "class 3"),
        (square(0, 0, 2, score=float("nan")), "probabilities"),
    ],
)
def test_impossible_instance_is_refused(instance, cause):
    with pytest.raises(ValueError, match=cause):
        Segmentation(8, 8, CLASSES, (instance,))
