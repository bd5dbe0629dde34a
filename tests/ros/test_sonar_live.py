"""The sonar node, and through it the base of all nodes, as seen from another process."""

import itertools
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import serialize_message

from litter_lab.datasets.load import load_dataset
from litter_lab.recordings.images import read_grey_image
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.messages import message, schedule
from litter_lab.simulator.settings import DiveSettings
from litter_perception.messages.factory import read_time, write_header
from litter_perception.messages.images import (
    COMPRESSED_TYPE,
    IMAGE_TYPE,
    read_pixels,
    write_compressed,
)
from litter_perception.messages.segmentation import DETECTIONS_TYPE, LABELS_TYPE, SEGMENTATION_TYPE
from litter_perception.sonar.ping import ping_from_image
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.sonar.settings import SonarSettings
from litter_ros.diagnostics import DIAGNOSTICS_PERIOD_S
from litter_ros.factory import from_foreign, interface_class, make
from litter_ros.inputs import SONAR_TYPES
from litter_ros.outputs import LATCHED
from ros.live import Probe, Process, answer, image_message, node_command, wait_for

NODE, TOPIC = "/litter/sonar_segmenter", "/sonar/image"
EMPTY = np.zeros((480, 320), np.uint8)
FLS_STRIDE = int(os.environ.get("LITTER_FLS_STRIDE", 20))
stamps = itertools.count(10**12, 10**8)


def command(**parameters):
    return node_command("sonar_segmenter", **parameters)


@pytest.fixture(scope="module")
def segmenter():
    return SonarSegmenter(SonarSettings(threads=1), prepare=True)


@pytest.fixture(scope="module")
def node(segmenter, ros_context, tmp_path_factory):
    log_file = tmp_path_factory.mktemp("sonar") / "log"
    with (
        Process(command(threads=1, sound_speed_m_s=0), log_file) as process,
        Probe(ros_context) as probe,
    ):
        probe.await_active(NODE)
        yield process
        assert process.ctrl_c() == 0
        assert "Traceback" not in process.log


def blank():
    return image_message(EMPTY, next(stamps))


def test_published_masks_of_real_frames_equal_the_offline_ones(node, probe, segmenter, data):
    masks = probe.collect("/litter/sonar/mask", IMAGE_TYPE)
    detections = probe.collect("/litter/sonar/detections", DETECTIONS_TYPE)
    publisher = probe.publisher(TOPIC, IMAGE_TYPE)
    confusion = np.zeros((12, 12), int)
    for sample in load_dataset(data / "fls", "paper_split/test").samples[::FLS_STRIDE]:
        pixels = read_grey_image(sample.path)
        offline = segmenter(ping_from_image(pixels, segmenter.profile))
        sent = image_message(pixels, next(stamps))
        published = read_pixels(answer(publisher, masks, sent))
        assert np.array_equal(published, offline.class_mask())
        np.add.at(confusion, (sample.class_mask(), published), 1)
        assert len(answer(publisher, detections, sent).detections) == len(offline.litter)
    assert any(one.detections for one in detections)
    if FLS_STRIDE == 1:
        hits = confusion.diagonal()
        miou = np.mean(hits / (confusion.sum(0) + confusion.sum(1) - hits))
        print(f"mIoU of the published masks: {miou:.4f}")
        assert miou >= 0.73


def test_any_publisher_connects_and_may_leave_and_return(node, probe):
    results = probe.collect("/litter/sonar/segmentation", SEGMENTATION_TYPE)
    dive = Dive(DiveSettings(duration_s=1))
    ping = message(dive, next(event for event in schedule(dive) if event.topic == TOPIC))
    compressed = write_compressed(make, EMPTY, "mono8", write_header(make, next(stamps), "sonar"))
    for topic, typename, qos, sent in [
        (TOPIC, IMAGE_TYPE, 10, blank()),
        (TOPIC, IMAGE_TYPE, qos_profile_sensor_data, blank()),
        (f"{TOPIC}/compressed", COMPRESSED_TYPE, 10, compressed),
        (TOPIC, SONAR_TYPES[0], qos_profile_sensor_data, from_foreign(SONAR_TYPES[0], ping)),
    ]:
        publisher = probe.publisher(topic, typename, qos)
        result = answer(publisher, results, sent)
        probe.node.destroy_publisher(publisher)
    assert list(result.sonar[0].ranges_m) == pytest.approx(ping.ranges)


def test_empty_ping_gives_an_empty_array_and_labels_reach_a_late_subscriber(node, probe, segmenter):
    detections = probe.collect("/litter/sonar/detections", DETECTIONS_TYPE)
    labels = probe.collect("/litter/sonar/labels", LABELS_TYPE, LATCHED)
    assert answer(probe.publisher(TOPIC, IMAGE_TYPE), detections, blank()).detections == []
    wait_for(lambda: labels, "labels")
    assert tuple(one.class_name for one in labels[0].class_map) == segmenter.classes


def test_bad_messages_are_rejected_with_their_cause_and_the_next_works(node, probe):
    detections = probe.collect("/litter/sonar/detections", DETECTIONS_TYPE)
    publisher = probe.publisher(TOPIC, IMAGE_TYPE)
    answer(publisher, detections, blank())
    before = int(probe.status(NODE).values["rejected"])
    short = blank()
    short.height *= 2
    publisher.publish(short)
    status = probe.status(NODE, lambda status: int(status.values["rejected"]) == before + 1)
    assert "153,600 bytes of data" in status.message
    publisher.publish(serialize_message(blank())[:50])
    answer(publisher, detections, blank())


def test_wrong_topic_is_named_by_the_fifth_report_beside_those_of_the_right_type(node, probe):
    probe.node.create_publisher(interface_class(IMAGE_TYPE), "/oculus/fan", 1)
    reports = probe.collect("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
    assert probe.transition(NODE, "deactivate")
    probe.status(NODE, lambda status: status.message == "the node is inactive")
    reports.clear()
    assert probe.transition(NODE, "activate")
    status = probe.status(NODE, lambda status: "/oculus/fan" in status.message)
    assert f"nobody publishes {TOPIC}" in status.message
    said = [one.status[0].message for one in reports]
    unaware = [one for one in said if "inactive" not in one and "nobody publishes" not in one]
    assert (len(unaware) + 1) * DIAGNOSTICS_PERIOD_S <= 5
    wait_for(lambda: "/oculus/fan" in node.log, "the warning")


def test_burst_is_dropped_down_to_the_newest_and_counted(node, probe):
    detections = probe.collect("/litter/sonar/detections", DETECTIONS_TYPE)
    publisher = probe.publisher(TOPIC, IMAGE_TYPE)
    answer(publisher, detections, blank())
    before = int(probe.status(NODE).values["dropped"])
    speckle = np.random.default_rng(0).integers(0, 255, EMPTY.shape, np.uint8)
    burst = [image_message(speckle, next(stamps)) for _ in range(50)]
    for sent in burst:
        publisher.publish(sent)
    wait_for(lambda: detections[-1].header == burst[-1].header, "the newest ping's output")
    probe.status(NODE, lambda status: int(status.values["dropped"]) > before)


def test_zero_stamps_are_named_and_can_be_stamped_on_arrival(node, probe):
    detections = probe.collect("/litter/sonar/detections", DETECTIONS_TYPE)
    publisher = probe.publisher(TOPIC, IMAGE_TYPE)

    def send():
        publisher.publish(image_message(EMPTY, 0))

    probe.status(NODE, lambda status: "set stamp_on_arrival" in status.message, send)
    before_ns = time.time_ns()
    assert probe.set_parameters(NODE, stamp_on_arrival=True).successful
    wait_for(lambda: detections and read_time(detections[-1].header.stamp), "a stamp", send)
    assert before_ns < read_time(detections[-1].header.stamp) < time.time_ns()
    assert probe.set_parameters(NODE, stamp_on_arrival=False).successful


def test_lifecycle_survives_invalid_transitions_and_resumes_with_new_settings(node, probe):
    assert not probe.transition(NODE, "configure")
    assert "unconfigured" in probe.set_parameters(NODE, model="highlights").reason
    assert probe.transition(NODE, "deactivate")
    probe.status(NODE, lambda status: status.message == "the node is inactive")
    wait_for(lambda: not probe.node.count_subscribers(TOPIC), "the node to unsubscribe")
    assert probe.transition(NODE, "cleanup")
    assert not probe.transition(NODE, "activate")
    assert "'threshold' is 7" in probe.set_parameters(NODE, threshold=7).reason
    assert probe.set_parameters(NODE, model="/no/such/model").successful
    assert not probe.transition(NODE, "configure")
    probe.status(NODE, lambda status: "/no/such/model" in status.message)
    assert probe.set_parameters(NODE, model=SonarSettings().model, sound_speed_m_s=0).successful
    assert probe.transition(NODE, "configure")
    assert probe.transition(NODE, "activate")
    detections = probe.collect("/litter/sonar/detections", DETECTIONS_TYPE)
    answer(probe.publisher(TOPIC, IMAGE_TYPE), detections, blank())


def test_prepared_cpu_node_never_loads_pytorch(node, segmenter):
    if segmenter.device != "cpu":
        pytest.skip("PyTorch is the backend on this machine")
    assert "libtorch" not in Path(f"/proc/{node.popen.pid}/maps").read_text()


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"treshold": 0.5}, "did you mean 'threshold'"),
        ({"threshold": 7}, "'threshold' is 7"),
        ({"device": "cpu"}, "litter models prepare"),
    ],
)
def test_node_that_cannot_start_says_why(ros_context, tmp_path, parameters, cause):
    result = subprocess.run(
        [*command(**parameters), "-r", "__node:=other"],
        env=os.environ | {"LITTER_CACHE": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 2
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
