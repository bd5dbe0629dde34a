import subprocess

import cv2
import numpy as np
import pytest
from rclpy.qos import QoSProfile

from litter_lab.recordings.bags import BagReader
from litter_perception.messages.images import IMAGE_TYPE, read_pixels
from litter_ros.factory import interface_class
from litter_ros.inputs import SONAR_TYPES
from ros.live import LITTER, TIMEOUT_S, wait_for


def play(probe, topic, typename, count, *arguments):
    messages = []
    qos = QoSProfile(depth=count)
    probe.node.create_subscription(interface_class(typename), topic, messages.append, qos)
    subprocess.run([*LITTER, "play", *arguments], check=True, timeout=TIMEOUT_S)
    wait_for(lambda: len(messages) == count, f"{count} messages")
    return messages


def test_folder_of_pings_arrives_whole_and_in_order(probe, tmp_path):
    for shade in (1, 2, 10):
        cv2.imwrite(str(tmp_path / f"ping{shade}.png"), np.full((48, 32), shade, np.uint8))
    pings = play(probe, "/sonar/image", IMAGE_TYPE, 3, tmp_path, "--sensor", "sonar")
    assert [read_pixels(one)[0, 0] for one in pings] == [1, 2, 10]
    assert {(one.encoding, one.header.frame_id) for one in pings} == {("mono8", "sonar")}


def test_aris_file_keeps_its_geometry(probe, data):
    recording = data / "recordings" / "sample.aris"
    pings = play(probe, "/aris", SONAR_TYPES[0], 6, recording, "--topic", "/aris")
    assert (len(pings[0].beam_directions), len(pings[0].ranges)) == (48, 2000)


def test_ros1_bag_reaches_a_ros2_subscriber(probe, data):
    recording = data / "recordings" / "ros1_raw_images.bag"
    with BagReader(recording) as bag:
        topic = next(name for name in bag.topics if bag.topics[name].typename == IMAGE_TYPE)
        recorded = [record.read() for record in bag.records([topic])]
    images = play(probe, topic, IMAGE_TYPE, len(recorded), recording)
    assert np.array_equal(read_pixels(images[-1]), read_pixels(recorded[-1]))
    assert images[-1].header.stamp.nanosec == recorded[-1].header.stamp.nanosec


@pytest.mark.parametrize("arguments", [["play", "missing.mp4"], ["run", "sonr:=none"]])
def test_mistake_is_one_line(ros_context, arguments):
    result = subprocess.run([*LITTER, *arguments], capture_output=True, text=True, check=False)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert arguments[1].partition(":")[0] in line
