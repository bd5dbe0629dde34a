"""Draws training batches: crops of labelled tiles, and of bottoms with objects laid on them."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator

from litter_lab.training.loop import Step
from litter_lab.training.sonar import augment
from litter_lab.training.sonar.laying import Cutout, bare_floor, cutouts, lay
from litter_lab.training.sonar.recipe import SonarRecipe
from litter_lab.training.sonar.tiles import IGNORED, Tile, TrainingTiles
from litter_perception.arrays import Floats
from litter_perception.sonar.tiling import TILE_HEIGHT, TILE_WIDTH

ANYWHERE_SHARE = 0.15
"""Of the crops of labelled tiles, those that are not aimed at an object."""
BOTTOM_ANYWHERE_SHARE = 0.45
"""The same for bottoms, which are there to be learnt themselves."""
PASTINGS = 2
SCAN_STEP_PX = 3
ANYWHERE_STEP_PX = 16
MOST_LAID = 4
LAID_ZOOM = (0.5, 1.3)
SMALLEST_LAID_PX = 110
"""A smaller object could not be told from a stone."""
BARE_SHARE = 0.1
"""Of laid patches, those with no object."""
SIMULATED_CUTOUT_SHARE = 0.2


class Batches:
    def __init__(
        self,
        tiles: TrainingTiles,
        recipe: SonarRecipe,
        fixtures: Sequence[int],
        device: torch.device,
    ) -> None:
        """`fixtures` are the classes, such as walls, that are never pasted or laid."""
        self._recipe, self._device = recipe, device
        balance = recipe.augmentation.balance if recipe.augmentation else None
        sources = [
            (tiles.seabed, recipe.clean_share, BOTTOM_ANYWHERE_SHARE),
            (tiles.bottoms, recipe.bottom_share, BOTTOM_ANYWHERE_SHARE),
            (tiles.simulated, recipe.simulated_share, ANYWHERE_SHARE),
        ]
        rest = 1 - sum(share for some, share, _ in sources if some)
        self._tiles: list[Tile] = []
        aims, chances = [], []
        for some, share, anywhere in (*sources, (tiles.labelled, rest, ANYWHERE_SHARE)):
            if some:
                places, weights = _aims(some, balance, anywhere)
                aims.append(places + np.array([len(self._tiles), 0, 0]))
                chances.append(weights * share / weights.sum())
                self._tiles += some
        self._aims, self._cumulative = np.concatenate(aims), np.concatenate(chances).cumsum()
        self._bottoms = len(tiles.seabed) + len(tiles.bottoms)
        self._cutouts, self._cutout_chances = _stock(tiles if self._bottoms else None, fixtures)
        self._portable = torch.ones(256, device=device)
        self._portable[[0, IGNORED, *fixtures]] = 0

    def draw(self, step: Step) -> tuple[torch.Tensor, torch.Tensor]:
        """Echoes `[tile][1][row][column]`, and labels `[tile][row][column]`."""
        count, rng = self._recipe.batch, step.rng
        # One lot from each equal stretch gives every source its share of even a small batch.
        lots = rng.permutation(np.arange(count) + rng.random(count)) / count * self._cumulative[-1]
        aims = self._aims[np.searchsorted(self._cumulative[:-1], lots)]
        tiles, aims_px = zip(*(self._scene(int(at), (x, y), rng) for at, x, y in aims), strict=True)
        echoes, labels = (one.float() for one in stack(tiles, self._device))
        if settings := self._recipe.augmentation:
            if step.progress > 1 - self._recipe.calm_share:
                settings = settings.calmed()
            echoes, labels = augment.crop(echoes, labels, echoes.new_tensor(aims_px), settings)
            for donor in range(1, PASTINGS + 1):
                portable = self._portable[labels.long()]
                echoes, labels = augment.paste(echoes, labels, portable, donor, settings.paste)
            echoes = augment.retone(echoes, settings.tone)
        return echoes, labels[:, 0]

    def _scene(
        self, index: int, aim_px: tuple[float, float], rng: Generator
    ) -> tuple[Tile, tuple[float, float]]:
        tile = self._tiles[index]
        if index >= self._bottoms or not self._cutouts:
            return tile, aim_px
        tile = Tile(tile.echoes.copy(), tile.labels.copy())
        if aim_px == (TILE_WIDTH / 2, TILE_HEIGHT / 2):
            # Anywhere in the fan, and more often where it is bright.
            cells = np.sqrt(tile.echoes[::ANYWHERE_STEP_PX, ::ANYWHERE_STEP_PX] + 1e-3)
            cell = rng.choice(cells.size, p=cells.ravel() / cells.sum())
            row, column = divmod(int(cell), cells.shape[1])
            aim_px = column * ANYWHERE_STEP_PX, row * ANYWHERE_STEP_PX
        count = rng.integers(MOST_LAID + 1)
        for at in rng.choice(len(self._cutouts), count, p=self._cutout_chances):
            cutout = self._cutouts[at]
            zoom = math.exp(rng.uniform(*np.log(LAID_ZOOM)))
            zoom = max(zoom, math.sqrt(SMALLEST_LAID_PX / np.count_nonzero(cutout.mask)))
            if rng.random() < BARE_SHARE:
                cutout = bare_floor(cutout, rng)
            lay(tile, cutout, aim_px, zoom, rng)
        return tile, aim_px


def stack(tiles: Sequence[Tile], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Echoes and labels, both `[tile][1][row][column]`."""
    echoes = torch.from_numpy(np.stack([tile.echoes for tile in tiles]))
    labels = torch.from_numpy(np.stack([tile.labels for tile in tiles]))
    return echoes[:, None].to(device), labels[:, None].to(device)


def _stock(tiles: TrainingTiles | None, fixtures: Sequence[int]) -> tuple[list[Cutout], Floats]:
    """The objects to lay, and the chance of each."""
    stock: list[Cutout] = []
    chances = np.empty(0)
    sources = ((tiles.labelled, 1), (tiles.simulated, SIMULATED_CUTOUT_SHARE)) if tiles else ()
    for some, share in sources:
        found = [(one, tile.group) for tile in some for one in cutouts(tile, fixtures)]
        if found:
            stock += [one for one, _ in found]
            weights = _balanced([(one.label, group) for one, group in found], balance=0.7)
            chances = np.concatenate([chances, weights * share])
    return stock, chances / (chances.sum() or 1)


def _aims(tiles: Sequence[Tile], balance: float | None, anywhere: float) -> tuple[Floats, Floats]:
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
    aimless = _balanced([(0, tile.group) for tile in tiles], balance)
    if not places:
        return centres, aimless
    weights = _balanced(sights, balance) * (1 - anywhere), aimless * anywhere
    return np.concatenate([places, centres]), np.concatenate(weights)


def _balanced(sights: Sequence[tuple[int, str]], balance: float) -> Floats:
    """Chances for sights of a class in a scene, which favour rare classes and short scenes."""
    repeats = Counter(sights)
    weights = np.array([repeats[sight] ** -0.5 for sight in sights])
    classes = np.array([label for label, _ in sights])
    weights /= np.bincount(classes, weights)[classes] ** balance
    return weights / weights.sum()
