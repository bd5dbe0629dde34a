"""Outlines and names the object at which a pilot points."""

from dataclasses import replace

import numpy as np

from litter_perception.camera.class_names import UNNAMED
from litter_perception.camera.recent import SmallFrame, rescaled, size_of
from litter_perception.camera.scoring import labelled
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.setup import Setup
from litter_perception.errors import InputError
from litter_perception.segmentation import BACKGROUND, Instance, Region, Segmentation

MAX_LABEL_CHARACTERS = 100
SAME_OBJECT_IOU = 0.3


def point_out(
    segmenter: CameraSegmenter, frame: SmallFrame, x: int, y: int, label: str, instance_id: int
) -> Segmentation:
    """Of the frame, with that one instance. It is `carried`, since nothing else was looked for."""
    label, (width, height) = " ".join(label.split()), frame.size
    if not (0 <= x < width and 0 <= y < height):
        raise InputError(f"the pixel ({x}, {y}) lies outside the {width}x{height} frame")
    if label == BACKGROUND or len(label) > MAX_LABEL_CHARACTERS or not label.isprintable():
        raise InputError(f"expected a name for litter, of up to {MAX_LABEL_CHARACTERS} characters")
    small_size = size_of(frame.image_bgr)
    small_x, small_y = (np.add((x, y), 0.5) * small_size / frame.size - 0.5).tolist()
    small = segmenter.outliner.at_point(frame.image_bgr, small_x, small_y)
    region = small and rescaled(small, small_size, frame.size)
    if not (small and region):
        raise InputError("no object stands out there; point at the middle of it")
    setup = segmenter.setup
    if setup.ignore_mask and not setup.ignore_mask.trim(region, width, height):
        raise InputError("that lies under the ignore_mask, where the vehicle sees itself")
    seen = None if label else _seen_as(segmenter, setup, frame, small)
    label = label or (setup.classes[seen.class_index] if seen else UNNAMED)
    setup = setup.with_classes([label])
    if label in setup.not_litter:
        raise InputError(f"'{label}' is not litter; to add it anyway, give it another label")
    instance = replace(
        labelled(region, setup.classes, label, 1.0),
        looked_ns=frame.stamp_ns,
        id=instance_id,
        kind=seen.kind if seen else "",
        pointed_out=True,
    )
    return Segmentation(
        width,
        height,
        setup.classes,
        (instance,),
        setup.not_litter,
        frame.stamp_ns,
        frame.frame_id,
        carried=True,
        handlings=setup.handlings,
    )


def _seen_as(
    segmenter: CameraSegmenter, setup: Setup, frame: SmallFrame, region: Region
) -> Instance | None:
    candidates = segmenter.candidates_for(frame.image_bgr, region, setup)
    same = (one for one in candidates if one.region.iou(region) >= SAME_OBJECT_IOU)
    return max(same, key=lambda one: one.score, default=None)
