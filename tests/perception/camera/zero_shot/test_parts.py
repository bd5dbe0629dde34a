import numpy as np

from litter_perception.camera.zero_shot.parts import without_parts
from litter_perception.segmentation import Box, Instance, Region

RUBBER, METAL = 1, 2


def square(x, y, side, class_index):
    region = Region(Box(x, y, side, side), np.ones((side, side), bool))
    return Instance(region, class_index, 0.9, np.zeros(3))


def test_a_piece_in_or_beside_a_find_of_its_class_goes_and_the_others_stay():
    tire = square(100, 200, 100, RUBBER)
    # A quarter of the tire's size is 25 pixels.
    inside, beside, apart = (square(x, 240, 10, RUBBER) for x in (140, 210, 223))
    can = square(140, 240, 10, METAL)
    assert without_parts([tire, inside, beside, apart, can], 0.5) == (tire, apart, can)
