"""What places a frame without TF: `Odometry`, `PoseStamped` and `JointState`."""

from collections.abc import Iterable

from litter_perception.geometry.joints import Joint
from litter_perception.geometry.transforms import Transform
from litter_perception.messages.factory import Message, read_time
from litter_perception.messages.transforms import read_quaternion, read_xyz

POSE_TYPES = (
    "nav_msgs/msg/Odometry",
    "geometry_msgs/msg/PoseWithCovarianceStamped",
    "geometry_msgs/msg/PoseStamped",
)
JOINTS_TYPE = "sensor_msgs/msg/JointState"


def read_pose(message: Message, target_frame: str, vehicle_frame: str) -> Transform:
    """The two frames stand in for those that the message does not name."""
    pose = getattr(message.pose, "pose", message.pose)
    return Transform(
        message.header.frame_id or target_frame,
        getattr(message, "child_frame_id", "") or vehicle_frame,
        read_xyz(pose.position),
        read_quaternion(pose.orientation),
        read_time(message.header.stamp),
    )


def read_joints(message: Message, joints: Iterable[Joint], now_ns: int) -> dict[str, Transform]:
    """Those of `joints` that the message has, by name. One without a stamp holds at `now_ns`."""
    angles_rad = dict(zip(message.name, message.position, strict=False))
    stamp_ns = read_time(message.header.stamp) or now_ns
    return {
        joint.name: joint.at(angles_rad[joint.name], stamp_ns)
        for joint in joints
        if joint.name in angles_rad
    }
