"""The named worlds: what the bottom is like, what lies on it, and how the vehicle passes over."""

from dataclasses import dataclass
from typing import Literal

WorldName = Literal["level", "slope", "hummocks", "quay", "stony", "surge", "clutter", "revisit"]


@dataclass(frozen=True)
class World:
    terrain: Literal["level", "ridge", "hummocks"] = "level"
    mottle: float = 1.0
    """The contrast between patches of sediment, relative to plain sand's."""
    route: Literal["line", "out and back", "along a quay"] = "line"
    speed_m_s: float = 0.3
    altitude_m: float = 0.92
    litter: tuple[str, ...] = ("bottle", "can", "tire", "rope", "chain", "bag")
    litter_spacing_m: float = 0.72
    neighbours: int = 0
    """The most pieces that lie a few centimetres from each of those."""
    half_buried: float = 0.0
    """The share of the bottles, cans and tires."""
    stones_per_m: float = 0.0
    hovering_fish_per_m: float = 0.0
    surge_m: float = 0.0
    """How far the water moves to each side. The vehicle goes with it, and so do some bags."""
    drift: float = 0.005
    fix_period_s: float | None = None
    """How often a position fix takes the drift out of the odometry, in one step."""


WORLDS: dict[WorldName, World] = {
    "level": World(),
    "slope": World(terrain="ridge"),
    "hummocks": World(terrain="hummocks", mottle=2.5),
    "quay": World(route="along a quay", altitude_m=1.15, hovering_fish_per_m=0.15),
    "stony": World(mottle=2.5, half_buried=0.5, stones_per_m=5),
    "surge": World(surge_m=0.2, hovering_fish_per_m=0.7),
    "clutter": World(
        litter=("bucket", "sheet", "standing bottle", "bottle", "can", "bag", "rope"),
        litter_spacing_m=1.2,
        neighbours=2,
        half_buried=0.25,
    ),
    "revisit": World(route="out and back", speed_m_s=0.45, drift=0.02, fix_period_s=20),
}
