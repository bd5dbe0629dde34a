"""Labelled pictures, whatever format they were stored in."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from litter_lab.recordings.images import read_image
from litter_perception.arrays import Pixels
from litter_perception.segmentation import Instance, Region, Segmentation

COPY_MARK = re.compile(r"\.rf\.\w+$|[_-]aug(mented)?[_-]?\d*$")
"""What Roboflow, and most scripts, add to the name of an augmented copy."""
VIDEO_NAME = re.compile(r"vid_\d+(?=_frame)|.+_(mp4|mov|avi|mkv)(?=-\d)", re.IGNORECASE)
"""How the frames of TrashCan and of Roboflow begin."""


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

    @property
    def original(self) -> str:
        return original_of(self.name)

    @property
    def is_copy(self) -> bool:
        return self.original != PurePosixPath(self.name).stem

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


def original_of(name: str) -> str:
    """The same for a picture and its augmented copies, in whichever folder they lie."""
    return COPY_MARK.sub("", PurePosixPath(name).stem)


def scene_of(name: str) -> str:
    """The video or picture that a picture's name says it comes from."""
    video = VIDEO_NAME.match(PurePosixPath(name).name)
    return video[0] if video else str(PurePosixPath(name).parent / original_of(name))
