"""The settings of fusion."""

import math
from typing import Literal

from pydantic import Field, field_validator

from litter_perception.settings import Settings

MOUNTING_FORM = "parent child x y z roll pitch yaw"
EXCLUSION_FORM = "frame x y z size_x size_y size_z"


class FusionSettings(Settings):
    target_frame: str = Field(
        "odom",
        min_length=1,
        description="The frame of the targets, with Z up or down. The vehicle's own frame gives "
        "short-lived targets without odometry.",
    )
    vehicle_frame: str = Field("base_link", min_length=1, description="The vehicle's own frame.")
    mountings: tuple[str, ...] = Field(
        (),
        description=f"Fixed transforms, each `{MOUNTING_FORM}` in metres and radians. "
        "They take the place of TF's for the same child.",
    )
    exclusions: tuple[str, ...] = Field(
        (),
        description="Boxes in which nothing is a target (gripper, basket), each "
        f"`{EXCLUSION_FORM}` in metres.",
    )
    approval: Literal["auto", "pilot"] = Field(
        "auto", description="With `pilot`, only targets that a pilot has confirmed are `collect`."
    )
    gripper_pitch_deg: float = Field(
        90.0,
        ge=0.0,
        le=90.0,
        description="How steeply the gripper approaches: 90 is from above, and 0 is level.",
    )
    gripper_opening_m: float = Field(
        0.0, ge=0.0, le=5.0, description="Anything wider gets no valid grasp. 0 sets no limit."
    )
    sonar_on_edge: bool = Field(
        False, description="The fan is upright on purpose, and not by a mistake in its axes."
    )
    camera_axes: Literal["auto", "optical", "flu", "frd"] = Field(
        "auto",
        description="The axes of the image's frame: optical, forward-left-up or "
        "forward-right-down. `auto` takes optical and refuses a frame that does not look it.",
    )
    camera_rectified: bool = Field(
        False,
        description="The image is undistorted already. Set by itself for a camera topic named "
        "`image_rect…`.",
    )
    port_refractive_index: float = Field(
        1.0,
        ge=1.0,
        le=1.5,
        description="1.34 corrects an in-air calibration for a flat port in sea water. "
        "1 suits a dome, or a calibration made under water.",
    )
    camera_time_offset_s: float = Field(
        0.0, ge=-86400.0, le=86400.0, description="Added to the camera's stamps."
    )
    sonar_time_offset_s: float = Field(
        0.0, ge=-86400.0, le=86400.0, description="Added to the sonar's stamps."
    )
    mounting_error_rad: float = Field(
        0.005, ge=0.0, le=0.2, description="How far a sensor may point from where TF says (1σ)."
    )
    drift_per_m: float = Field(
        0.01, ge=0.0, le=0.5, description="Odometry's error as a share of the distance travelled."
    )
    seabed_slope: float = Field(
        0.15,
        ge=0.0,
        le=1.0,
        description="How steep the seabed may be, as rise over run (1σ), until it is measured.",
    )
    max_range_m: float = Field(
        10.0, gt=0.0, le=200.0, description="The camera ranges nothing farther than this."
    )
    label_table: str = Field(
        "", description="A YAML file of what labels mean, which is asked before the shipped one."
    )
    transform_wait_s: float = Field(
        0.5, ge=0.0, le=5.0, description="How long a segmentation waits for its transform."
    )
    history_s: float = Field(
        10.0, ge=1.0, le=25.0, description="How late a keyframe may arrive and still be applied."
    )
    silent_after_s: float = Field(
        3.0, gt=0.0, le=600.0, description="A sensor that sends nothing for this long is silent."
    )
    max_tracks: int = Field(
        500,
        ge=10,
        le=20000,
        description="The most targets in one list: hazards and the nearest. The others are kept.",
    )
    publish_hz: float = Field(15.0, gt=0.0, le=100.0, description="The rate of `targets`.")
    state_file: str = Field(
        "auto",
        min_length=1,
        description="Where the node keeps targets and decisions. `auto` is a file for each "
        "namespace under `$ROS_HOME/litter`; `none` keeps nothing.",
    )
    mark_lifetime_s: float = Field(
        3600.0,
        gt=0.0,
        description="After a longer stop nothing is restored, as a new dive has new odometry.",
    )

    @property
    def rides_on_vehicle(self) -> bool:
        """Whether targets are relative to the vehicle, as they must be without odometry."""
        return self.target_frame == self.vehicle_frame

    @field_validator("target_frame", "vehicle_frame")
    @classmethod
    def _drop_slash(cls, frame: str) -> str:
        return frame.lstrip("/")

    @field_validator("mountings")
    @classmethod
    def _check_mountings(cls, lines: tuple[str, ...]) -> tuple[str, ...]:
        for line in lines:
            split_line(line, MOUNTING_FORM)
        return lines

    @field_validator("exclusions")
    @classmethod
    def _check_exclusions(cls, lines: tuple[str, ...]) -> tuple[str, ...]:
        if any(min(split_line(line, EXCLUSION_FORM)[1][3:]) <= 0 for line in lines):
            raise ValueError("a box's sizes must be positive")
        return lines


def split_line(line: str, form: str) -> tuple[list[str], list[float]]:
    """The frame names that begin a mounting or an exclusion, and the six numbers that end it."""
    words = line.split()
    try:
        numbers = [float(word) for word in words[-6:]]
    except ValueError:
        numbers = [math.nan]
    if len(words) != len(form.split()) or not all(map(math.isfinite, numbers)):
        raise ValueError(f"expected '{form}', got '{line}'")
    return [word.lstrip("/") for word in words[:-6]], numbers
