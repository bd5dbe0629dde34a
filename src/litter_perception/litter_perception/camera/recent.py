"""The last few seconds of video, for a pilot who points at what was on the screen."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from litter_perception.arrays import Pixels
from litter_perception.camera.networks.resample import halved
from litter_perception.camera.regions import warp_positive
from litter_perception.errors import InputError
from litter_perception.frame import Frame
from litter_perception.segmentation import Box, Region
from litter_perception.stamps import NS_PER_S

KEPT_S = 5
MAX_FRAMES = 150
MAX_SIDE_PX = 960
"""SAM and DINOv2 see less than half of this."""


@dataclass(frozen=True, eq=False)
class SmallFrame:
    image_bgr: Pixels
    stamp_ns: int
    frame_id: str
    size: tuple[int, int]
    """The width and height that the camera gave."""

    @classmethod
    def of(cls, frame: Frame) -> "SmallFrame":
        image_bgr = frame.image_bgr
        while max(image_bgr.shape[:2]) > MAX_SIDE_PX and min(image_bgr.shape[:2]) > 1:
            image_bgr = halved(image_bgr)
        return cls(image_bgr, frame.stamp_ns, frame.frame_id, size_of(frame.image_bgr))


class RecentFrames:
    """One thread may add while others look up."""

    def __init__(self) -> None:
        self._frames: deque[SmallFrame] = deque(maxlen=MAX_FRAMES)

    def add(self, frame: SmallFrame) -> None:
        self._frames.append(frame)
        while not 0 <= frame.stamp_ns - self._frames[0].stamp_ns <= KEPT_S * NS_PER_S:
            self._frames.popleft()

    def at(self, stamp_ns: int, tolerance_ns: int = 0) -> SmallFrame:
        frames = reversed(self._frames.copy())
        nearest = min(frames, key=lambda one: abs(one.stamp_ns - stamp_ns), default=None)
        if nearest is None or abs(nearest.stamp_ns - stamp_ns) > tolerance_ns:
            raise InputError(f"that frame is not among the camera's last {KEPT_S} s; point again")
        return nearest


def size_of(image_bgr: Pixels) -> tuple[int, int]:
    return image_bgr.shape[1], image_bgr.shape[0]


def rescaled(region: Region, old: tuple[int, int], new: tuple[int, int]) -> Region | None:
    """A region of a frame of the size `old`, in that frame at the size `new`."""
    if old == new:
        return region
    scale, box = np.divide(new, old), region.box
    origin_px = scale * np.subtract(box[:2], 1) + (scale - 1) / 2
    signed = np.pad(region.mask, 1).astype(np.float32) - 0.5
    inside = Box(1, 1, box.width, box.height)
    return warp_positive(signed, inside, np.column_stack([np.diag(scale), origin_px]), *new)
