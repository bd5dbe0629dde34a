"""A dive as the messages that a vehicle's drivers would publish.

They are written here from the ROS conventions, not with the pipeline's conversions, so that a
wrong sign there cannot cancel itself.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from litter_lab.recordings.message_types import make_message as make
from litter_lab.simulator.courses import BASE_TFORM_CAMERA, BASE_TFORM_SONAR
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.poses import pose
from litter_perception.arrays import Floats
from litter_perception.messages.factory import Message, write_header
from litter_perception.messages.images import write_compressed

ODOM_FRAME, BASE_FRAME = "odom", "base_link"
CAMERA_FRAME, SONAR_FRAME, ALTIMETER_FRAME = "camera_optical", "sonar", "altimeter"
MOUNTINGS = {
    # An optical frame has z forward, x right and y down.
    CAMERA_FRAME: BASE_TFORM_CAMERA @ pose(roll=-np.pi / 2, yaw=-np.pi / 2),
    SONAR_FRAME: BASE_TFORM_SONAR,
    # A Range is measured along x.
    ALTIMETER_FRAME: pose(pitch=np.pi / 2),
}
_ODOMETRY_HZ = 25
_ALTITUDE_HZ = 5
_JPEG_QUALITY = 88


class Event(NamedTuple):
    time_s: float
    topic: str


def schedule(dive: Dive) -> list[Event]:
    """When each topic is published, in order. Odometry outlasts both sensors' stamps."""
    duration_s = dive.settings.duration_s
    last_stamp_s = duration_s + max(dive.settings.sonar_delay_s, 0)
    times_s = {
        "/tf_static": [0.0],
        "/tf": (np.arange(int(last_stamp_s * _ODOMETRY_HZ) + 2) / _ODOMETRY_HZ).tolist(),
        "/altitude": np.arange(0, duration_s, 1 / _ALTITUDE_HZ).tolist(),
        "/camera/camera_info": dive.frame_times_s,
        "/camera/image_raw/compressed": dive.frame_times_s,
        "/sonar/image": dive.ping_times_s,
    }
    events = [Event(time_s, topic) for topic, times in times_s.items() for time_s in times]
    return sorted(events, key=lambda event: dive.stamp_ns(event.time_s))


def message(dive: Dive, event: Event) -> Message:
    writers = {
        "/tf_static": _mountings,
        "/tf": _odometry,
        "/altitude": _altitude,
        "/camera/camera_info": _camera_info,
        "/camera/image_raw/compressed": _image,
        "/sonar/image": _ping,
    }
    return writers[event.topic](dive, event.time_s)


def _mountings(dive: Dive, time_s: float) -> Message:
    header = write_header(make, dive.stamp_ns(time_s), BASE_FRAME)
    transforms = [_transform(header, child, matrix) for child, matrix in MOUNTINGS.items()]
    return make("tf2_msgs/msg/TFMessage", transforms=transforms)


def _odometry(dive: Dive, time_s: float) -> Message:
    header = write_header(make, dive.stamp_ns(time_s), ODOM_FRAME)
    transform = _transform(header, BASE_FRAME, dive.odom_tform_base(time_s))
    return make("tf2_msgs/msg/TFMessage", transforms=[transform])


def _transform(header: Message, child: str, parent_tform_child: Floats) -> Message:
    x, y, z, w = Rotation.from_matrix(parent_tform_child[:3, :3]).as_quat().tolist()
    return make(
        "geometry_msgs/msg/TransformStamped",
        header=header,
        child_frame_id=child,
        transform=make(
            "geometry_msgs/msg/Transform",
            translation=_vector(parent_tform_child[:3, 3]),
            rotation=make("geometry_msgs/msg/Quaternion", x=x, y=y, z=z, w=w),
        ),
    )


def _vector(values: Floats) -> Message:
    x, y, z = values.tolist()
    return make("geometry_msgs/msg/Vector3", x=x, y=y, z=z)


def _altitude(dive: Dive, time_s: float) -> Message:
    return make(
        "sensor_msgs/msg/Range",
        header=write_header(make, dive.stamp_ns(time_s), ALTIMETER_FRAME),
        field_of_view=0.1,
        min_range=0.05,
        max_range=30.0,
        range=dive.altitude_m(time_s),
    )


def _camera_info(dive: Dive, time_s: float) -> Message:
    camera = dive.camera
    matrix = np.diag([camera.focal_px, camera.focal_px, 1])
    matrix[:2, 2] = camera.centre_px
    return make(
        "sensor_msgs/msg/CameraInfo",
        header=write_header(make, dive.stamp_ns(time_s), CAMERA_FRAME),
        width=camera.width,
        height=camera.height,
        distortion_model="plumb_bob",
        d=np.zeros(5),
        k=matrix.ravel(),
        r=np.eye(3).ravel(),
        p=(matrix @ np.eye(3, 4)).ravel(),
    )


def _image(dive: Dive, time_s: float) -> Message:
    header = write_header(make, dive.stamp_ns(time_s), CAMERA_FRAME)
    return write_compressed(make, dive.image(time_s), "bgr8", header, _JPEG_QUALITY)


def _ping(dive: Dive, time_s: float) -> Message:
    ping = dive.ping(time_s)
    bearings = ping.bearings_rad
    directions = np.column_stack([np.cos(bearings), np.sin(bearings), np.zeros_like(bearings)])
    return make(
        "marine_acoustic_msgs/msg/ProjectedSonarImage",
        header=write_header(make, dive.ping_stamp_ns(time_s), SONAR_FRAME),
        ping_info=make(
            "marine_acoustic_msgs/msg/PingInfo",
            frequency=3e6,
            sound_speed=1500.0,
            tx_beamwidths=np.full_like(bearings, ping.aperture_rad),
            rx_beamwidths=np.gradient(bearings),
        ),
        beam_directions=[_vector(direction) for direction in directions],
        ranges=ping.ranges_m,
        image=make(
            "marine_acoustic_msgs/msg/SonarImageData",
            beam_count=len(bearings),
            data=ping.echoes.ravel(),
        ),
    )
