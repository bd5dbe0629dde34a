"""The camera's two nodes, as seen from another process."""

import itertools
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import psutil
import pytest
from rclpy.qos import qos_profile_sensor_data

from litter_lab.recordings.video import read_video
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.settings import DiveSettings
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.stage import CameraStage
from litter_perception.enhance.enhancer import Enhancer
from litter_perception.enhance.settings import EnhancerSettings
from litter_perception.frame import Frame
from litter_perception.messages.factory import write_header
from litter_perception.messages.images import (
    COMPRESSED_TYPE,
    IMAGE_TYPE,
    read_pixels,
    write_compressed,
)
from litter_perception.messages.segmentation import DETECTIONS_TYPE, LABELS_TYPE, SEGMENTATION_TYPE
from litter_ros.factory import from_foreign, make
from litter_ros.outputs import LATCHED
from perception.messages.pictures import PICTURE, REJECTED, mosaic, raw
from ros.live import Probe, Process, answer, image_message, node_command, shared_memory_of, wait_for

NODE, TOPIC = "/litter/camera_segmenter", "/camera/image_raw"
SPARED = ("animal", "plant", "person", "vehicle")
# Far enough apart for each to be a keyframe.
stamps = itertools.count(10**12, 10**11)


@pytest.fixture(scope="module")
def seabed():
    return Dive(DiveSettings(duration_s=20)).image(8.0)


@pytest.fixture(scope="module")
def node(ros_context, tmp_path_factory):
    CameraStage(CameraSettings(), live=True, prepare=True)
    log_file = tmp_path_factory.mktemp("camera") / "log"
    with Process(node_command("camera_segmenter", niceness=0), log_file) as process:
        with Probe(ros_context) as probe:
            probe.await_active(NODE)
        yield process


def look(publisher, results, pixels):
    """Sends one frame, and returns the result of the models' own look at it."""
    sent = image_message(pixels, next(stamps))
    answer(publisher, results, image_message(np.zeros((8, 8, 3), np.uint8), next(stamps)))
    publisher.publish(sent)
    return wait_for(
        lambda: next((one for one in results if one.header == sent.header and not one.carried), 0),
        "a keyframe",
    )


def test_real_dive_gives_masks_and_detections(node, probe, data):
    video = read_video(data / "recordings" / "litter_dive.mp4")
    littered = (frame.image_bgr for frame in video if frame.stamp_ns > 12e9)
    masks = probe.collect("/litter/camera/mask", IMAGE_TYPE)
    detections = probe.collect("/litter/camera/detections", DETECTIONS_TYPE)
    results = probe.collect("/litter/camera/segmentation", SEGMENTATION_TYPE)
    publisher = probe.publisher(TOPIC, IMAGE_TYPE)
    looks = (look(publisher, results, one) for one in itertools.islice(littered, 0, None, 45))
    result = next(one for one in looks if one.instances)
    found = wait_for(lambda: [one for one in detections if one.detections], "detections")[-1]
    mask = wait_for(lambda: [one for one in masks if any(one.data)], "a mask")[-1]
    assert found.header == mask.header == result.header
    assert read_pixels(mask).shape == (360, 480)
    for detection in found.detections:
        name, centre = detection.results[0].hypothesis.class_id, detection.bbox.center.position
        assert name in result.classes
        assert 0 < centre.x < mask.width and 0 < centre.y < mask.height


@pytest.mark.parametrize("cause", ["32FC1", "100 bytes of data", "is 0x48", "JPEG is cut off"])
def test_unusable_frame_is_rejected_with_its_cause(node, probe, cause):
    (message,) = (one for name, one in REJECTED.items() if cause in name)
    publisher = probe.publisher(TOPIC, message.__msgtype__)
    sent = from_foreign(message.__msgtype__, message)
    probe.status(NODE, lambda status: cause in status.message, lambda: publisher.publish(sent))


def test_black_frame_gives_an_empty_blind_result_and_a_new_resolution_works(node, probe, seabed):
    results = probe.collect("/litter/camera/segmentation", SEGMENTATION_TYPE)
    attention = probe.collect("/litter/camera/attention/compressed", COMPRESSED_TYPE)
    publisher = probe.publisher(TOPIC, IMAGE_TYPE)
    black = answer(publisher, results, image_message(np.zeros_like(seabed), next(stamps)))
    assert (black.blind, black.instances) == (True, [])
    result = look(publisher, results, cv2.resize(seabed, (640, 360)))
    assert (result.width, result.height) == (640, 360)
    wait_for(lambda: attention and attention[-1].header == result.header, "the attention picture")


def test_prompts_change_whole_and_a_bad_set_leaves_the_old(node, probe, seabed):
    results = probe.collect("/litter/camera/segmentation", SEGMENTATION_TYPE)
    labels = probe.collect("/litter/camera/labels", LABELS_TYPE, LATCHED)
    publisher = probe.publisher(TOPIC, IMAGE_TYPE)
    answer(publisher, results, image_message(seabed, next(stamps)))
    old, new = results[0].classes, ["background", "bottle", "tire", *SPARED]
    assert probe.set_parameters(NODE, prompts=new[1:3]).successful
    refusal = probe.set_parameters(NODE, prompts=["can"], vocabulary="/no/such.yaml")
    assert not refusal.successful and "/no/such.yaml" in refusal.reason
    assert "cannot change" in probe.set_parameters(NODE, model="paper").reason
    wait_for(lambda: any(not one.carried for one in results), "the keyframe in work")
    assert [one.class_name for one in labels[-1].class_map] == old
    assert look(publisher, results, seabed).classes == new
    assert {tuple(one.classes) for one in results} == {tuple(old), tuple(new)}
    wait_for(lambda: [one.class_name for one in labels[-1].class_map] == new, "the new labels")


def test_frames_are_answered_while_a_change_of_vocabulary_takes_long(node, probe, seabed, tmp_path):
    results = probe.collect("/litter/camera/segmentation", SEGMENTATION_TYPE)
    publisher = probe.publisher(TOPIC, IMAGE_TYPE)
    # Reading a pipe lasts until it is closed, as long as embedding new prompts ever could.
    pipe = tmp_path / "vocabulary.yaml"
    os.mkfifo(pipe)
    with ThreadPoolExecutor() as pool:
        change = pool.submit(probe.set_parameters, NODE, prompts=[""], vocabulary=str(pipe))
        with pipe.open("w") as vocabulary:
            look(publisher, results, seabed)
            assert not change.done()
            vocabulary.write("classes: {tire: tire}")
        assert change.result().successful
    assert look(publisher, results, seabed).classes == ["background", "tire", *SPARED]
    assert probe.set_parameters(NODE, vocabulary="").successful


def test_ctrl_c_during_a_keyframe_ends_the_node_cleanly(node, probe, seabed):
    results = probe.collect("/litter/camera/segmentation", SEGMENTATION_TYPE)
    assert probe.set_parameters(NODE, tiles=8).successful
    sent = image_message(seabed, next(stamps))
    answer(probe.publisher(TOPIC, IMAGE_TYPE), results, sent)
    time.sleep(0.3)
    segments = shared_memory_of(psutil.Process(node.popen.pid))
    assert node.ctrl_c() == 0
    assert not any(map(Path.exists, segments))
    assert all(one.carried for one in results), "the node waited for its keyframe"
    assert "Traceback" not in node.log


def test_enhancer_reads_the_camera_only_for_a_viewer(probe, seabed, tmp_path):
    offline = Enhancer(EnhancerSettings(threads=1), prepare=True)
    sent = write_compressed(make, seabed, "bgr8", write_header(make, 5, "eye"), jpeg_quality=None)
    topic = "/pilot/image/compressed"
    publisher = probe.node.create_publisher(type(sent), topic, qos_profile_sensor_data)
    command = node_command("enhancer", topic="/pilot/image", threads=1, niceness=0)
    with Process(command, tmp_path / "log"):
        status = probe.status("/litter/enhancer", lambda status: status.values["state"] == "active")
        assert (status.message, probe.node.count_subscribers(topic)) == ("ok", 0)
        enhanced = answer(publisher, probe.collect("/litter/camera/enhanced", IMAGE_TYPE), sent)
    assert np.array_equal(read_pixels(enhanced), offline(Frame(seabed)))


def test_padded_big_endian_and_bayer_frames_give_the_plain_picture(probe, tmp_path):
    deep = PICTURE.astype(np.uint16) * 257 - 30
    messages = [
        raw(PICTURE[..., ::-1], "rgb8", padding=5),
        raw(deep, "bgr16", big_endian=True),
        raw(mosaic("rggb"), "bayer_rggb8"),
    ]
    with Process(node_command("enhancer", model="none", niceness=0), tmp_path / "log"):
        pictures = probe.collect("/litter/camera/enhanced", IMAGE_TYPE)
        publisher = probe.publisher(TOPIC, IMAGE_TYPE)
        for message in messages:
            sent = from_foreign(IMAGE_TYPE, message)
            sent.header = write_header(make, next(stamps), "eye")
            passed_on = read_pixels(answer(publisher, pictures, sent))
            np.testing.assert_allclose(passed_on.astype(int), PICTURE, atol=2)
