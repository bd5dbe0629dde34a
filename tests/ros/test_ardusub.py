"""config/vehicles/ardusub.yaml, live, on messages as MAVROS and a video driver publish them."""

import itertools
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml
from rclpy.qos import qos_profile_sensor_data
from scipy.spatial.transform import Rotation

from litter_perception.configuration import load_configuration
from litter_perception.geometry.transforms import Transform
from litter_perception.messages.factory import write_header
from litter_perception.messages.images import IMAGE_TYPE, read_pixels
from litter_perception.messages.segmentation import SEGMENTATION_TYPE, write_segmentation
from litter_perception.messages.transforms import read_xyz, write_pose, write_transforms
from litter_perception.segmentation import Segmentation
from litter_ros import graph
from litter_ros.factory import is_installed, make
from litter_ros.outputs import LATCHED
from perception.fusion import tank
from perception.messages.streams import FOXGLOVE_TYPE, PACKET_TYPE, picture, stream
from ros.live import TEST_SETTINGS, Process, wait_for

CONFIG = Path(__file__).parents[2] / "config" / "vehicles" / "ardusub.yaml"
# The vehicle heads east, at 9 m depth and 1 m above the seabed. The can is ahead and to port.
VEHICLE_ENU_M, CAN_ENU_M = np.array([4.0, 7.0, -9.0]), np.array([5.9, 7.3, -9.95])


def start(name, log_file, *assignments):
    configuration = load_configuration([f"params_file:={CONFIG}", *TEST_SETTINGS, *assignments])
    (node,) = (one for one in graph.describe_graph(configuration) if one.name == name)
    return Process(graph.node_command(name, node.namespace, node.parameters), log_file)


def keyframe(stamp_ns):
    from_camera_m = CAN_ENU_M - VEHICLE_ENU_M - (0.21, 0, 0.07)
    ahead, port, up = Rotation.from_euler("y", -30, degrees=True).apply(from_camera_m)
    centre = np.array([319.5, 239.5]) - tank.FOCAL_PX * np.array([port, up]) / ahead
    mask = np.zeros((tank.HEIGHT, tank.WIDTH), np.uint8)
    cv2.circle(mask, np.rint(centre).astype(int), round(tank.FOCAL_PX * 0.05 / ahead), 1, -1)
    can = tank.instance(mask, tank.CAMERA_CLASSES, "metal")
    size = tank.WIDTH, tank.HEIGHT
    return Segmentation(*size, tank.CAMERA_CLASSES, (can,), frozenset(), stamp_ns, "camera_optical")


def test_can_is_placed_in_ned_from_mavros_and_a_calibration_file(probe, tmp_path):
    calibration = {
        "image_width": tank.WIDTH,
        "image_height": tank.HEIGHT,
        "camera_matrix": {"data": tank.CAMERA.matrix.ravel().tolist()},
        "distortion_coefficients": {"data": [0] * 5},
    }
    (tmp_path / "ost.yaml").write_text(yaml.dump(calibration))
    arguments = f"camera_calibration:={tmp_path / 'ost.yaml'}", "target_frame:=map_ned"
    with start("fusion", tmp_path / "log", *arguments):
        enu_rot_ned = Rotation.from_euler("xyz", (np.pi, 0, np.pi / 2)).as_quat()
        static = [
            Transform("map", "map_ned", (0, 0, 0), enu_rot_ned),
            Transform("base_link", "base_link_frd", (0, 0, 0), (1, 0, 0, 0)),
        ]
        tf = probe.publisher("/tf_static", "tf2_msgs/msg/TFMessage", LATCHED)
        tf.publish(write_transforms(make, static))
        odometry = probe.publisher(
            "/mavros/local_position/odom", "nav_msgs/msg/Odometry", qos_profile_sensor_data
        )
        rangefinder = probe.publisher("/mavros/rangefinder/rangefinder", "sensor_msgs/msg/Range")
        camera = probe.publisher("/litter/camera/segmentation", SEGMENTATION_TYPE)
        lists = probe.collect("/litter/targets", "litter_msgs/msg/TargetArray")
        stamps_ns = itertools.count(tank.START_NS, 250_000_000)

        def step():
            stamp_ns = next(stamps_ns)
            pose = make(
                "geometry_msgs/msg/PoseWithCovariance", pose=write_pose(make, VEHICLE_ENU_M)
            )
            header = write_header(make, stamp_ns, "map")
            odometry.publish(
                make("nav_msgs/msg/Odometry", header=header, child_frame_id="base_link", pose=pose)
            )
            header = write_header(make, stamp_ns, "/rangefinder")
            rangefinder.publish(
                make("sensor_msgs/msg/Range", header=header, max_range=1000, range=0.88)
            )
            camera.publish(write_segmentation(make, keyframe(stamp_ns)))

        wait_for(lambda: lists and any(one.range_known for one in lists[-1].targets), "it", step)
        listed = lists[-1]
    east, north, up = CAN_ENU_M
    assert read_xyz(listed.targets[0].position) == pytest.approx((north, east, -up), abs=0.08)
    assert (listed.header.frame_id, listed.sonar.state) == ("map_ned", "off")


def test_video_is_joined_mid_stream_in_either_message(probe, tmp_path):
    if not (is_installed(PACKET_TYPE) and is_installed(FOXGLOVE_TYPE)):
        pytest.skip("needs ffmpeg_image_transport_msgs and foxglove_msgs")
    with start("enhancer", tmp_path / "log", "enhancer:=classical"):
        pictures = probe.collect("/litter/camera/enhanced", IMAGE_TYPE)
        for transport, typename, codec in (
            ("foxglove", FOXGLOVE_TYPE, "h265"),
            ("ffmpeg", PACKET_TYPE, "h264"),
        ):
            camera = probe.publisher(f"/camera/image_raw/{transport}", typename)
            pictures.clear()
            for packet in stream(make, typename, codec, count=11)[3:]:
                camera.publish(packet)
            shown = wait_for(lambda: pictures and pictures[0], "a picture")
            assert shown.header.frame_id == "camera_optical"
            green = read_pixels(shown)[..., 1].ravel()
            assert np.corrcoef(green, picture(10)[..., 1].ravel())[0, 1] > 0.8
