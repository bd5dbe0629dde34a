"""Small segmentations whose every pixel is known."""

import numpy as np

from litter_perception.geometry.sonar import PolarGrid, SonarView
from litter_perception.segmentation import Box, Instance, Region, Segmentation

RING = np.array([[1, 1, 1, 1], [1, 0, 0, 1], [1, 1, 1, 1]], bool)


def polar_segmentation():
    """A tire, which is a ring at (2, 5), and a wall along the top of an 8x10 ping."""
    tire = Instance(
        Region(Box(2, 5, 4, 3), RING), 1, 0.9, np.float32([0, 0.75, 0.25]), 11_000_000_007, True, 4
    )
    wall = Instance(Region(Box(0, 0, 8, 1), np.ones((1, 8), bool)), 2, 0.8, np.float32([0, 0, 1]))
    view = SonarView(
        PolarGrid(np.linspace(1, 4, 10), np.linspace(0.2, -0.2, 8)),
        "z_forward",
        0.25,
        np.arange(6, dtype=np.uint8).reshape(3, 2),
        (1.0, 4.0),
        (-0.2, 0.2),
    )
    return Segmentation(
        width=8,
        height=10,
        classes=("background", "tire", "wall"),
        instances=(tire, wall),
        not_litter=frozenset({"wall"}),
        stamp_ns=12_000_000_034,
        frame_id="sonar",
        sonar=view,
    )
