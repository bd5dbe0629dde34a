"""Gives a detector's boxes their outlines, which the grasp needs."""

from collections.abc import Iterable, Sequence

from litter_perception.arrays import Pixels
from litter_perception.camera.detectors.boxes import Detection
from litter_perception.camera.outliner import Outliner
from litter_perception.limits import MAX_INSTANCES
from litter_perception.segmentation import Instance


def outline_detections(
    outliner: Outliner, image_bgr: Pixels, found: Iterable[Detection], classes: Sequence[str]
) -> tuple[Instance, ...]:
    """The surest first."""
    height, width = image_bgr.shape[:2]
    surest = sorted(found, key=lambda one: -one.score)[:MAX_INSTANCES]
    boxed = [(one, box) for one in surest if (box := one.box(width, height))]
    regions = outliner.in_boxes(image_bgr, [box for _, box in boxed])
    return tuple(
        one.instance(region, classes) for (one, _), region in zip(boxed, regions, strict=True)
    )
