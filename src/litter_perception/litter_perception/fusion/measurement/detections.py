"""What one look of either sensor measured, in the one form that the tracker takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from litter_perception.arrays import Array, Floats, Mask
from litter_perception.fusion.geometry.fields_of_view import FieldOfView
from litter_perception.fusion.geometry.viewpoint import (
    BEARING,
    ELEVATION,
    RANGE,
    Viewpoint,
)
from litter_perception.segmentation import Instance

Sensor = Literal["camera", "sonar"]
MEASURED = {"camera": [BEARING, ELEVATION], "sonar": [RANGE, BEARING]}
GUESSED = {"camera": RANGE, "sonar": ELEVATION}
WIDTH_DIRECTIONS = 4


@dataclass(frozen=True, eq=False)
class Detections:
    """A row for each instance."""

    sensor: Sensor
    header_ns: int
    """The stamp of the frame or ping, without the sensor's time offset."""
    field: FieldOfView
    instances: Sequence[Instance]
    spherical: Floats
    """Range, bearing and elevation of the object's centre. One of them is only guessed."""
    sigma: Floats
    """Their standard deviations, in metres and radians."""
    ranged: Mask
    """False where the range is a mere placeholder, with not even the seabed behind it."""
    spans: Floats
    """How far the mask reaches in each of the three."""
    size_rad: Floats
    cut: Mask
    """Whether the object runs past the edge of the view, so that its centre is elsewhere."""
    labels: list[dict[str, float]]
    """The probability of each class of litter; empty for what is not litter."""

    def __len__(self) -> int:
        return len(self.spherical)

    @property
    def viewpoint(self) -> Viewpoint:
        return self.field.viewpoint


class Rays(NamedTuple):
    """A camera's lines of sight, as views of a table of any leading shape."""

    origin_m: Floats
    direction: Floats
    drift_m: Floats
    sigma_rad: Floats
    cut: Floats
    """1 where the mask runs off the picture, and else 0."""
    beyond: Floats
    """See `Silhouettes`."""
    widths_rad: Floats
    """Of the outline, along each of `width_normals`."""

    @classmethod
    def of(cls, table: Floats) -> "Rays":
        drift_m, sigma_rad, cut = (table[..., index] for index in range(6, 9))
        vectors = table[..., 9:11], table[..., 11:]
        return cls(table[..., :3], table[..., 3:6], drift_m, sigma_rad, cut, *vectors)


class Echoes(NamedTuple):
    """A sonar's arcs, likewise."""

    origin_m: Floats
    port: Floats
    """The normal of the plane in which the arc lies."""
    drift_m: Floats
    range_sigma_m: Floats
    port_sigma_m: Floats
    range_m: Floats

    @classmethod
    def of(cls, table: Floats) -> "Echoes":
        return cls(table[..., :3], table[..., 3:6], *(table[..., index] for index in range(6, 10)))


RAY_COLUMNS, ECHO_COLUMNS = 11 + WIDTH_DIRECTIONS, 10


def tabulate(viewpoint: Viewpoint, directions: Floats, *columns: Array) -> Floats:
    """A table of `Rays` or `Echoes`, from the fields that follow `drift_m`."""
    count = len(directions)
    origins_m = np.broadcast_to(viewpoint.origin_m, (count, 3))
    return np.column_stack([origins_m, directions, np.full(count, viewpoint.drift_m), *columns])


def width_normals(directions: Floats) -> Floats:
    """`[...][normal]`: unit vectors square to each line of sight, of which the first is level."""
    x, y, z = directions[..., 0] + 1e-9, directions[..., 1], directions[..., 2]
    level = np.hypot(x, y)
    across = np.stack([-y / level, x / level, np.zeros_like(x)], -1)[..., None, :]
    upward = np.stack([-z * x / level, -z * y / level, level], -1)[..., None, :]
    angles = np.arange(WIDTH_DIRECTIONS)[:, None] * np.pi / WIDTH_DIRECTIONS
    return np.cos(angles) * across + np.sin(angles) * upward
