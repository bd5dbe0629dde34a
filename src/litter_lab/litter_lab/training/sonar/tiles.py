"""Labelled pings in the model's view, which is the one form in which training sees any data."""

from collections.abc import Sequence
from dataclasses import dataclass

from litter_lab.datasets.dataset import Dataset
from litter_lab.progress import progress
from litter_perception.arrays import Pixels
from litter_perception.errors import InputError
from litter_perception.sonar.layout import tiling_of
from litter_perception.sonar.ping import Ping, ping_from_image
from litter_perception.sonar.profile import SonarProfile

NATURAL = 254
"""A label for rocks and fish: background to the loss, but pasted and sought out like objects."""
IGNORED = 255


@dataclass(frozen=True, eq=False)
class Tile:
    echoes: Pixels
    labels: Pixels
    group: str = ""
    """The scene. Scenes with many near-identical frames are not shown that much more often."""


@dataclass(frozen=True)
class TrainingTiles:
    labelled: Sequence[Tile]
    simulated: Sequence[Tile] = ()
    bottoms: Sequence[Tile] = ()
    """Synthetic ones."""
    seabed: Sequence[Tile] = ()
    """Real bottoms: clean, or with boxed objects."""
    validation: Sequence[Tile] = ()


def cut_tiles(ping: Ping, labels: Pixels, group: str = "") -> list[Tile]:
    tiling = tiling_of(ping)
    pairs = zip(tiling.cut(ping.echoes), tiling.cut_labels(labels), strict=True)
    return [Tile(echoes, labels, group) for echoes, labels in pairs]


def dataset_tiles(dataset: Dataset, profile: SonarProfile) -> list[Tile]:
    if len(dataset.classes) > NATURAL:
        raise InputError(f"the data has {len(dataset.classes)} classes; the limit is {NATURAL}")
    tiles = []
    for sample in progress(dataset.samples, "reading", leave=False):
        ping, labels = ping_from_image(sample.image(), profile), sample.class_mask()
        if labels.shape != ping.echoes.shape:
            raise InputError(
                f"{sample.name} has the shape {ping.echoes.shape}, but its labels {labels.shape}"
            )
        tiles += cut_tiles(ping, labels, sample.group)
    return tiles
