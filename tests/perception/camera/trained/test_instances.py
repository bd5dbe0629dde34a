import cv2
import numpy as np
import pytest

from litter_perception.camera.trained.instances import find_instances
from litter_perception.segmentation import Box

LITTER = [1, 2]


def probabilities(plastic=0.0, metal=0.0, animal=0.0):
    maps = [np.broadcast_to(one, (40, 60)) for one in (plastic, metal, animal)]
    return np.stack([1 - sum(maps), *maps]).astype(np.float32)


def block(rows, columns, value=1.0):
    picture = np.zeros((40, 60), np.float32)
    picture[rows[0] : rows[1], columns[0] : columns[1]] = value
    return picture


def test_an_object_lands_on_its_own_pixels_of_a_larger_frame():
    (found,) = find_instances(probabilities(block((10, 20), (5, 25))), LITTER, 600, 240)
    assert found.region.box == Box(50, 60, 200, 60)


def test_an_object_in_a_corner_reaches_the_edge_of_the_frame():
    (found,) = find_instances(probabilities(block((30, 40), (50, 60))), LITTER, 600, 400)
    assert found.region.box == Box(500, 300, 100, 100)


def test_doubt_about_the_material_does_not_split_an_object():
    plastic, metal = block((10, 20), (5, 20), 0.9), block((10, 20), (20, 25), 0.9)
    (found,) = find_instances(probabilities(plastic, metal), LITTER, 60, 40)
    assert (found.class_index, found.region.area) == (1, 200)
    assert found.score == pytest.approx(0.9)
    assert found.class_scores == pytest.approx([0.1, 0.675, 0.225, 0], abs=1e-5)


def test_an_animal_that_touches_litter_is_an_instance_of_its_own():
    maps = probabilities(block((10, 20), (5, 20)), animal=block((10, 20), (20, 30), 0.8))
    found = find_instances(maps, LITTER, 60, 40)
    assert [(one.class_index, one.region.area) for one in found] == [(1, 150), (3, 100)]


def test_litter_joined_to_an_animal_is_doubted_by_the_animals_share_of_their_body():
    fin, can = block((10, 20), (5, 10)), block((30, 35), (40, 50))
    maps = probabilities(fin, can, animal=block((10, 20), (10, 25)))
    apart, fish, joined = find_instances(maps, LITTER, 60, 40, animal_indices=[3])
    assert (apart.class_index, apart.score, fish.score) == (2, 1, 1)
    assert joined.score == pytest.approx(0.25)
    assert joined.class_scores == pytest.approx([0, 0.25, 0, 0.75])


def test_a_tire_keeps_its_hole_and_what_lies_in_it_stays_apart():
    ring = cv2.circle(block((18, 23), (28, 33), 0.6), (30, 20), 14, 1.0, 4)
    tire, inner = find_instances(probabilities(ring), LITTER, 600, 400)
    assert not tire.region.overlap(inner.region)
    assert not tire.region.full_mask(600, 400)[205, 240]


def test_a_faint_object_is_kept_with_its_low_score():
    (found,) = find_instances(probabilities(block((10, 20), (5, 25), 0.3)), LITTER, 60, 40)
    assert found.score == pytest.approx(0.3, abs=1e-4)


def test_an_even_haze_of_doubt_is_no_object():
    assert find_instances(probabilities(0.05, 0.05), LITTER, 60, 40) == ()


def test_pieces_that_touch_come_out_apart():
    both = cv2.circle(cv2.circle(block((0, 0), (0, 0)), (20, 20), 9, 1.0, -1), (38, 20), 9, 1.0, -1)
    found = find_instances(probabilities(both), LITTER, 60, 40)
    assert sorted(one.region.box.x for one in found) == pytest.approx([11, 30], abs=1)
    assert sum(one.region.area for one in found) == both.sum()


def test_a_bottle_keeps_its_neck():
    bottle = np.maximum(block((10, 26), (5, 35)), block((16, 21), (35, 50)))
    assert len(find_instances(probabilities(bottle), LITTER, 60, 40)) == 1
