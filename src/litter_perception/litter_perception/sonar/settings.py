"""The settings of the sonar stage."""

from pydantic import Field

from litter_perception.inference.runtime import InferenceSettings

DEFAULT_MAX_TILES = 24
SHIPPED_MODEL = "debris"
HIGHLIGHTS_MODEL = "highlights"


class SonarSettings(InferenceSettings):
    model: str = Field(
        SHIPPED_MODEL,
        min_length=1,
        description="`debris` (the shipped network), `highlights` (untrained: a clear echo with a "
        "shadow), or a folder from `litter train sonar`.",
    )
    profile: str = Field(
        "generic",
        min_length=1,
        description="What messages do not say about the sonar: `generic`, `aris3000`, `oculus`, "
        "`gemini`, `simulator`, or a YAML file.",
    )
    threshold: float = Field(
        0.7,
        ge=0,
        le=1,
        description="The lowest score that is published. At 1 no model runs, and "
        "the echoes only range what the camera finds.",
    )
    max_tiles: int = Field(
        DEFAULT_MAX_TILES,
        ge=1,
        le=64,
        description="Network passes for one ping, past which it is viewed at a coarser scale. "
        "A fan always takes one for each 32°.",
    )
    sound_speed_m_s: float = Field(
        0.0,
        ge=0,
        le=2000,
        description="The water's true speed of sound, which corrects the ranges of pings that "
        "state the speed they assumed; 0 trusts the sonar.",
    )
