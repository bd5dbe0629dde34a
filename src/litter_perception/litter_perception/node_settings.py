"""Each node's settings: its stage's, plus where its input comes from and how it is run."""

from typing import Any, Literal

from pydantic import Field, field_validator

from litter_perception.camera.settings import CameraSettings
from litter_perception.enhance.settings import EnhancerSettings
from litter_perception.fusion.settings import FusionSettings
from litter_perception.geometry.joints import JOINT_FORM, Joint
from litter_perception.settings import OFF, Settings, topic_field
from litter_perception.sonar.settings import SonarSettings


def _niceness(default: int) -> Any:
    return Field(
        default, ge=0, le=19, description="How readily the node yields the CPU, as for `nice`."
    )


class NodeSettings(Settings):
    autostart: bool = Field(
        True, description="Configure and activate at start, without a lifecycle manager."
    )
    niceness: int = _niceness(0)


class SensorSettings(NodeSettings):
    topic: str
    stamp_on_arrival: bool = Field(
        False, description="Use the time of arrival, for a driver whose stamps are wrong or zero."
    )
    frame_id: str = Field(
        "", description="Takes the place of the messages' own, for a driver that leaves it empty."
    )


class _CameraInput(SensorSettings):
    topic: str = topic_field("/camera/image_raw", "The camera's pictures, or its H.264 or H.265")
    # Camera work takes what sonar and fusion leave, so that they stay prompt during a keyframe.
    niceness: int = _niceness(5)


class EnhancerNodeSettings(_CameraInput, EnhancerSettings):
    pass


class CameraNodeSettings(_CameraInput, CameraSettings):
    pass


class SonarNodeSettings(SensorSettings, SonarSettings):
    topic: str = topic_field("/sonar/image", "The sonar's `ProjectedSonarImage` or `Image`")


class FusionNodeSettings(NodeSettings, FusionSettings):
    camera_info_topic: str = topic_field("/camera/camera_info", "The camera's `CameraInfo`")
    camera_calibration: str = Field(
        OFF, description="A YAML file of `camera_calibration`, to use in place of `CameraInfo`."
    )
    altitude_topic: str = topic_field(
        "/altitude", "Height above the seabed: a `Range`, a DVL's message or a float"
    )
    altitude_frame: str = Field(
        "",
        description="Takes the place of the altitude's `frame_id`. `vehicle_frame` means straight "
        "down from the vehicle.",
    )
    tf_topic: str = topic_field("/tf", "TF, with its fixed part on the same name plus `_static`")
    pose_topic: str = topic_field(
        OFF, "The vehicle's `Odometry` or `PoseStamped`, to use in place of TF's pose"
    )
    joints_topic: str = topic_field("/joint_states", "The `JointState` that moves `joints`")
    joints: tuple[str, ...] = Field(
        (),
        description=f"Hinges that TF lacks, such as a camera's tilt, each `{JOINT_FORM}`. "
        "The axis is x, y or z, or such as -y.",
    )
    sensors_off: tuple[Literal["camera", "sonar"], ...] = Field(
        (), description="Reported as `off`. The launchers set it for each topic that is `none`."
    )

    def topics(self) -> dict[str, str]:
        """What fusion reads of the vehicle besides TF, by role."""
        return {
            "camera_info": self.camera_info_topic if self.camera_calibration == OFF else OFF,
            "altitude": self.altitude_topic,
            "pose": self.pose_topic,
            "joints": self.joints_topic if self.joints else OFF,
        }

    @field_validator("joints")
    @classmethod
    def _check_joints(cls, lines: tuple[str, ...]) -> tuple[str, ...]:
        for line in lines:
            Joint.parse(line)
        return lines


NODE_SETTINGS: dict[str, type[NodeSettings]] = {
    "enhancer": EnhancerNodeSettings,
    "camera_segmenter": CameraNodeSettings,
    "sonar_segmenter": SonarNodeSettings,
    "fusion": FusionNodeSettings,
}
