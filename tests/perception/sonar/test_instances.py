import numpy as np
import pytest

from litter_perception.limits import MAX_INSTANCES
from litter_perception.segmentation import Box
from litter_perception.sonar.instances import Names, find_instances
from litter_perception.sonar.ping import Ping
from litter_perception.sonar.tiling import Tiling

TILING = Tiling.of(Ping(np.zeros((480, 320), np.uint8)))


def find(*patches, threshold=0.6, classes=("can", "tire")):
    """Patches are rows, columns and three class probabilities, at a quarter of the tile's size."""
    probabilities = np.tile(np.float32([0.98, 0.01, 0.01]), (120, 80, 1))
    for rows, columns, scores in patches:
        probabilities[rows, columns] = scores
    names = Names.of(("background", *classes), frozenset({"wall"}))
    return find_instances(probabilities.transpose(2, 0, 1), TILING, names, threshold, stamp_ns=5)


def test_a_coarse_patch_becomes_a_mask_in_the_same_place():
    (instance,) = find((slice(10, 20), slice(30, 35), (0.02, 0.01, 0.97)))
    assert instance.region.box == Box(120, 40, 20, 40)
    assert (instance.class_index, instance.looked_ns) == (2, 5)
    assert instance.score == pytest.approx(0.98)


def test_an_object_of_doubtful_class_is_one_instance():
    (instance,) = find(
        (slice(10, 20), slice(30, 40), (0.02, 0.58, 0.4)),
        (slice(20, 24), slice(30, 40), (0.02, 0.4, 0.58)),
    )
    assert instance.class_index == 1


def test_two_sure_objects_that_touch_stay_apart():
    instances = find(
        (slice(10, 40), slice(10, 70), (0.02, 0.97, 0.01)),
        (slice(40, 48), slice(30, 38), (0.02, 0.01, 0.97)),
    )
    areas = {one.class_index: one.region.area for one in instances}
    assert areas == pytest.approx({1: 240 * 120, 2: 32 * 32}, rel=0.01)


@pytest.mark.parametrize(
    ("scores", "name"),
    [
        ((0.1, 0.5, 0.3, 0.1, 0), "can"),
        ((0.1, 0.4, 0.3, 0.2, 0), "unknown"),
        ((0.1, 0.3, 0.2, 0.4, 0), "wall"),
    ],
)
def test_a_doubtful_name_is_unknown_but_a_doubtful_wall_is_no_litter(scores, name):
    classes = ("background", "can", "tire", "wall", "unknown")
    assert classes[Names.of(classes, frozenset({"wall"})).choose(np.float32(scores))] == name


@pytest.mark.parametrize("classes", [("can", "unknown"), ("unknown", "can")])
def test_an_object_that_is_named_in_part_stays_whole(classes):
    (instance,) = find(
        (slice(10, 40), slice(10, 70), (0.02, 0.97, 0.01)),
        (slice(40, 48), slice(30, 38), (0.02, 0.01, 0.97)),
        classes=classes,
    )
    assert instance.class_index == 1


def test_a_ring_keeps_its_hole():
    (ring,) = find(
        (slice(10, 30), slice(10, 30), (0.02, 0.97, 0.01)),
        (slice(15, 25), slice(15, 25), (0.98, 0.01, 0.01)),
    )
    assert not ring.region.full_mask(320, 480)[80, 80]


def test_an_object_in_a_rings_hole_is_apart_from_the_ring():
    instances = find(
        (slice(10, 30), slice(10, 30), (0.02, 0.97, 0.01)),
        (slice(15, 25), slice(15, 25), (0.98, 0.01, 0.01)),
        (slice(18, 22), slice(18, 22), (0.02, 0.97, 0.01)),
    )
    areas = sorted(one.region.area for one in instances)
    assert areas == pytest.approx([16**2, 80**2 - 40**2], rel=0.06)


def test_an_unsure_object_is_dropped():
    assert find((slice(10, 20), slice(30, 40), (0.45, 0.5, 0.05))) == ()


def test_a_speck_is_dropped():
    assert find((10, 30, (0.01, 0.98, 0.01))) == ()


def test_the_number_of_instances_is_bounded():
    rows, columns = np.arange(120)[:, None], np.arange(80)
    squares = (*np.nonzero((rows % 4 < 2) & (columns % 4 < 2)), (0.0, 1.0, 0.0))
    assert len(find(squares)) == MAX_INSTANCES
