"""What every camera model is given and returns. Time, tiles and thresholds are not its concern."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from litter_perception.arrays import Floats, Mask, Pixels
from litter_perception.segmentation import Instance


@dataclass(frozen=True, eq=False)
class Hints:
    """What may save a model work. It is free to use none of it."""

    ignored: Mask | None = None
    """The pixels whose instances will be thrown away."""
    settled: tuple[Instance, ...] = ()
    """Earlier candidates, moved to this image, whose label another look would not change.
    A candidate that takes over the label of one keeps its `id`."""


@dataclass(frozen=True, eq=False)
class Look:
    candidates: tuple[Instance, ...] = ()
    """In the image's pixels, with those that score under the threshold."""
    heat: Floats | None = None
    """Where the model suspected litter, from 0 to 1, on any grid that spans the image."""
    points_xy: Floats = field(default_factory=lambda: np.zeros((0, 2)))
    """The pixels that SAM was prompted with."""
    background_points_xy: Floats = field(default_factory=lambda: np.zeros((0, 2)))


class CameraModel(Protocol):
    @property
    def classes(self) -> tuple[str, ...]: ...

    @property
    def not_litter(self) -> frozenset[str]: ...

    @property
    def threshold(self) -> float:
        """The lowest score that is reported unless the user sets another."""

    @property
    def every_frame(self) -> bool:
        """Whether it is cheap enough to look at each frame of a video."""

    def look(self, image_bgr: Pixels, hints: Hints) -> Look: ...
