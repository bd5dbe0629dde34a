"""SAM for those who come with a box or a point: a user's detector, and the pilot."""

import threading
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from litter_perception.arrays import Pixels
from litter_perception.camera.networks.sam import Sam
from litter_perception.inference.runtime import Runtime
from litter_perception.segmentation import Box, Region

MAX_BOXES = 32
"""Each costs a pass of SAM's decoder. Later ones keep their rectangles."""
MIN_SPAN = 0.3
"""The share of a box that the box around its outline must fill."""


class Outliner:
    """Any thread may call it. SAM is loaded when first needed."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._in_use = threading.Lock()

    @cached_property
    def sam(self) -> Sam:
        return Sam(self._runtime)

    def at_point(self, image_bgr: Pixels, x: float, y: float) -> Region | None:
        with self._in_use:
            return self.sam.region_at(image_bgr, x, y)

    def in_boxes(self, image_bgr: Pixels, boxes: Sequence[Box]) -> list[Region]:
        """An outline within each box; the whole box where SAM finds none."""
        with self._in_use:
            outlines = self.sam.regions_in_boxes(image_bgr, boxes[:MAX_BOXES]) if boxes else []
        outlines += [None] * (len(boxes) - len(outlines))
        return [_within(box, outline) for box, outline in zip(boxes, outlines, strict=True)]


def _within(box: Box, outline: Region | None) -> Region:
    """The part of an outline that lies in a box; the whole box if that is only a scrap."""
    if outline and (shared := outline.box.intersection(box)):
        part = shared._replace(x=shared.x - outline.box.x, y=shared.y - outline.box.y)
        region = Region.from_mask(outline.mask[part.slices], shared.x, shared.y)
        if region and region.mask.size >= MIN_SPAN * box.width * box.height:
            return region
    return Region(box, np.ones((box.height, box.width), bool))
