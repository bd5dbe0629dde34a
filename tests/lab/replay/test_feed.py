"""A dive as a BlueROV records it: H.264, no moving TF, and a bare altitude, in a namespace."""

import numpy as np
import pytest

from litter_lab.doctor.recording import check_bag
from litter_lab.recordings.bags import BagReader, BagWriter
from litter_lab.recordings.message_types import make_message as make
from litter_lab.recordings.sources import Excerpt
from litter_lab.replay.feed import Feed, Rejections
from litter_lab.replay.inputs import choose_topics
from litter_lab.replay.order import in_stamp_order
from litter_perception.configuration import load_configuration
from litter_perception.geometry.transforms import Transform
from litter_perception.messages.factory import write_header
from litter_perception.messages.images import read_frame
from litter_perception.messages.transforms import write_pose, write_transforms
from perception.messages.streams import FOXGLOVE_TYPE, PERIOD_NS, START_NS, picture, stream

CLOCK_AHEAD_NS = 3600 * 10**9
"""The recorder's clock is not the vehicle's."""


@pytest.fixture(scope="module")
def dive(tmp_path_factory):
    path = tmp_path_factory.mktemp("bluerov") / "bag"
    matrix = np.array([100, 0, 64, 0, 100, 48, 0, 0, 1])
    with BagWriter(path) as bag:
        mounting = Transform("base_link", "optical", (0, 0, 0), (-0.5, 0.5, -0.5, 0.5))
        once = {
            "/rov/tf_static": write_transforms(make, [mounting]),
            "/rov/camera_info": make("sensor_msgs/msg/CameraInfo", width=128, height=96, k=matrix),
        }
        for topic, message in once.items():
            bag.write(topic, message, START_NS + CLOCK_AHEAD_NS)
        for index, packet in enumerate(stream(make, FOXGLOVE_TYPE)):
            stamp_ns, packet.frame_id = START_NS + index * PERIOD_NS, ""
            header, pose = (
                write_header(make, stamp_ns, "odom"),
                write_pose(make, (index / 50, 0, 0)),
            )
            messages = {
                "/rov/pose": make("geometry_msgs/msg/PoseStamped", header=header, pose=pose),
                "/rov/altitude": make("std_msgs/msg/Float32", data=1.5),
                **({"/rov/video": packet} if index != 27 else {}),
            }
            for order, (topic, message) in enumerate(messages.items()):
                bag.write(topic, message, stamp_ns + CLOCK_AHEAD_NS + order)
    return path


def test_excerpt_of_a_video_has_its_own_pictures_and_counts_those_that_are_lost(dive):
    configuration, rejections = load_configuration(), Rejections()
    with BagReader(dive) as bag:
        topics = choose_topics(bag, configuration)
        feed = Feed(bag, topics, configuration, rejections, Excerpt(2.3, 3.4, stride=2))
        arrivals = list(in_stamp_order(feed, 10**9))
    frames = [read_frame(one.message) for one in arrivals if one.role == "camera"]
    indices = [(frame.stamp_ns - START_NS) // PERIOD_NS for frame in frames]
    assert indices == [23, 25, 30, 32]
    for index, frame in zip(indices, frames, strict=True):
        assert np.abs(frame.image_bgr - picture(index).astype(int)).mean() < 5
    assert list(rejections.counts["camera"].values()) == [2]
    roles = [one.role for one in arrivals if one.stamp_ns == frames[0].stamp_ns]
    assert roles == ["pose", "altitude", "camera"]


def test_doctor_names_the_empty_frame_id_and_its_cure_works(dive):
    def said(*assignments):
        findings = check_bag(dive, load_configuration(assignments), 0, 4)
        return "\n".join(" ".join(finding) for finding in findings)

    assert "the frame_id is empty" in said()
    cured = said("camera_segmenter.frame_id:=optical")
    assert "ok camera its geometry and TF place it in 'odom'" in cured
    assert "error" not in cured
    assert "altitude is not used" not in cured
