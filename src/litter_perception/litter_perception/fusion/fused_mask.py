"""A camera's result with the labels that both sensors have settled on."""

from dataclasses import replace

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.fusion.labels import LabelTable
from litter_perception.fusion.tracks import Tracks
from litter_perception.segmentation import Segmentation

MAX_CLASSES = 256


def relabel(
    segmentation: Segmentation,
    tracks: Tracks,
    pixels_xy: Floats,
    table: LabelTable,
    sonar_classes: tuple[str, ...],
) -> Segmentation:
    """The camera's classes keep their indices, and the sonar's follow them."""
    classes = tuple(dict.fromkeys(segmentation.classes + sonar_classes))[:MAX_CLASSES]
    instances = []
    for instance in segmentation.instances:
        label, box = segmentation.label(instance), instance.region.box
        half_px = np.array(box[2:]) / 2
        off_centre = np.nan_to_num(np.abs((pixels_xy - box[:2]) / half_px - 1).max(axis=1), nan=2)
        if off_centre.min(initial=2) <= 1 and label not in segmentation.not_litter:
            fused = next(iter(table.combine(*tracks["notes"][off_centre.argmin()].votes)))
            label = fused if fused in classes else label
        scores = np.pad(instance.class_scores, (0, len(classes) - len(segmentation.classes)))
        instances.append(replace(instance, class_index=classes.index(label), class_scores=scores))
    return replace(segmentation, classes=classes, instances=tuple(instances))
