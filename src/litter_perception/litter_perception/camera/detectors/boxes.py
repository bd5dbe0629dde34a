"""What a detector found, before it has an outline."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from litter_perception.camera.scoring import labelled
from litter_perception.frame import Frame
from litter_perception.segmentation import Box, Instance, Region

USUAL_THRESHOLD = 0.25
"""Ultralytics' own, so that users see here what they see there."""


@dataclass(frozen=True)
class Detection:
    corners_px: tuple[float, float, float, float]
    """Left, top, right and bottom. They may lie outside the frame."""
    label: str
    score: float

    def box(self, width: int, height: int) -> Box | None:
        """Its pixels within the frame; None if it has none."""
        left, top, right, bottom = np.clip(self.corners_px, 0, (width, height) * 2).round()
        if right <= left or bottom <= top:
            return None
        return Box(int(left), int(top), int(right - left), int(bottom - top))

    def instance(self, region: Region, classes: Sequence[str]) -> Instance:
        return labelled(region, classes, self.label, self.score)


@dataclass(frozen=True)
class Detections:
    """All of one frame."""

    stamp_ns: int
    found: tuple[Detection, ...]


@dataclass(frozen=True, eq=False)
class DetectedFrame(Frame):
    """A frame that another node has looked at already."""

    found: tuple[Detection, ...] = ()


def box_iou(first: Box, second: Box) -> float:
    shared = first.intersection(second)
    if shared is None:
        return 0.0
    first_px, second_px, shared_px = (one.width * one.height for one in (first, second, shared))
    return shared_px / (first_px + second_px - shared_px)
