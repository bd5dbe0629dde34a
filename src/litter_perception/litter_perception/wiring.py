"""Which message goes into fusion, and which come out. The live node and replay both go by this."""

from collections.abc import Callable

from litter_perception.fusion.stage import Fusion
from litter_perception.fusion.target import TargetList
from litter_perception.geometry.joints import Joint
from litter_perception.geometry.lens import Lens
from litter_perception.geometry.transforms import Transform, TransformError
from litter_perception.messages.altitude import RANGE_TYPE, read_altitude
from litter_perception.messages.camera_info import read_calibration_file, read_camera_info
from litter_perception.messages.factory import Message, MessageFactory
from litter_perception.messages.poses import read_joints, read_pose
from litter_perception.messages.segmentation import SEGMENTATION_TYPE, read_segmentation
from litter_perception.messages.targets import write_detections_3d, write_markers, write_targets
from litter_perception.messages.transforms import read_transforms
from litter_perception.node_settings import FusionNodeSettings
from litter_perception.settings import OFF

INPUTS = {
    "tf": "tf2_msgs/msg/TFMessage",
    "tf_static": "tf2_msgs/msg/TFMessage",
    "camera_info": "sensor_msgs/msg/CameraInfo",
    "altitude": RANGE_TYPE,
    "camera/segmentation": SEGMENTATION_TYPE,
    "sonar/segmentation": SEGMENTATION_TYPE,
}
"""The usual type of each input that fusion takes. `inputs.INPUT_TYPES` has the others."""

LOST_LOCK_READINGS = 10


class FusionInputs:
    """Gives fusion a vehicle's messages as they come."""

    def __init__(self, fusion: Fusion, settings: FusionNodeSettings) -> None:
        self._fusion, self._settings = fusion, settings
        self._joints = [Joint.parse(line) for line in settings.joints]
        self._unheard_joints = {joint.name for joint in self._joints}
        self._placed: set[str] = set()
        """The frames that a pose or a joint places, whatever TF says of them."""
        self._pose_frame = ""
        self._altitudes = self._unlocked_in_a_row = 0
        self.lens: Lens | None = None
        """The camera's calibration as it was given, before any correction for its port."""
        if (file := settings.camera_calibration) != OFF:
            self._calibrate(read_calibration_file(file, rectified=settings.camera_rectified))

    def feed(self, role: str, message: Message) -> None:
        """Raises `InputError` for a message that cannot be used. Ignores other stages' roles."""
        fusion, settings = self._fusion, self._settings
        match role:
            case "tf":
                transforms = read_transforms(message)
                fusion.add_transforms(one for one in transforms if not self._is_placed(one))
            case "tf_static":
                self._add_static(read_transforms(message))
            case "pose":
                self._add_pose(read_pose(message, settings.target_frame, settings.vehicle_frame))
            case "joints":
                transforms_by_joint = read_joints(message, self._joints, fusion.now_ns)
                self._unheard_joints -= transforms_by_joint.keys()
                self._place([one for one in transforms_by_joint.values() if one.stamp_ns])
            case "camera_info" if settings.camera_calibration == OFF:
                self._calibrate(read_camera_info(message, rectified=settings.camera_rectified))
            case "altitude":
                self._add_altitude(message)
            case "camera/segmentation":
                fusion.add_camera(read_segmentation(message))
            case "sonar/segmentation":
                fusion.add_sonar(read_segmentation(message))

    def problems(self) -> list[str]:
        """What is wrong besides the camera and the sonar, fusion's own problems included."""
        problems = [
            f"no JointState gives the position of the joint '{name}'; check joints:= and `joints`"
            for name in sorted(self._unheard_joints)
        ]
        if 0 < self._altitudes == self._unlocked_in_a_row:
            problems.append("altitude is not used: the altimeter has never had bottom lock")
        elif self._unlocked_in_a_row >= LOST_LOCK_READINGS:
            problems.append("altitude is not used now: the altimeter has lost bottom lock")
        if self._pose_frame:
            try:
                self._fusion.transforms.lookup(self._pose_frame, self._settings.vehicle_frame, None)
            except TransformError:
                problems.append(
                    f"the pose is that of '{self._pose_frame}', which nothing joins to "
                    f"'{self._settings.vehicle_frame}'; set vehicle_frame, or add to `mountings`"
                )
        return problems + self._fusion.problems()

    def _calibrate(self, lens: Lens) -> None:
        self.lens = lens
        self._fusion.add_camera_info(lens)

    def _add_altitude(self, message: Message) -> None:
        frames = self._settings.vehicle_frame, self._settings.altitude_frame
        altitude = read_altitude(message, self._fusion.now_ns, *frames)
        self._altitudes += 1
        self._unlocked_in_a_row = 0 if altitude else self._unlocked_in_a_row + 1
        if altitude and altitude.stamp_ns:
            self._fusion.add_altitude(altitude)

    def _add_static(self, transforms: list[Transform]) -> None:
        # A pose that came before its frame's mounting now places the whole body instead.
        for transform in filter(self._is_placed, transforms):
            if (child := transform.child.lstrip("/")) == self._pose_frame:
                self._placed.remove(child)
                self._fusion.transforms.remove(child)
        unplaced = (one for one in transforms if not self._is_placed(one))
        self._fusion.add_transforms(unplaced, static=True)

    def _add_pose(self, pose: Transform) -> None:
        """It may be the pose of any part of the vehicle, such as its DVL."""
        transforms = self._fusion.transforms
        self._pose_frame = pose.child.lstrip("/")
        if (body := transforms.body_of(pose.child)) != self._pose_frame:
            parent_tform_body = pose.as_matrix() @ transforms.lookup(pose.child, body, None)
            pose = Transform.from_matrix(pose.parent, body, parent_tform_body, pose.stamp_ns)
        self._place([pose])

    def _place(self, transforms: list[Transform]) -> None:
        for child in {one.child.lstrip("/") for one in transforms} - self._placed:
            self._placed.add(child)
            self._fusion.transforms.remove(child)
        self._fusion.add_transforms(transforms)

    def _is_placed(self, transform: Transform) -> bool:
        return transform.child.lstrip("/") in self._placed


TARGET_OUTPUTS: dict[str, tuple[str, Callable[[MessageFactory, TargetList], Message]]] = {
    "targets": ("litter_msgs/msg/TargetArray", write_targets),
    "detections_3d": ("vision_msgs/msg/Detection3DArray", write_detections_3d),
    "markers": ("visualization_msgs/msg/MarkerArray", write_markers),
}
"""The type and the writer of each topic that is made from `Fusion.targets`."""
