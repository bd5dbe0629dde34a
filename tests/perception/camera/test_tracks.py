import itertools
from dataclasses import replace

import numpy as np
import pytest

from litter_perception.camera.tracks import Track, continue_tracks
from litter_perception.segmentation import Box, Instance, Region

SECOND_NS = 10**9


def square(x, score=0.9, side=10):
    region = Region(Box(x, 0, side, side), np.ones((side, side), bool))
    return Instance(region, 1, score, np.array([1 - score, score]))


def ids_by_place(*keyframes):
    tracks, new_ids = [], itertools.count(1)
    for places in keyframes:
        tracks = continue_tracks(tracks, [square(x) for x in places], new_ids)
    return {one.instance.region.box.x: one.instance.id for one in tracks if not one.misses}


def test_ids_follow_the_objects_and_not_their_order():
    assert ids_by_place([0, 50], [90, 52, 3]) == {3: 1, 52: 2, 90: 3}


def test_an_id_outlives_two_misses_but_not_three():
    assert ids_by_place([0], [], [], [0]) == {0: 1}
    assert ids_by_place([0], [], [], [], [0]) == {0: 2}


def test_taking_over_a_label_does_not_make_it_younger():
    earlier = Track(replace(square(0), id=7), named_ns=5, named_area=100)
    again = replace(square(1), id=7, looked_ns=SECOND_NS)
    (track,) = continue_tracks([earlier], [again], itertools.count(8))
    assert (track.instance, track.named_ns) == (again, 5)


@pytest.mark.parametrize(
    ("instance", "age_s", "settled"),
    [
        (square(0, 0.95), 1, True),
        (square(0, 0.05), 1, True),
        (square(0, 0.55), 1, False),
        (square(0, 0.95, side=20), 1, False),
        (square(0, 0.95), 10, False),
    ],
    ids=["sure litter", "sure rock", "doubtful", "much nearer", "old"],
)
def test_a_label_is_settled_unless_another_look_could_change_it(instance, age_s, settled):
    assert Track(instance, 0, 100).is_settled(age_s * SECOND_NS, threshold=0.5) == settled
