"""A camera pans and zooms over a textured seabed on which the test places the detections."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from litter_lab.counting.motion import MotionMeter
from litter_lab.counting.tracker import ItemTracker
from litter_perception.labels import LabelTable
from litter_perception.segmentation import Instance, Region, Segmentation

WIDTH, HEIGHT = 320, 240
CLASSES = ("background", "plastic", "rope", "animal")
PLASTIC, ROPE, ANIMAL = 1, 2, 3
STEP_NS = 500_000_000
NOISE = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 1, (600, 1200)), (0, 0), 3)
SEABED = cv2.cvtColor(np.uint8(np.clip(120 + 150 * NOISE, 0, 255)), cv2.COLOR_GRAY2BGR)


def view(left, zoom=1.0):
    """From the seabed's pixels to the frame's."""
    return np.array([[zoom, 0, 160 - zoom * (left + 160)], [0, zoom, 120 - zoom * 300], [0, 0, 1]])


def disc(pose, x, y=300, radius=20, index=PLASTIC, score=0.9, id=0):
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    centre = (pose @ (x, y, 1))[:2].round().astype(int).tolist()
    cv2.circle(mask, centre, round(radius * pose[0, 0]), 1, cv2.FILLED)
    region = Region.from_mask(mask > 0)
    return region and Instance(region, index, score, np.eye(4)[index], id=id)


def count(poses, look, step_ns=STEP_NS):
    """`look` gives the instances of each keyframe, from its number and pose."""
    tracker, to_widths = ItemTracker(LabelTable.load("")), np.diag([1, 1, WIDTH])
    for number, pose in enumerate(poses):
        motion = to_widths @ pose @ np.linalg.inv(to_widths @ poses[max(0, number - 1)])
        instances = tuple(filter(None, look(number, pose)))
        result = Segmentation(WIDTH, HEIGHT, CLASSES, instances, frozenset({"animal"}))
        tracker.add(replace(result, stamp_ns=number * step_ns), motion, threshold=0.5)
    return tracker.history()


@pytest.mark.parametrize("after", [view(112), view(100, zoom=1.08), view(100)])
def test_motion_is_the_seabeds_and_not_that_of_a_caption_or_a_fish(after):
    meter = MotionMeter()
    for number, pose in enumerate((view(100), after)):
        image = cv2.warpPerspective(SEABED, pose, (WIDTH, HEIGHT))
        for row in (25, 55, 230):
            cv2.putText(image, "85-05-23 11:41:49 1100", (5, row), 0, 0.75, (255, 255, 255), 2)
        cv2.ellipse(image, (120 + 15 * number, 130), (50, 20), 0, 0, 360, (20, 60, 200), cv2.FILLED)
        motion = meter(image)
    for point in ((260, 300, 1), (340, 240, 1)):
        found = motion @ (view(100) @ point / (WIDTH, WIDTH, 1))
        np.testing.assert_allclose(WIDTH * found[:2] / found[2], (after @ point)[:2], atol=1)


def test_featureless_water_gives_no_motion():
    meter, water = MotionMeter(), np.full((HEIGHT, WIDTH, 3), 90, np.uint8)
    assert (meter(water), meter(water)) == (None, None)


def test_items_keep_their_ids_through_missed_looks_a_zoom_and_a_pan_away_and_back():
    poses = [view(0, zoom) for zoom in (1, 1, 1.3, 1.7, 1.3, 1)]
    poses += [view(left) for left in (100, 250, 400, 400, 400, 250, 100, 0, 0, 0)]
    items = count(
        poses, lambda n, pose: [disc(pose, x) for x in (130, 190, 560) if n not in (2, 3)]
    )
    assert [(one.first_seen_ns // STEP_NS, one.last_seen_ns // STEP_NS) for one in items] == [
        *((0, 15), (0, 15), (7, 11))
    ]
    assert not any(one.range_known for one in items)


def test_like_items_in_a_row_are_each_counted_though_each_comes_where_the_last_was():
    poses = [view(40 * number) for number in range(20)]
    assert len(count(poses, lambda _, pose: [disc(pose, 200 + 80 * k) for k in range(9)])) == 9


def test_an_item_that_is_outlined_now_whole_and_now_in_parts_counts_once():
    def look(number, pose):
        parts = [disc(pose, 140, radius=15), disc(pose, 180, radius=15)]
        return parts if number in (0, 1, 5) else [disc(pose, 160, radius=40)]

    assert len(count([view(0)] * 8, look)) == 1


def test_neighbours_that_are_once_outlined_together_stay_two():
    def look(number, pose):
        parts = [disc(pose, 140, radius=15), disc(pose, 180, radius=15)]
        return [disc(pose, 160, radius=40)] if number == 4 else parts

    assert len(count([view(0)] * 8, look)) == 2


@pytest.mark.parametrize(
    "look",
    [
        lambda n, pose: [disc(pose, 160, score=1.0)] * (n == 3),
        lambda n, pose: [disc(pose, 160, score=0.85)] * (n % 7 == 0),
        lambda n, pose: [disc(pose, 160, score=0.7)],
        lambda n, pose: [disc(pose, 160, index=PLASTIC if n < 3 else ANIMAL)],
        lambda n, pose: [disc(pose, 20 + 60 * n, radius=10)],
    ],
    ids=[
        "one look",
        "now and then",
        "always in doubt",
        "mostly an animal",
        "never twice in a place",
    ],
)
def test_weak_evidence_gives_no_item(look):
    assert count([view(0)] * 30, look) == ()


def test_a_model_that_looks_at_every_frame_needs_as_long_as_any():
    def look(number, pose):
        return [disc(pose, 100)] * (10 <= number < 15) + [disc(pose, 220)]

    assert len(count([view(0)] * 30, look, STEP_NS // 10)) == 1


def test_rope_is_a_hazard_and_what_swims_is_only_to_inspect():
    def look(number, pose):
        return [disc(pose, 60, 230, index=ROPE), disc(pose, 20 + 45 * number, radius=10, id=7)]

    assert [one.handling for one in count([view(0)] * 7, look)] == ["hazard", "inspect"]
