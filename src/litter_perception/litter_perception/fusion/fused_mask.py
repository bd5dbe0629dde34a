"""A camera's result with the labels that both sensors, and the pilot, have settled on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.fusion.tracking.track import Track
from litter_perception.segmentation import Segmentation

MAX_CLASSES = 256


def relabel(
    segmentation: Segmentation,
    tracks: Sequence[Track],
    pixels_xy: Floats,
    sonar_classes: tuple[str, ...],
) -> Segmentation:
    """The camera's classes keep their indices, and the sonar's follow them."""
    classes = tuple(dict.fromkeys(segmentation.classes + sonar_classes))[:MAX_CLASSES]
    instances = []
    for instance in segmentation.instances:
        label, box = segmentation.label(instance), instance.region.box
        half_px = np.array(box[2:]) / 2
        off_centre = np.nan_to_num(np.abs((pixels_xy - box[:2]) / half_px - 1).max(axis=1), nan=2)
        # A target within the box may be another object, like a can in a coil of rope.
        for row in sorted(np.flatnonzero(off_centre <= 1).tolist(), key=off_centre.__getitem__):
            if label in tracks[row].camera.votes:
                fused = tracks[row].verdict.label or next(iter(tracks[row].label_scores))
                label = fused if fused in classes else label
                break
        scores = np.pad(instance.class_scores, (0, len(classes) - len(segmentation.classes)))
        instances.append(replace(instance, class_index=classes.index(label), class_scores=scores))
    return replace(segmentation, classes=classes, instances=tuple(instances), handlings=())
