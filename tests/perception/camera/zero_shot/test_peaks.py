import numpy as np

from litter_perception.camera.zero_shot.peaks import find_peaks
from litter_perception.camera.zero_shot.scene import Scene

ROWS, COLUMNS = 10, 20


def scene_of(*objects):
    """Each object is its rows, its columns and its suspicion, and is alike only to itself."""
    suspicion = np.zeros((ROWS, COLUMNS))
    identity = np.zeros((ROWS, COLUMNS), int)
    for number, (rows, columns, value) in enumerate(objects, start=1):
        suspicion[rows, columns], identity[rows, columns] = value, number
    contrast = np.broadcast_to(np.eye(16)[6], (ROWS, COLUMNS, 16))
    return Scene(suspicion, contrast, None, np.eye(len(objects) + 1)[identity], None, None)


def test_each_object_gets_one_point_on_the_subcell_that_stands_out():
    scene = scene_of((0, slice(0, 4), 3), (2, 1, 2), (9, 19, 1))
    in_patches = find_peaks(scene, None, 3) * (COLUMNS, ROWS)
    np.testing.assert_allclose(in_patches, np.add([(0, 0), (1, 2), (19, 9)], (0.625, 0.375)))


def test_no_point_lies_in_what_is_ignored():
    scene, ignored = scene_of((5, 2, 3)), np.zeros((100, 200), bool)
    ignored[:, :100] = True
    assert find_peaks(scene, ignored, 200)[:, 0].min() > 0.5
    assert find_peaks(scene, np.ones_like(ignored), 4).shape == (0, 2)
