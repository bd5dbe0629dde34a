import numpy as np

from litter_perception.camera.zero_shot.solids import solids_of


def test_a_ring_is_filled_and_pieces_under_a_tenth_of_its_pixels_go():
    mask = np.zeros((60, 60), bool)
    mask[5:35, 5:35] = True
    expected = mask.copy()
    mask[7:33, 7:33] = False
    # The ring has 224 pixels. Of the others, only the line has more than 22.
    mask[50, 10:33] = expected[50, 10:33] = True
    mask[40:42, 40:51] = True
    mask[20:22, 20:22], expected[20:22, 20:22] = True, False
    solid, empty = solids_of(np.stack([mask, np.zeros_like(mask)]))
    np.testing.assert_array_equal(solid, expected)
    assert not empty.any()
