"""What every camera model is given and returns. Time, tiles and thresholds are not its concern."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from litter_perception.arrays import Floats, Mask, Pixels
from litter_perception.camera.regions import cell_cover
from litter_perception.segmentation import Handling, Instance, Region


@dataclass(frozen=True, eq=False)
class Hints:
    """What is known of a frame beforehand. A model is free to use none of it."""

    ignored: Mask | None = None
    """The pixels whose instances will be thrown away."""
    settled: tuple[Instance, ...] = ()
    """Earlier candidates, moved to this image, whose label another look would not change.
    A candidate that takes over the label of one keeps its `id`."""
    pointed: Region | None = None
    """An outline that a pilot drew. A model that can name it gives just that candidate, as litter,
    however low its score."""


@dataclass(frozen=True, eq=False)
class Look:
    candidates: tuple[Instance, ...] = ()
    """In the image's pixels, with those that score under the threshold."""
    heat: Floats | None = None
    """Where the model suspected litter, from 0 to 1, on any grid that spans the image."""
    points_xy: Floats = field(default_factory=lambda: np.zeros((0, 2)))
    """The pixels that SAM was prompted with."""
    background_points_xy: Floats = field(default_factory=lambda: np.zeros((0, 2)))


def describe(features: Floats, regions: Sequence[Region], width: int, height: int) -> Floats:
    """A unit vector for each region, from patches on a grid that spans the image."""
    rows, columns, depth = features.shape
    covers = np.array([cell_cover(one, width, height, rows, columns) for one in regions])
    # Squared, so that patches on the outline, which are half seabed, count for little.
    sums = covers.reshape(-1, rows * columns) ** 2 @ features.reshape(-1, depth)
    return (sums / np.linalg.norm(sums, axis=1, keepdims=True)).astype(np.float32)


class CameraModel(Protocol):
    @property
    def classes(self) -> tuple[str, ...]: ...

    @property
    def not_litter(self) -> frozenset[str]: ...

    @property
    def handlings(self) -> tuple[Handling | None, ...]:
        """As in `Segmentation`; empty leaves it to the names of the classes."""

    @property
    def threshold(self) -> float:
        """The lowest score that is reported unless the user sets another."""

    @property
    def every_frame(self) -> bool:
        """Whether it is cheap enough to look at each frame of a video."""

    def look(self, image_bgr: Pixels, hints: Hints) -> Look: ...
