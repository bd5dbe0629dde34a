"""One reading of an altimeter."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Altitude:
    range_m: float
    """To the seabed, along X of its frame as `sensor_msgs/Range` has it."""
    stamp_ns: int
    frame_id: str
    vertical: bool = False
    """The range is straight down from the frame's origin, however it is turned, as a DVL's is."""
