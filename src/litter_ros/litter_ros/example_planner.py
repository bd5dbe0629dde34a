"""A planner to start from: it takes the nearest `collect` target that fits the gripper.

It publishes that target's grasp on `grasp`, and holds to it until the manipulator answers on
`grasp_done`. Then it marks the target, and takes the next. If the target is lost or stops being
`collect` first, it says so on `grasp_abort`.
"""

import math
from contextlib import suppress

import rclpy
from geometry_msgs.msg import Point, PoseStamped
from litter_msgs.msg import Target, TargetArray, TargetEvent
from litter_msgs.srv import MarkTarget
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool, String

PATIENCE_S = 3
"""How long it waits for a missing grasp to return, and for the answer to an abort."""


class ExamplePlanner(Node):
    def __init__(self) -> None:
        super().__init__("example_planner")
        self._opening_m = self.declare_parameter("gripper_opening_m", 0.12).value
        self._odometry: Odometry | None = None
        self._chosen_id: int | None = None
        self._in_gripper = False
        self._aborting = False
        self._waited_s = 0
        self._done_ids: set[int] = set()
        self._grasps = self.create_publisher(PoseStamped, "grasp", 1)
        self._aborts = self.create_publisher(String, "grasp_abort", 10)
        self._marks = self.create_client(MarkTarget, "/litter/mark_target")
        self.create_subscription(TargetArray, "/litter/targets", self._plan, 1)
        self.create_subscription(TargetEvent, "/litter/target_events", self._hear, 100)
        self.create_subscription(Odometry, "odom", self._follow, qos_profile_sensor_data)
        self.create_subscription(Bool, "grasp_done", self._finish, 10)
        self.create_timer(1.0, self._wait)

    def _follow(self, odometry: Odometry) -> None:
        self._odometry = odometry

    def _plan(self, message: TargetArray) -> None:
        if self._odometry is None or self._odometry.header.frame_id != message.header.frame_id:
            self.get_logger().warning(
                f"Waiting for odometry in '{message.header.frame_id}'.", throttle_duration_sec=5
            )
            return
        fitting = {target.id: target for target in message.targets if self._fits(target)}
        if self._chosen_id is None and fitting and not self._aborting:
            here = self._odometry.pose.pose.position
            nearest = min(fitting.values(), key=lambda target: _distance_m(target, here))
            self._chosen_id, self._in_gripper = nearest.id, False
            self.get_logger().info(f"Going for target {nearest.id} ({nearest.label}).")
        if self._chosen_id in fitting:
            # The grasp gets better as the vehicle closes in, so it is sent with every list.
            pose = fitting[self._chosen_id].grasp
            self._grasps.publish(PoseStamped(header=message.header, pose=pose))
            self._waited_s = 0

    def _wait(self) -> None:
        """No event tells of a fusion node that has died, or of a grasp that is withdrawn."""
        self._waited_s += 1
        if self._waited_s > PATIENCE_S and self._aborting:
            self._aborting = False
        elif self._waited_s > PATIENCE_S and self._chosen_id is not None and not self._in_gripper:
            self._abort("it has no valid grasp any more")

    def _hear(self, event: TargetEvent) -> None:
        if event.target.id != self._chosen_id:
            return
        # The target leaves the list as the gripper's box closes in, and stays the chosen one.
        self._in_gripper = event.fate == TargetEvent.EXCLUDED
        is_listed = event.fate in (TargetEvent.LISTED, TargetEvent.CHANGED)
        if event.fate == TargetEvent.MERGED:
            self._chosen_id = event.merged_into
        elif not (self._in_gripper or (is_listed and event.target.handling == Target.COLLECT)):
            self._abort(event.cause)

    def _abort(self, cause: str) -> None:
        text = f"Giving up target {self._chosen_id}: {cause}."
        self.get_logger().warning(text)
        self._aborts.publish(String(data=text))
        # An answer that is still on its way must not be taken for the next target's.
        self._chosen_id, self._aborting, self._waited_s = None, True, 0

    def _fits(self, target: Target) -> bool:
        return (
            target.handling == Target.COLLECT
            and target.grasp_valid
            and target.grasp_width <= self._opening_m
            and target.id not in self._done_ids
        )

    def _finish(self, held: Bool) -> None:
        self._aborting = False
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
