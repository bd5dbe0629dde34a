"""The pictures that an enhancer is fitted on, and the pairs that are held out from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from litter_lab.datasets.pairs import Pair, scenes_of, water_of
from litter_lab.datasets.water import Water
from litter_lab.recordings.images import read_image
from litter_perception.arrays import Mask, Pixels
from litter_perception.errors import InputError

STORED_PX = 256


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Pictures are kept as (count, STORED_PX, STORED_PX, 3), which is 0.2 MB each."""

    pairs: Sequence[Pair]
    raws: Pixels
    references: Pixels
    photos: Pixels

    @classmethod
    def read(cls, pairs: Sequence[Pair], photos: Sequence[Path]) -> "TrainingSet":
        both = np.array([[_stored(picture) for picture in pair.read()] for pair in pairs])
        clean = np.array([_stored(read_image(path)) for path in photos], np.uint8)
        return cls(pairs, both[:, 0], both[:, 1], clean.reshape(-1, STORED_PX, STORED_PX, 3))

    def held_out(self, val_share: float, water: Water | None = None) -> Mask:
        """Marks whole scenes: those that show `water`, or else about `val_share` of the pairs."""
        scenes = scenes_of(list(self.references))
        if water:
            held = np.isin(scenes, scenes[[water_of(raw) == water for raw in self.raws]])
            if held.all() or not held.any():
                raise InputError(f"{'all' if held.all() else 'no'} pairs show {water.value} water")
            return held
        held = np.zeros(len(scenes), bool)
        for scene in np.random.default_rng(0).permutation(np.unique(scenes)):
            with_scene = held | (scenes == scene)
            if with_scene.mean() <= val_share:
                held = with_scene
        return held


def _stored(picture_bgr: Pixels) -> Pixels:
    return cv2.resize(picture_bgr, (STORED_PX, STORED_PX))
