"""Each node's settings: its stage's, plus where its input comes from and how it is run."""

from typing import Any

from pydantic import Field

from litter_perception.camera.settings import CameraSettings
from litter_perception.enhance.settings import EnhancerSettings
from litter_perception.fusion.settings import FusionSettings
from litter_perception.settings import Settings
from litter_perception.sonar.settings import SonarSettings

OFF = "none"
"""Turns a topic or a model off. YAML reads `off` as a boolean, and launch refuses an empty one."""

ROS_NAME = r"[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*"


def _topic(default: str, what: str) -> Any:
    return Field(default, pattern=f"^/?{ROS_NAME}$", description=f"{what}; `none` turns it off.")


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


class _CameraInput(SensorSettings):
    topic: str = _topic("/camera/image_raw", "The camera's `Image` or `CompressedImage`")
    # Camera work takes what sonar and fusion leave, so that they stay prompt during a keyframe.
    niceness: int = _niceness(5)


class EnhancerNodeSettings(_CameraInput, EnhancerSettings):
    pass


class CameraNodeSettings(_CameraInput, CameraSettings):
    pass


class SonarNodeSettings(SensorSettings, SonarSettings):
    topic: str = _topic("/sonar/image", "The sonar's `ProjectedSonarImage` or `Image`")


class FusionNodeSettings(NodeSettings, FusionSettings):
    camera_info_topic: str = _topic("/camera/camera_info", "The camera's `CameraInfo`")
    altitude_topic: str = _topic("/altitude", "Height above the seabed, as a `Range`")


NODE_SETTINGS: dict[str, type[NodeSettings]] = {
    "enhancer": EnhancerNodeSettings,
    "camera_segmenter": CameraNodeSettings,
    "sonar_segmenter": SonarNodeSettings,
    "fusion": FusionNodeSettings,
}
