"""Labelled pictures, whatever format they were stored in."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from litter_lab.recordings.images import read_image
from litter_perception.arrays import Pixels
from litter_perception.segmentation import Instance, Region, Segmentation

LIVING = ("animal", "plant")
STRUCTURES = ("rov", "wall")


@dataclass(frozen=True, eq=False)
class Sample(ABC):
    """One picture and its labels. Both are read only when asked for."""

    name: str
    """The picture's name as the labels give it."""
    path: Path
    group: str
    """The video or scene. Its frames resemble each other, so intervals resample whole groups."""
    classes: tuple[str, ...]
    not_litter: frozenset[str]

    def image(self) -> Pixels:
        return read_image(self.path)

    @abstractmethod
    def truth(self) -> Segmentation:
        """The labels as instances with a score of 1."""

    def class_mask(self) -> Pixels:
        return self.truth().class_mask()

    def _instance(self, region: Region, class_index: int) -> Instance:
        certain = np.zeros(len(self.classes), np.float32)
        certain[class_index] = 1
        return Instance(region, class_index, 1.0, certain)


@dataclass(frozen=True)
class Dataset:
    classes: tuple[str, ...]
    """Names by index; the first is `background`."""
    not_litter: frozenset[str]
    samples: tuple[Sample, ...]


def is_living(name: str) -> bool:
    """Also true of TrashCan's finer names, such as `animal_crab`."""
    return name.lower().partition("_")[0] in LIVING


def is_litter(name: str) -> bool:
    return not is_living(name) and name.lower() not in STRUCTURES
