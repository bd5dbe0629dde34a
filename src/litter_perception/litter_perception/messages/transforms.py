"""`tf2_msgs/TFMessage` both ways, and the points, vectors and poses of `geometry_msgs`."""

from collections.abc import Iterable, Sequence

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.geometry.transforms import Transform
from litter_perception.messages.factory import Message, MessageFactory, read_time, write_header

Numbers = Sequence[float] | Floats


def read_xyz(message: Message) -> Floats:
    return np.array([message.x, message.y, message.z])


def read_quaternion(message: Message) -> Floats:
    return np.array([message.x, message.y, message.z, message.w])


def write_point(make: MessageFactory, xyz: Numbers) -> Message:
    return make("geometry_msgs/msg/Point", x=float(xyz[0]), y=float(xyz[1]), z=float(xyz[2]))


def write_vector(make: MessageFactory, xyz: Numbers) -> Message:
    return make("geometry_msgs/msg/Vector3", x=float(xyz[0]), y=float(xyz[1]), z=float(xyz[2]))


def write_quaternion(make: MessageFactory, xyzw: Numbers) -> Message:
    x, y, z, w = map(float, xyzw)
    return make("geometry_msgs/msg/Quaternion", x=x, y=y, z=z, w=w)


def write_pose(make: MessageFactory, xyz: Numbers, xyzw: Numbers = (0, 0, 0, 1)) -> Message:
    return make(
        "geometry_msgs/msg/Pose",
        position=write_point(make, xyz),
        orientation=write_quaternion(make, xyzw),
    )


def read_transforms(message: Message) -> list[Transform]:
    return [
        Transform(
            one.header.frame_id,
            one.child_frame_id,
            read_xyz(one.transform.translation),
            read_quaternion(one.transform.rotation),
            read_time(one.header.stamp),
        )
        for one in message.transforms
    ]


def write_transforms(make: MessageFactory, transforms: Iterable[Transform]) -> Message:
    stamped = [
        make(
            "geometry_msgs/msg/TransformStamped",
            header=write_header(make, one.stamp_ns, one.parent),
            child_frame_id=one.child,
            transform=make(
                "geometry_msgs/msg/Transform",
                translation=write_vector(make, one.translation_m),
                rotation=write_quaternion(make, one.quaternion_xyzw),
            ),
        )
        for one in transforms
    ]
    return make("tf2_msgs/msg/TFMessage", transforms=stamped)
