import cv2
import numpy as np
import pytest

from litter_lab.transplant.paste import Cutout, Placement, paste, soft_mask, visible_instances
from litter_perception.segmentation import Box
from painted_site import instance, seabed

GREY = np.full(3, 100.0)


def plank(colour=(200, 200, 200)):
    return Cutout(np.full((20, 60, 3), colour, np.uint8), np.ones((20, 60), bool), 1, GREY)


def test_soft_mask_is_the_distance_to_the_outside_cut_off_at_the_feather():
    row = soft_mask(np.ones((21, 21), bool), feather_px=4)[10]
    assert row[:6] == pytest.approx([0.25, 0.5, 0.75, 1, 1, 1])


def test_a_rope_thinner_than_the_feather_stays_opaque():
    assert soft_mask(np.ones((1, 30), bool)).min() == 1


@pytest.mark.parametrize(
    ("angle_deg", "scale", "box"),
    [(0, 1, Box(70, 70, 60, 20)), (90, 1, Box(90, 50, 20, 60)), (0, 0.5, Box(85, 75, 30, 10))],
)
def test_picture_and_label_agree_on_where_the_object_is(angle_deg, scale, box):
    placements = [Placement(plank(), 100, 80, angle_deg, scale)]
    picture = paste(np.zeros((160, 200, 3), np.uint8), placements, match_water=False)
    (label,) = visible_instances((), placements, 200, 160, 3)
    assert label.region.box == box
    assert np.array_equal(picture.any(axis=2), label.region.full_mask(200, 160))


def test_a_positive_angle_turns_clockwise_as_the_page_shows_it():
    (label,) = visible_instances((), [Placement(plank(), 100, 80, 45)], 200, 160, 3)
    mask = label.region.full_mask(200, 160)
    assert mask[80 + 18, 100 + 18]
    assert not mask[80 - 18, 100 + 18]


def test_a_covered_object_loses_the_covered_pixels_and_a_hidden_one_its_label():
    half, hidden = np.zeros((2, 160, 200), bool)
    half[70:90, 50:90], hidden[75:80, 100:105] = True, True
    beneath = (instance(half, 2), instance(hidden, 2))
    under, top = visible_instances(beneath, [Placement(plank(), 100, 80)], 200, 160, 3)
    assert (under.region.box, top.region.area) == (Box(50, 70, 20, 20), 1200)


def test_an_object_outside_the_frame_changes_nothing():
    outside = [Placement(plank(), -200, 80)]
    assert np.array_equal(paste(seabed(0), outside), seabed(0))
    assert visible_instances((), outside, 320, 240, 3) == ()


def test_a_grey_object_takes_the_hue_of_the_water():
    water = np.full((160, 200, 3), (100, 80, 10), np.uint8)
    blue, green, red = paste(water, [Placement(plank(), 100, 80)])[80, 100].astype(float)
    assert (green / blue, red / blue) == pytest.approx((0.8, 0.1), abs=0.02)
    assert blue > 150


def test_an_object_is_blurred_more_on_a_blurred_background():
    noise = np.random.default_rng(0).integers(60, 140, (160, 200, 1), np.uint8).repeat(3, axis=2)
    textured = Cutout(noise[:40, :60], np.ones((40, 60), bool), 1, GREY)

    def detail(background):
        return paste(background, [Placement(textured, 100, 80)])[70:90, 80:120].std()

    assert detail(cv2.GaussianBlur(noise, (0, 0), 3)) < 0.6 * detail(noise)
