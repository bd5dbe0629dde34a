"""A planner to start from: it takes the nearest `collect` target that fits the gripper.

It publishes that target's grasp on `grasp`, and holds to it until the manipulator answers on
`grasp_done`. Then it marks the target, and takes the next.
"""

import math
from contextlib import suppress

import rclpy
from geometry_msgs.msg import Point, PoseStamped
from litter_msgs.msg import Target, TargetArray
from litter_msgs.srv import MarkTarget
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool


class ExamplePlanner(Node):
    def __init__(self) -> None:
        super().__init__("example_planner")
        self._opening_m = self.declare_parameter("gripper_opening_m", 0.12).value
        self._odometry: Odometry | None = None
        self._chosen_id: int | None = None
        self._done_ids: set[int] = set()
        self._grasps = self.create_publisher(PoseStamped, "grasp", 1)
        self._marks = self.create_client(MarkTarget, "/litter/mark_target")
        self.create_subscription(TargetArray, "/litter/targets", self._plan, 1)
        self.create_subscription(Odometry, "odom", self._follow, qos_profile_sensor_data)
        self.create_subscription(Bool, "grasp_done", self._finish, 10)

    def _follow(self, odometry: Odometry) -> None:
        self._odometry = odometry

    def _plan(self, message: TargetArray) -> None:
        if self._odometry is None or self._odometry.header.frame_id != message.header.frame_id:
            self.get_logger().warning(
                f"Waiting for odometry in '{message.header.frame_id}'.", throttle_duration_sec=5
            )
            return
        fitting = {target.id: target for target in message.targets if self._fits(target)}
        # The chosen target leaves the list as the gripper closes in, and stays the chosen one.
        if self._chosen_id is None and fitting:
            here = self._odometry.pose.pose.position
            nearest = min(fitting.values(), key=lambda target: _distance_m(target, here))
            self._chosen_id = nearest.id
            self.get_logger().info(f"Going for target {nearest.id} ({nearest.label}).")
        if self._chosen_id in fitting:
            # The grasp gets better as the vehicle closes in, so it is sent with every list.
            pose = fitting[self._chosen_id].grasp
            self._grasps.publish(PoseStamped(header=message.header, pose=pose))

    def _fits(self, target: Target) -> bool:
        return (
            target.handling == Target.COLLECT
            and target.grasp_valid
            and target.grasp_width <= self._opening_m
            and target.id not in self._done_ids
        )

    def _finish(self, held: Bool) -> None:
        if self._chosen_id is None:
            return
        mark = MarkTarget.Request.COLLECTED if held.data else MarkTarget.Request.IGNORED
        self._marks.call_async(MarkTarget.Request(id=self._chosen_id, mark=mark))
        # A list that is already on its way still holds this target.
        self._done_ids.add(self._chosen_id)
        self._chosen_id = None


def _distance_m(target: Target, point: Point) -> float:
    there = target.position
    return math.dist((there.x, there.y, there.z), (point.x, point.y, point.z))


def main() -> None:
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(ExamplePlanner())
    rclpy.try_shutdown()


if __name__ == "__main__":
    main()
