"""What a user can set of the enhancer."""

from pydantic import Field

from litter_perception.inference.runtime import InferenceSettings

BUILT_IN_MODELS = ("none", "classical", "realtime", "puie")


class EnhancerSettings(InferenceSettings):
    model: str = Field(
        "realtime",
        min_length=1,
        description="`none`, `classical`, `realtime`, `puie`, or a folder that "
        "`litter train enhancer` wrote.",
    )
    smoothing_s: float = Field(
        0.5,
        ge=0,
        le=10,
        description="Time constant with which the correction follows the scene; 0 treats each "
        "frame alone.",
    )
    samples: int = Field(
        0,
        ge=0,
        le=64,
        description="For `puie`: 0 gives the most probable picture, 1 a variant, and more the "
        "mean of that many variants.",
    )
    seed: int = Field(0, ge=0, description="For `puie`: chooses the variants.")
