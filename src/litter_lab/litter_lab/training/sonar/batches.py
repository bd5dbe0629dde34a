"""Draws training batches on the device that holds the tiles."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch

from litter_lab.training.sonar import augment
from litter_lab.training.sonar.recipe import Recipe
from litter_lab.training.sonar.tiles import IGNORED, Tile, TrainingTiles
from litter_perception.arrays import Floats
from litter_perception.sonar.tiling import TILE_HEIGHT, TILE_WIDTH

ANYWHERE_SHARE = 0.15
"""Of crops, those that are not aimed at an object."""
PASTINGS = 2
SCAN_STEP_PX = 3


class Batches:
    def __init__(
        self, tiles: TrainingTiles, recipe: Recipe, fixtures: Sequence[int], device: torch.device
    ) -> None:
        """`fixtures` are the classes, such as walls, that are never pasted."""
        self._recipe = recipe
        extras = [(tiles.simulated, recipe.simulated_share), (tiles.clean, recipe.clean_share)]
        sources = [(some, share) for some, share in extras if some]
        sources.append((tiles.labelled, 1 - sum(share for _, share in sources)))
        balance = recipe.augmentation.balance if recipe.augmentation else None

        everything: list[Tile] = []
        aims, chances = [], []
        for some, share in sources:
            places, weights = _aims(some, balance)
            aims.append(places + np.array([len(everything), 0, 0]))
            chances.append(weights * share / weights.sum())
            everything += some
        self._echoes, self._labels = stack(everything, device)
        self._aims = torch.from_numpy(np.concatenate(aims)).to(device, torch.float32)
        self._cumulative = torch.from_numpy(np.concatenate(chances).cumsum()).to(self._aims)
        self._portable = torch.ones(256, device=device)
        self._portable[[0, IGNORED, *fixtures]] = 0

    def draw(self, progress: float = 0) -> tuple[torch.Tensor, torch.Tensor]:
        """Echoes `[tile][1][row][column]`, and labels `[tile][row][column]`."""
        lots = torch.rand(self._recipe.batch, device=self._aims.device)
        aims = self._aims[torch.searchsorted(self._cumulative[:-1], lots)]
        chosen = aims[:, 0].long()
        echoes, labels = self._echoes[chosen].float(), self._labels[chosen].float()
        if settings := self._recipe.augmentation:
            if progress > 1 - self._recipe.calm_share:
                settings = settings.calmed()
            echoes, labels = augment.crop(echoes, labels, aims[:, 1:], settings)
            for donor in range(1, PASTINGS + 1):
                portable = self._portable[labels.long()]
                echoes, labels = augment.paste(echoes, labels, portable, donor, settings.paste)
            echoes = augment.retone(echoes, settings.tone)
        return echoes, labels[:, 0]


def stack(tiles: Sequence[Tile], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Echoes and labels, both `[tile][1][row][column]`."""
    echoes = torch.from_numpy(np.stack([tile.echoes for tile in tiles]))
    labels = torch.from_numpy(np.stack([tile.labels for tile in tiles]))
    return echoes[:, None].to(device), labels[:, None].to(device)


def _aims(tiles: Sequence[Tile], balance: float | None) -> tuple[Floats, Floats]:
    """Places to crop around, as tile, x and y, and the weight of each."""
    centres = np.array([(index, TILE_WIDTH / 2, TILE_HEIGHT / 2) for index in range(len(tiles))])
    if balance is None:
        return centres, np.ones(len(tiles))
    places, sights = [], []
    for index, tile in enumerate(tiles):
        coarse = tile.labels[::SCAN_STEP_PX, ::SCAN_STEP_PX]
        rows, columns = np.nonzero((coarse != 0) & (coarse != IGNORED))
        labels = coarse[rows, columns]
        for label in np.unique(labels):
            among = np.flatnonzero(labels == label)
            middle = among[len(among) // 2]
            places.append((index, columns[middle] * SCAN_STEP_PX, rows[middle] * SCAN_STEP_PX))
            sights.append((int(label), tile.group))
    if not places:
        return centres, np.ones(len(tiles))
    repeats = Counter(sights)
    weights = np.array([repeats[sight] ** -0.5 for sight in sights])
    classes = np.array([label for label, _ in sights])
    weights /= np.bincount(classes, weights)[classes] ** balance
    weights *= (1 - ANYWHERE_SHARE) / weights.sum()
    anywhere = np.full(len(tiles), ANYWHERE_SHARE / len(tiles))
    return np.concatenate([places, centres]), np.concatenate([weights, anywhere])
