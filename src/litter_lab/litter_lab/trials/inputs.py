"""What reaches fusion in a trial."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from litter_lab.simulator.true_masks import CAMERA_LABELS, SONAR_LABELS
from litter_perception.messages.factory import Message
from litter_perception.segmentation import BACKGROUND, Instance, Region, Segmentation

CAMERA, SONAR = "camera/segmentation", "sonar/segmentation"
ANIMAL, WALL = "animal", "wall"
LABELS = {CAMERA: CAMERA_LABELS | {"fish": ANIMAL}, SONAR: SONAR_LABELS | {"quay": WALL}}
"""The class that each sensor's model has for a kind of body."""
CLASSES = {
    CAMERA: (
        BACKGROUND,
        *dict.fromkeys(LABELS[CAMERA].values()),
        "fabric",
        "paper",
        "trap",
        "other",
    ),
    SONAR: (BACKGROUND, *LABELS[SONAR].values()),
}


class TimedInput(NamedTuple):
    arrival_ns: int
    name: str
    """One of `wiring.INPUTS`."""
    content: Message | Segmentation


class Find(NamedTuple):
    region: Region
    label: str
    score: float


Finder = Callable[[Segmentation], tuple[Segmentation, list[Find]]]
"""From the masks of all bodies, the look as its sensor had it, and what its model finds."""


def with_true_masks(rendered: Iterable[TimedInput]) -> list[TimedInput]:
    """Keeps the masks of the bodies for which a model has a class."""

    def find(labels: Mapping[str, str], bodies: Segmentation) -> tuple[Segmentation, list[Find]]:
        named = ((one.region, labels.get(bodies.label(one))) for one in bodies.instances)
        return bodies, [Find(region, label, 1.0) for region, label in named if label]

    return with_finds(rendered, {name: partial(find, labels) for name, labels in LABELS.items()})


def with_finds(rendered: Iterable[TimedInput], finders: Mapping[str, Finder]) -> list[TimedInput]:
    """Replaces the masks of all bodies by a sensor's finds, which do not give the bodies away."""
    return [
        one._replace(content=_report(*finders[one.name](one.content), CLASSES[one.name]))
        if one.name in finders
        else one
        for one in rendered
    ]


def _report(bodies: Segmentation, finds: list[Find], classes: tuple[str, ...]) -> Segmentation:
    instances = []
    for region, label, score in sorted(finds, key=lambda find: -find.score):
        index, class_scores = classes.index(label), np.zeros(len(classes), np.float32)
        class_scores[[0, index]] = 1 - score, score
        instances.append(Instance(region, index, score, class_scores, bodies.stamp_ns))
    not_litter = frozenset({ANIMAL, WALL}).intersection(classes)
    return replace(bodies, classes=classes, instances=tuple(instances), not_litter=not_litter)
