"""The camera node between another node's detector and a pilot."""

import itertools
from dataclasses import replace

import pytest

from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.site_examples import read_site_file
from litter_perception.camera.stage import CameraStage
from litter_perception.messages.factory import write_header
from litter_perception.messages.images import IMAGE_TYPE
from litter_perception.messages.segmentation import (
    DETECTIONS_TYPE,
    SEGMENTATION_TYPE,
    read_segmentation,
    write_detections,
)
from litter_ros.factory import make
from painted_site import scene
from ros.live import Process, image_message, node_command, wait_for

NODE, DECISION_TYPE = "/litter/camera_segmenter", "litter_msgs/msg/Decision"
IMAGE, TRUTH = scene(0)
CRATE, STAR = TRUTH.instances


def test_a_detectors_find_is_outlined_then_rejected_and_a_missed_object_is_added(probe, tmp_path):
    CameraStage(CameraSettings(detections_topic="/boxes"), live=True, prepare=True)
    site_file = tmp_path / "site.json"
    command = node_command(
        "camera_segmenter", detections_topic="/boxes", site_file=str(site_file), niceness=0
    )
    mistaken = replace(TRUTH, instances=(replace(STAR, class_index=1, score=0.8),))
    stamps = itertools.count(10**12, 10**7)

    def send():
        stamp_ns = next(stamps)
        frames.publish(image_message(IMAGE, stamp_ns))
        boxes.publish(write_detections(make, replace(mistaken, stamp_ns=stamp_ns)))

    with Process(command, tmp_path / "log") as node:
        decisions = probe.publisher("/litter/decisions", DECISION_TYPE)
        boxes = probe.publisher("/boxes", DETECTIONS_TYPE)
        frames = probe.publisher("/camera/image_raw", IMAGE_TYPE)
        results = probe.collect("/litter/camera/segmentation", SEGMENTATION_TYPE)
        keyframe = wait_for(lambda: [one for one in results if not one.carried], "a look", send)[0]
        (found,) = read_segmentation(keyframe).litter
        assert found.region.iou(STAR.region) > 0.7

        rejection = make(DECISION_TYPE, action="reject", header=write_header(make, 1, "odom"))
        rejection.target.id, rejection.target.label = 1, "crate"
        rejection.target.camera_stamp = keyframe.header.stamp
        rejection.target.camera_box = list(found.region.box)
        decisions.publish(rejection)
        wait_for(lambda: any(not (one.carried or one.instances) for one in results), "none", send)

        x, y, width, height = CRATE.region.box
        click = {"stamp": results[-1].header.stamp, "x": x + width // 2, "y": y + height // 2}
        outside = probe.call(
            "/litter/add_target", "litter_msgs/srv/AddTarget", **click | {"x": 999}
        )
        assert not outside.success and "outside" in outside.message
        reply = probe.call("/litter/add_target", "litter_msgs/srv/AddTarget", **click, label="box")
        assert (reply.success, reply.message) == (True, "added as box")
        (added,) = wait_for(
            lambda: [one for result in results for one in result.instances if one.pointed_out], "it"
        )
        assert (added.x, added.y, added.width, added.height) == pytest.approx(
            CRATE.region.box, abs=3
        )
        assert node.ctrl_c() == 0
    remembered = [(one.is_litter, one.label) for one in read_site_file(site_file)]
    assert remembered == [(False, "crate"), (True, "box")]
