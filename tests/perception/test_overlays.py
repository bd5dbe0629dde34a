"""Which target an instance shows, and how it is drawn."""

from dataclasses import replace

import numpy as np

from litter_perception.drawing import REJECTED_BGR, draw_overlay, tag_instances
from litter_perception.fusion.target import SensorStatus, Sighting, Target, TargetList
from litter_perception.segmentation import Box, Instance, Region, Segmentation
from litter_perception.shown_targets import shown_targets
from litter_perception.stamps import NS_PER_S

LEFT, RIGHT = Box(20, 60, 40, 40), Box(70, 60, 40, 40)
NOW_NS = 100 * NS_PER_S


def result(*boxes_and_ids):
    instances = tuple(
        Instance(Region(box, np.ones((40, 40), bool)), 1, 0.9, np.array([0.1, 0.9]), id=number)
        for box, number in boxes_and_ids
    )
    return Segmentation(200, 120, ("background", "metal"), instances, stamp_ns=NOW_NS)


def target(number, position_m=(4.0, 4.0, 0.0), **fields):
    zero = np.zeros(3)
    place = np.array(position_m), np.eye(3), zero, zero, np.array([1.0, 0, 0]), zero, zero
    return Target(number, "can", {}, 0.9, "collect", *place, True, True, 0, NOW_NS, **fields)


def shown_ids(segmentation, sensor, *targets, rejected=()):
    listed = TargetList(NOW_NS, "odom", targets, SensorStatus("ok"), SensorStatus("ok"), rejected)
    return [one and one.id for one in shown_targets(segmentation, listed, sensor)]


def test_a_camera_instance_keeps_its_target_wherever_it_has_moved():
    moved = target(7, camera_sighting=Sighting(NOW_NS - 3 * NS_PER_S, 12, LEFT))
    rock = target(8, camera_sighting=Sighting(NOW_NS, 13, RIGHT), status="rejected")
    frame = result((LEFT, 11), (RIGHT, 12), (Box(150, 0, 40, 40), 13))
    assert shown_ids(frame, "camera", moved, rejected=(rock,)) == [None, 7, 8]
    assert shown_ids(replace(frame, stamp_ns=2 * NOW_NS), "camera", moved) == [None] * 3


def test_an_echo_takes_the_id_of_a_fresh_sighting_at_its_place_and_never_its_neighbours():
    seen = target(7, sonar_sighting=Sighting(NOW_NS, 0, RIGHT._replace(x=62)))
    assert shown_ids(result((LEFT, 0), (RIGHT, 0)), "sonar", seen) == [None, 7]
    assert shown_ids(result((LEFT, 0)), "sonar", seen) == [None]
    later = replace(result((RIGHT, 0)), stamp_ns=NOW_NS + 2 * NS_PER_S)
    assert shown_ids(later, "sonar", seen) == [None]


def test_a_caption_gives_id_range_and_handling():
    targets = [target(7), target(8, [np.nan] * 3), target(9, status="rejected"), None]
    assert [tag.caption for tag in tag_instances(result(*[(LEFT, 0)] * 4), targets)] == [
        "#7 can 5.0 m collect",
        "#8 can range unknown collect",
        "#9 rejected",
        "metal 0.90",
    ]


def test_a_rejected_target_is_crossed_out_instead_of_tinted():
    targets = [target(7), target(8, status="rejected")]
    picture = draw_overlay(np.zeros((120, 200), np.uint8), result((LEFT, 0), (RIGHT, 0)), targets)
    assert picture[80, 25].argmax() == 1 and picture[80, 25].any()
    assert not picture[80, 75].any() and tuple(picture[80, 90]) == REJECTED_BGR
