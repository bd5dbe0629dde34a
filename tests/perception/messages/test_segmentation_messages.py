from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from pycocotools import mask as coco

from litter_lab.recordings.message_types import make_message
from litter_perception.errors import InputError
from litter_perception.geometry.sonar import FanGrid
from litter_perception.messages.factory import write_header
from litter_perception.messages.images import read_pixels
from litter_perception.messages.outputs import picture_messages, segmenter_messages
from litter_perception.messages.segmentation import (
    decode_runs,
    encode_runs,
    read_segmentation,
    write_detections,
    write_segmentation,
)
from perception.messages.scenes import RING, polar_segmentation


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)))
def test_runs_are_cocos_of_the_transposed_mask(mask):
    height, width = mask.shape
    runs = encode_runs(mask)
    theirs = coco.frPyObjects({"size": [width, height], "counts": runs.tolist()}, width, height)
    assert theirs == coco.encode(np.asfortranarray(mask.T, np.uint8))
    assert np.array_equal(decode_runs(runs, width, height), mask)


def test_segmentation_survives_its_message():
    sent = polar_segmentation()
    got = read_segmentation(write_segmentation(make_message, sent))
    tire = got.instances[0]
    assert (got.stamp_ns, got.frame_id, got.not_litter) == (12_000_000_034, "sonar", {"wall"})
    assert (tire.region.box, tire.score, tire.id, tire.carried) == ((2, 5, 4, 3), 0.9, 4, True)
    assert (tire.looked_ns, tire.class_scores.tolist()) == (11_000_000_007, [0, 0.75, 0.25])
    assert np.array_equal(tire.region.mask, RING)
    assert got.sonar.grid.locate(9, 0) == (4.0, 0.2)
    assert (got.sonar.axes, got.sonar.echoes.tolist()) == ("z_forward", [[0, 1], [2, 3], [4, 5]])


def test_fan_geometry_and_its_absence_survive():
    sent = polar_segmentation()
    fan = replace(sent, sonar=replace(sent.sonar, grid=FanGrid(3.5, 20.0, 0.01)))
    assert read_segmentation(write_segmentation(make_message, fan)).sonar.grid == fan.sonar.grid
    plain = replace(sent, sonar=None)
    assert read_segmentation(write_segmentation(make_message, plain)).sonar is None


@pytest.mark.parametrize(
    ("part", "field", "value", "cause"),
    [
        ("instances", "mask_runs", np.uint32([0, 2**32 - 1, 13]), "sum to"),
        ("instances", "mask_runs", np.uint32([12]), "is empty"),
        ("instances", "width", 9, "leaves the 8x10 frame"),
        ("instances", "width", 2**31, "past the limit"),
        ("instances", "class_index", 9, "class 9"),
        ("instances", "score", float("nan"), "probabilities"),
        ("sonar", "ranges_m", np.ones(3), "3 ranges"),
        ("sonar", "echo_columns", 0, "malformed"),
        ("sonar", "bearing_limits_rad", np.full(2, -np.inf), "not all finite"),
        ("sonar", "axes", "up", "x_forward"),
    ],
)
def test_malformed_segmentation_is_refused_with_its_cause(part, field, value, cause):
    message = write_segmentation(make_message, polar_segmentation())
    setattr(getattr(message, part)[0], field, value)
    with pytest.raises(InputError, match=cause):
        read_segmentation(message)


def test_detections_are_litter_with_name_track_and_box():
    (tire,) = write_detections(make_message, polar_segmentation()).detections
    box = tire.bbox
    assert (tire.results[0].hypothesis.class_id, tire.id) == ("tire", "4")
    assert (box.center.position.x, box.center.position.y, box.size_x, box.size_y) == (4, 6.5, 4, 3)


def test_only_wanted_topics_are_made_and_compressed_masks_are_exact():
    wanted = {"sonar/mask/compressed", "sonar/instances/compressed"}
    messages = dict(
        segmenter_messages(make_message, "sonar", polar_segmentation(), None, wanted.__contains__)
    )
    assert messages.keys() == wanted
    expected = np.zeros((10, 8), int)
    expected[0], expected[5:8, 2:6] = 2, RING
    for message in messages.values():
        assert np.array_equal(read_pixels(message), expected)


def test_4k_picture_is_shrunk_for_the_tether_but_not_on_board():
    picture, header = np.zeros((2160, 3840, 3), np.uint8), write_header(make_message, 0, "")
    messages = dict(
        picture_messages(make_message, "view", lambda: picture, "bgr8", header, lambda topic: True)
    )
    assert read_pixels(messages["view"]).shape == (2160, 3840, 3)
    assert read_pixels(messages["view/compressed"]).shape == (720, 1280, 3)
