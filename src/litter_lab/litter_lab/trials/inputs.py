"""What reaches fusion in a trial."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from litter_lab.simulator.true_masks import CAMERA_LABELS, SONAR_LABELS
from litter_perception.messages.factory import Message
from litter_perception.segmentation import BACKGROUND, Instance, Region, Segmentation

CAMERA, SONAR = "camera/segmentation", "sonar/segmentation"
ANIMAL, WALL = "animal", "wall"
LABELS = {CAMERA: CAMERA_LABELS | {"fish": ANIMAL}, SONAR: SONAR_LABELS | {"quay": WALL}}
"""The class that each sensor's model has for a kind of body."""


class FusionInput(NamedTuple):
    arrival_ns: int
    name: str
    """One of `wiring.INPUTS`."""
    content: Message | Segmentation


class Find(NamedTuple):
    region: Region
    label: str
    score: float


def with_true_masks(rendered: Iterable[FusionInput]) -> list[FusionInput]:
    """Keeps the masks of the bodies for which a model has a class."""

    def finder(labels: Mapping[str, str]) -> Callable[[Segmentation], list[Find]]:
        return lambda bodies: [
            Find(one.region, labels[bodies.label(one)], 1.0)
            for one in bodies.instances
            if bodies.label(one) in labels
        ]

    return with_finds(rendered, {name: finder(labels) for name, labels in LABELS.items()})


def with_finds(
    rendered: Iterable[FusionInput], finders: Mapping[str, Callable[[Segmentation], list[Find]]]
) -> list[FusionInput]:
    """Replaces the masks of all bodies by a sensor's finds, which do not give the bodies away."""
    return [
        one._replace(content=_report(one.content, finders[one.name](one.content), LABELS[one.name]))
        if one.name in finders
        else one
        for one in rendered
    ]


def _report(bodies: Segmentation, finds: list[Find], labels: Mapping[str, str]) -> Segmentation:
    classes = (BACKGROUND, *dict.fromkeys(labels.values()))
    instances = []
    for region, label, score in sorted(finds, key=lambda find: -find.score):
        index, class_scores = classes.index(label), np.zeros(len(classes), np.float32)
        class_scores[[0, index]] = 1 - score, score
        instances.append(Instance(region, index, score, class_scores, bodies.stamp_ns))
    not_litter = frozenset({ANIMAL, WALL}).intersection(classes)
    return replace(bodies, classes=classes, instances=tuple(instances), not_litter=not_litter)
