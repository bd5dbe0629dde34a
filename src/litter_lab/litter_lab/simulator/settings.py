"""Everything that decides a dive. The same settings always give the same dive."""

from typing import Literal, get_args

from pydantic import Field, model_validator

from litter_lab.simulator.worlds import WorldName
from litter_perception.settings import Settings


class DiveSettings(Settings):
    seed: int = Field(default=0, ge=0, description="Chooses the scene, the path and the noise.")
    world: WorldName = Field(
        default="level", description=f"What is surveyed: {', '.join(get_args(WorldName))}."
    )
    duration_s: float = Field(
        default=60.0, ge=1, le=600, description="A longer survey meets more litter."
    )
    approach: Literal["none", "bottle", "can", "tire", "rope", "chain", "bag"] = Field(
        default="none",
        description="Close in on one such object, from 3 m to 0.2 m, instead of surveying.",
    )
    litter: bool = Field(
        default=True, description="Whether there is litter among the rocks and fish."
    )
    turbidity: float = Field(
        default=0.2, ge=0, le=2, description="0 is clear; 1 hides things past 3 m."
    )
    camera_hz: float = Field(default=10.0, ge=0.1, le=60, description="Frames a second.")
    sonar_hz: float = Field(default=6.0, ge=0.1, le=30, description="Pings a second.")
    width: int = Field(default=960, ge=64, le=3840, description="Of the camera's image, in pixels.")
    height: int = Field(
        default=540, ge=48, le=2160, description="Of the camera's image, in pixels."
    )
    sonar_fan_deg: float = Field(
        default=30.0, ge=10, le=140, description="The sonar's horizontal opening."
    )
    sonar_beams: int = Field(default=128, ge=16, le=1024, description="Beams across that opening.")
    drift: float | None = Field(
        default=None,
        ge=0,
        le=0.2,
        description="Odometry's error for each metre moved, in place of the world's own.",
    )
    mount_error_deg: tuple[float, float, float] = Field(
        default=(0.0, 0.0, 0.0),
        description="Roll, pitch and yaw of the real sonar in the frame that /tf_static gives it.",
    )
    sonar_delay_s: float = Field(
        default=0.0,
        ge=-10,
        le=10,
        description="How much later than its true time each ping is stamped.",
    )

    @model_validator(mode="after")
    def _check_approach(self) -> "DiveSettings":
        if self.approach != "none" and not self.litter:
            raise ValueError(f"a dive without litter has no {self.approach} to approach")
        if self.approach != "none" and self.world != "level":
            raise ValueError(f"an approach is flown in the world 'level', not '{self.world}'")
        return self


DEMO_DIVE = DiveSettings(duration_s=20.0)
"""Long enough to meet every kind of litter."""
