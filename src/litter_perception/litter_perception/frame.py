"""A decoded camera picture with its time and place."""

from dataclasses import dataclass

from litter_perception.arrays import Pixels


@dataclass(frozen=True, eq=False)
class Frame:
    image_bgr: Pixels
    stamp_ns: int = 0
    frame_id: str = ""
