"""Tiles of the bottoms that objects are laid on: real ones, boxed or clean, and synthetic ones."""

import random
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np

from litter_lab.datasets.dataset import Dataset
from litter_lab.progress import progress
from litter_lab.training.sonar.bottoms import PINGS_PER_SONAR, random_bottoms
from litter_lab.training.sonar.tiles import IGNORED, Tile, cut_tiles
from litter_perception.arrays import Pixels
from litter_perception.segmentation import Segmentation
from litter_perception.sonar.layout import tiling_of
from litter_perception.sonar.ping import Ping, ping_from_image
from litter_perception.sonar.profile import SonarProfile
from litter_perception.sonar.tiling import TILE_HEIGHT, TILE_WIDTH

MAX_CLEAN_PINGS = 300
LONGER_RANGE = 1.8
NO_LABELS = np.zeros((TILE_HEIGHT, TILE_WIDTH), np.uint8)


def synthetic_tiles(count: int, seed: int = 0) -> list[Tile]:
    """The middle tile of each of `count` synthetic pings."""
    tiles = []
    pings = progress(islice(random_bottoms(seed), count), "bottoms", count, leave=False)
    for index, ping in enumerate(pings):
        if index % PINGS_PER_SONAR == 0:
            tiling = tiling_of(ping)
        views = tiling.cut(ping.echoes)
        tiles.append(Tile(views[len(views) // 2].copy(), NO_LABELS))
    return tiles


def sample_pings(pings: Iterable[Ping], seed: int = 0) -> list[Ping]:
    """A fair sample of recordings of any length, in their order."""
    chance = random.Random(seed)
    kept: list[tuple[int, Ping]] = []
    for seen, ping in enumerate(pings):
        if seen < MAX_CLEAN_PINGS:
            kept.append((seen, ping))
        elif (place := chance.randrange(seen + 1)) < MAX_CLEAN_PINGS:
            kept[place] = seen, ping
    return [ping for _, ping in sorted(kept, key=lambda pair: pair[0])]


def clean_tiles(pings: Iterable[Ping]) -> list[Tile]:
    return [Tile(view, NO_LABELS) for ping in pings for view in tiling_of(ping).cut(ping.echoes)]


def boxed_tiles(dataset: Dataset, profile: SonarProfile, unknown: int) -> list[Tile]:
    """Real bottoms whose man-made objects are boxed, and taught as the class `unknown`."""
    chance, tiles = random.Random(0), []
    for sample in progress(dataset.samples, "reading", leave=False):
        ping = ping_from_image(sample.image(), profile)
        labels, group = _ovals(sample.truth(), unknown), str(sample.path.parent)
        tiles += cut_tiles(ping, labels, group)
        if ping.geometry:
            # The same bottom, as a sonar that resolves it more finely would show it.
            longer = replace(ping, geometry=ping.geometry.scaled(LONGER_RANGE))
            views = cut_tiles(longer, labels, group)
            one = chance.choices(views, [4 if view.labels.any() else 1 for view in views])[0]
            tiles.append(Tile(one.echoes.copy(), one.labels.copy(), group))
    return tiles


def _ovals(truth: Segmentation, label: int) -> Pixels:
    """One filled oval a box teaches one whole instance. The corners may be either."""
    labels = np.zeros((truth.height, truth.width), np.uint8)
    for one in truth.litter:
        labels[one.region.box.slices] = IGNORED
    for x, y, width, height in (one.region.box for one in truth.litter):
        centre = x + (width - 1) / 2, y + (height - 1) / 2
        cv2.ellipse(labels, (centre, (0.95 * width, 0.95 * height), 0), label, cv2.FILLED)
    return labels
