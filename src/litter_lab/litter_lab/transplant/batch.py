"""Transplants as labelled samples, placed at random."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from litter_lab.datasets.dataset import Sample
from litter_lab.transplant.paste import Cutout, Placement, paste, visible_instances
from litter_perception.arrays import Pixels
from litter_perception.errors import InputError
from litter_perception.segmentation import Segmentation

MIN_CUTOUT_PX = 400
MAX_CUTOUTS = 2000
MAX_ENLARGEMENT = 2.5
LENGTH_SHARES = (0.06, 0.45)
"""The range of an object's length, as a share of the background's longer side."""


@dataclass(frozen=True, eq=False)
class Transplant(Sample):
    background: Sample
    placements: tuple[Placement, ...]
    match_water: bool

    @classmethod
    def onto(
        cls,
        background: Sample,
        placements: Sequence[Placement],
        number: int,
        *,
        match_water: bool = True,
    ) -> "Transplant":
        return cls(
            f"{number:06d}.jpg",
            background.path,
            background.group,
            background.classes,
            background.not_litter,
            background,
            tuple(placements),
            match_water,
        )

    def image(self) -> Pixels:
        return paste(self.background.image(), self.placements, match_water=self.match_water)

    def truth(self) -> Segmentation:
        under = self.background.truth()
        instances = visible_instances(
            under.instances, self.placements, under.width, under.height, len(self.classes)
        )
        return replace(under, instances=instances)


def cut_out(samples: Sequence[Sample]) -> list[Cutout]:
    """The litter that is large enough to show any detail."""
    cutouts: list[Cutout] = []
    for sample in samples:
        large = [one for one in sample.truth().litter if one.region.area >= MIN_CUTOUT_PX]
        if large:
            image = sample.image()
            cutouts += [Cutout.of(image, instance) for instance in large]
        if len(cutouts) >= MAX_CUTOUTS:
            break
    return cutouts


def require_cutouts(cutouts: list[Cutout]) -> list[Cutout]:
    if not cutouts:
        raise InputError(f"no litter to transplant: no mask has {MIN_CUTOUT_PX} pixels or more")
    return cutouts


def random_transplants(
    cutouts: Sequence[Cutout],
    backgrounds: Sequence[Sample],
    count: int,
    *,
    seed: int = 0,
    max_objects: int = 3,
    match_water: bool = True,
) -> list[Transplant]:
    """Cutouts and backgrounds must number their classes alike."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(backgrounds))
    transplants = []
    for number in range(count):
        background = backgrounds[order[number % len(order)]]
        frame = background.truth()
        placements = [
            _place(cutouts[index], frame.width, frame.height, random)
            for index in random.integers(len(cutouts), size=random.integers(max_objects) + 1)
        ]
        transplants.append(Transplant.onto(background, placements, number, match_water=match_water))
    return transplants


def _place(cutout: Cutout, width: int, height: int, random: np.random.Generator) -> Placement:
    length_px = max(width, height) * np.exp(random.uniform(*np.log(LENGTH_SHARES)))
    x, y = random.uniform(0.1, 0.9, 2) * (width, height)
    scale = min(length_px / cutout.length_px, MAX_ENLARGEMENT)
    return Placement(cutout, x, y, random.uniform(0, 360), scale)
