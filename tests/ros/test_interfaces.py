import json
from pathlib import Path

import numpy as np
import pytest
from ament_index_python import get_package_share_directory
from rclpy.serialization import deserialize_message, serialize_message
from rosbags.typesys import Stores, get_typestore

from litter_lab.recordings.message_types import known_types, make_message
from litter_perception.messages.outputs import segmenter_messages, segmenter_topics
from litter_ros.factory import from_foreign, interface_class, make
from perception.messages.scenes import polar_segmentation

# Those of vision_msgs 4.1.1, tf2_msgs 0.36.4 and marine_acoustic_msgs 2.1.0.
RELEASED_HASHES = {
    "vision_msgs/msg/Detection2DArray": (
        "214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968"
    ),
    "vision_msgs/msg/Detection3DArray": (
        "793f5eab9595ac1c0da07873cc859db42eae51f0ee76056db8562515d830e018"
    ),
    "vision_msgs/msg/LabelInfo": "3d37df4015cdf660cc851c51897f2acd957e1ca6205ba0a99aebffb9406b0783",
    "tf2_msgs/msg/TFMessage": "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
    "marine_acoustic_msgs/msg/ProjectedSonarImage": (
        "e9d0b934ee8332c9f79e04c361de0793c165b2dee14f2c0d25c3227cd50d46f1"
    ),
}


@pytest.mark.parametrize("typename", RELEASED_HASHES)
def test_type_is_the_released_one_on_the_wire(typename):
    package, _, path = typename.partition("/")
    description = json.loads(Path(get_package_share_directory(package), f"{path}.json").read_text())
    hashes = {one["type_name"]: one["hash_string"] for one in description["type_hashes"]}
    assert hashes[typename] == f"RIHS01_{RELEASED_HASHES[typename]}"


def test_live_nodes_and_replay_write_the_same_messages():
    segmentation = polar_segmentation()
    image = np.zeros((segmentation.height, segmentation.width), np.uint8)
    live, offline = (
        dict(segmenter_messages(factory, "sonar", segmentation, image, lambda topic: True))
        for factory in (make, make_message)
    )
    for topic, typename in segmenter_topics("sonar").items():
        from_bag = bytes(known_types().serialize_cdr(offline[topic], typename))
        kind = interface_class(typename)
        assert deserialize_message(from_bag, kind) == deserialize_message(
            serialize_message(live[topic]), kind
        )


def test_numbers_of_any_type_can_be_sent():
    info = make("sensor_msgs/msg/CameraInfo", width=np.int64(640), k=np.eye(3), d=np.array([1, 2]))
    point = make("geometry_msgs/msg/Point", x=5, y=np.float32(0.5))
    info, point = (deserialize_message(serialize_message(one), type(one)) for one in (info, point))
    assert (info.width, list(info.d), info.k[4]) == (640, [1.0, 2.0], 1.0)
    assert (point.x, point.y) == (5.0, 0.5)


def test_ros1_camera_info_keeps_its_matrices():
    types = get_typestore(Stores.ROS1_NOETIC).types
    header = types["std_msgs/msg/Header"](7, types["builtin_interfaces/msg/Time"](3, 4), "camera")
    region = types["sensor_msgs/msg/RegionOfInterest"](1, 2, 3, 4, False)
    matrices = np.array([0.1]), np.arange(9.0), np.zeros(9), np.zeros(12)
    old = types["sensor_msgs/msg/CameraInfo"](header, 2, 4, "plumb_bob", *matrices, 0, 0, region)
    new = from_foreign("sensor_msgs/msg/CameraInfo", old)
    assert (list(new.k), list(new.d)) == (list(range(9)), [0.1])
    assert (new.header.stamp.sec, new.header.frame_id, new.roi.y_offset) == (3, "camera", 2)
