"""The one result type. Every segmenter returns it, so fusion, drawing and scoring know no model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import cv2
import numpy as np
from numpy.typing import NDArray

from litter_perception.arrays import Floats, Mask, Pixels
from litter_perception.geometry.sonar import SonarView

BACKGROUND = "background"

Handling = Literal["collect", "hazard", "inspect"]


class Box(NamedTuple):
    """Whole pixels; `x` and `y` are the top left one."""

    x: int
    y: int
    width: int
    height: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    def intersection(self, other: Box) -> Box | None:
        x, y = max(self.x, other.x), max(self.y, other.y)
        width = min(self.x + self.width, other.x + other.width) - x
        height = min(self.y + self.height, other.y + other.height) - y
        return Box(x, y, width, height) if width > 0 and height > 0 else None


@dataclass(frozen=True, eq=False)
class Region:
    """A mask cut to its box, so that memory follows the object's size and not the frame's."""

    box: Box
    mask: Mask

    def __post_init__(self) -> None:
        if self.mask.dtype != np.bool_ or self.mask.shape != (self.box.height, self.box.width):
            raise ValueError(
                f"expected a bool mask that fills {self.box}, "
                f"got {self.mask.dtype} of shape {self.mask.shape}"
            )

    @classmethod
    def from_mask(cls, mask: Mask, x: int = 0, y: int = 0) -> Region | None:
        """Cuts a mask whose top left pixel lies at (x, y) to its content; None if it is empty."""
        box = Box(*cv2.boundingRect(np.ascontiguousarray(mask).view(np.uint8)))
        if box.width == 0:
            return None
        return cls(box._replace(x=box.x + x, y=box.y + y), mask[box.slices].copy())

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    def pixels(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Rows and columns in the frame."""
        rows, columns = np.nonzero(self.mask)
        return rows + self.box.y, columns + self.box.x

    def full_mask(self, width: int, height: int) -> Mask:
        mask = np.zeros((height, width), dtype=bool)
        mask[self.box.slices] = self.mask
        return mask

    def overlap(self, other: Region) -> int:
        """The number of pixels in both."""
        shared = self.box.intersection(other.box)
        if shared is None:
            return 0
        return int(np.count_nonzero(self._within(shared) & other._within(shared)))

    def iou(self, other: Region) -> float:
        overlap = self.overlap(other)
        return overlap / (self.area + other.area - overlap) if overlap else 0.0

    def _within(self, box: Box) -> Mask:
        return self.mask[box._replace(x=box.x - self.box.x, y=box.y - self.box.y).slices]


@dataclass(frozen=True, eq=False)
class Instance:
    """One object in one frame or ping."""

    region: Region
    class_index: int
    score: float
    """Confidence, from 0 to 1, that ranks instances and is compared with the threshold."""
    class_scores: Floats
    """A probability for each of the segmentation's classes; the first is the background's."""
    looked_ns: int = 0
    """The stamp of the frame in which a model last looked at this object."""
    carried: bool = False
    """Whether the mask was only moved here from that frame. A carried mask is no evidence."""
    id: int = 0
    """Stays the same from frame to frame of a video; 0 where nothing is followed."""
    kind: str = ""
    """What item it is, such as `bottle`, beside its class; empty if not known."""
    pointed_out: bool = False
    """Whether a pilot pointed at it."""


@dataclass(frozen=True, eq=False)
class Segmentation:
    """All instances of one frame or ping, in the input's own pixels."""

    width: int
    height: int
    classes: tuple[str, ...]
    """Names by index. The first is always `background`."""
    instances: tuple[Instance, ...] = ()
    not_litter: frozenset[str] = frozenset()
    """Classes that are masked but are never debris, such as `wall` or `animal`."""
    stamp_ns: int = 0
    frame_id: str = ""
    carried: bool = False
    """Whether no model looked at this frame, so that a missing instance proves nothing."""
    blind: bool = False
    """Whether the input showed nothing (dark, blown out, silt), which proves nothing either."""
    sonar: SonarView | None = None
    """Where the pixels of a ping lie; None for a camera, or a sonar of unknown geometry."""
    handlings: tuple[Handling | None, ...] = ()
    """For each class, the most that a target of it may be. Where unstated, its name decides."""

    def __post_init__(self) -> None:
        if self.classes[:1] != (BACKGROUND,) or len(self.classes) > 256:
            raise ValueError(f"expected '{BACKGROUND}' and up to 255 classes, got {self.classes}")
        if self.handlings and (
            len(self.handlings) != len(self.classes)
            or not set(self.handlings) <= {None, *get_args(Handling)}
        ):
            raise ValueError(f"expected a handling for each class, got {self.handlings}")
        frame = Box(0, 0, self.width, self.height)
        for instance in self.instances:
            box = instance.region.box
            if frame.intersection(box) != box:
                raise ValueError(f"{box} leaves the {self.width}x{self.height} frame")
            if not 0 < instance.class_index < len(self.classes):
                raise ValueError(f"class {instance.class_index} is not among {self.classes}")
            if instance.class_scores.shape != (len(self.classes),):
                raise ValueError(
                    f"expected {len(self.classes)} class scores, got {instance.class_scores.shape}"
                )
            if not 0 <= instance.score <= 1 or not np.isfinite(instance.class_scores).all():
                raise ValueError(f"expected probabilities, got a score of {instance.score}")

    def label(self, instance: Instance) -> str:
        return self.classes[instance.class_index]

    @property
    def litter(self) -> tuple[Instance, ...]:
        return tuple(one for one in self.instances if self.label(one) not in self.not_litter)

    def class_mask(self) -> Pixels:
        """The class index of each pixel; 0 is none."""
        return self._paint([one.class_index for one in self.instances], np.uint8)

    def instance_mask(self) -> NDArray[np.uint16]:
        """Each pixel's position in `instances`, counted from 1; 0 is none."""
        return self._paint(list(range(1, len(self.instances) + 1)), np.uint16)

    def _paint(self, values: list[int], dtype: type[np.generic]) -> NDArray:
        canvas = np.zeros((self.height, self.width), dtype)
        # The surer instance wins where two overlap.
        for instance, value in sorted(
            zip(self.instances, values, strict=True), key=lambda pair: pair[0].score
        ):
            canvas[instance.region.box.slices][instance.region.mask] = value
        return canvas
