"""Reads a recorded dive as a stranger would, with nothing but the ROS conventions."""

import csv
from collections import defaultdict

import cv2
import numpy as np
import pytest

from litter_lab.recordings.bags import BagReader
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.recording import record_dive
from litter_lab.simulator.settings import DiveSettings
from litter_perception.messages.factory import read_time

# A can is small and bright, and the approach has no other litter.
SETTINGS = DiveSettings(
    seed=2, approach="can", duration_s=8, camera_hz=1, sonar_hz=2, width=640, height=360, drift=0
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dive")
    record_dive(SETTINGS, folder)
    return folder


@pytest.fixture(scope="module")
def topics(folder):
    messages = defaultdict(list)
    with BagReader(folder / "bag") as bag:
        for record in bag.records():
            messages[record.topic].append(record.read())
    return messages


@pytest.fixture(scope="module")
def can_in_odom(folder):
    with (folder / "truth.csv").open() as file:
        (row,) = csv.DictReader(file)
    assert list(row) == ["id", "label", "x", "y", "z"] and row["label"] == "can"
    return np.array([float(row[axis]) for axis in "xyz"])


def xyz(vector):
    return np.array([vector.x, vector.y, vector.z])


def into_child(stamped, point):
    """q* (p - t) q, written out."""
    axis, w = -xyz(stamped.transform.rotation), stamped.transform.rotation.w
    offset = point - xyz(stamped.transform.translation)
    return offset + 2 * np.cross(axis, np.cross(axis, offset) + w * offset)


def mounting(topics, frame_id):
    return next(t for t in topics["/tf_static"][0].transforms if t.child_frame_id == frame_id)


def into_sensor(topics, header, point_in_odom):
    odometry = min(
        (message.transforms[0] for message in topics["/tf"]),
        key=lambda t: abs(read_time(t.header.stamp) - read_time(header.stamp)),
    )
    assert (odometry.header.frame_id, odometry.child_frame_id) == ("odom", "base_link")
    return into_child(mounting(topics, header.frame_id), into_child(odometry, point_in_odom))


def test_each_sensor_publishes_at_its_own_rate(topics):
    assert {topic: len(messages) for topic, messages in topics.items()} == {
        "/tf_static": 1,
        "/tf": 202,
        "/altitude": 40,
        "/camera/camera_info": 8,
        "/camera/image_raw/compressed": 8,
        "/sonar/image": 16,
    }


def test_optical_frame_has_z_ahead_x_to_starboard_and_y_down(topics):
    # 1 m ahead of the lens and 0.2 m to port; the axis dips 31°, so the point lies above it.
    point = into_child(mounting(topics, "camera_optical"), np.array([1.30, 0.24, -0.10]))
    assert point == pytest.approx([-0.2, -0.5150, 0.8572], abs=1e-4)


@pytest.mark.parametrize("frame", [2, 4, 5])
def test_truth_projects_onto_the_can_in_the_image(topics, can_in_odom, frame):
    info = topics["/camera/camera_info"][frame]
    x, y, z = into_sensor(topics, info.header, can_in_odom)
    pixel = info.k[2] + info.k[0] * x / z, info.k[5] + info.k[4] * y / z

    recorded = cv2.imdecode(topics["/camera/image_raw/compressed"][frame].data, cv2.IMREAD_COLOR)
    dive = Dive(SETTINGS)
    dive.scene.body(1).world_tform_home[2, 3] = -1
    changed = cv2.absdiff(recorded, dive.image(frame)).max(axis=2) > 35
    rows, columns = np.nonzero(changed)
    within_1_cm = 0.01 * info.k[0] / z
    assert (columns.mean(), rows.mean()) == pytest.approx(pixel, abs=within_1_cm)


@pytest.mark.parametrize("index", [0, 1, 2])
def test_truth_lies_at_the_brightest_echo_of_the_ping(topics, can_in_odom, index):
    ping = topics["/sonar/image"][index]
    x, y, z = into_sensor(topics, ping.header, can_in_odom)
    echoes = cv2.blur(ping.image.data.reshape(len(ping.ranges), ping.image.beam_count), (5, 5))
    row, column = np.unravel_index(echoes.argmax(), echoes.shape)
    direction = ping.beam_directions[column]
    assert ping.ranges[row] == pytest.approx(np.sqrt(x * x + y * y + z * z), abs=0.08)
    assert direction.y / direction.x == pytest.approx(y / x, abs=0.025)
    assert abs(np.arctan2(z, x)) < ping.ping_info.tx_beamwidths[0] / 2


def test_altitude_reaches_down_to_the_sand_on_which_the_can_lies(topics, can_in_odom):
    altitude = topics["/altitude"][-1]
    down_to_can_m = into_sensor(topics, altitude.header, can_in_odom)[0]
    assert altitude.range == pytest.approx(down_to_can_m + 0.03, abs=0.025)
