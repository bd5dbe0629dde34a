"""Lays labelled objects, with their shadows, on pings of other bottoms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from litter_lab.training.sonar.tiles import IGNORED, Tile
from litter_perception.arrays import Floats, Mask, Pixels

MARGIN_PX = 14
SHADOW_PX = 56
"""How far behind an object its own shadow is taken along."""
MIN_AREA_PX = 60
MIN_CONTRAST = 1.2
"""An object whose highlights are fainter against its own floor would vanish on another."""
PLACES_TRIED = 12
SCATTER_PX = 90
LIT_GREY = 30
"""Darker parts of a ping are water or shadow, where nothing lies."""


@dataclass(frozen=True, eq=False)
class Cutout:
    """One object and the floor around it, with shadows pointing up."""

    contrast: Floats
    """Echoes as multiples of that floor's."""
    mask: Mask
    label: int


def cutouts(tile: Tile, fixtures: Sequence[int] = ()) -> Iterator[Cutout]:
    """The tile's objects that stand clear of others. `fixtures`, such as walls, stay put."""
    for label in set(np.unique(tile.labels[::2, ::2]).tolist()) - {0, IGNORED, *fixtures}:
        _, blobs, boxes, _ = cv2.connectedComponentsWithStats((tile.labels == label).view(np.uint8))
        for blob, (x, y, width, height, area) in enumerate(boxes[1:], start=1):
            window = np.s_[
                max(y - SHADOW_PX, 0) : y + height + MARGIN_PX,
                max(x - MARGIN_PX, 0) : x + width + MARGIN_PX,
            ]
            echoes, labels, mask = tile.echoes[window], tile.labels[window], blobs[window] == blob
            others = (labels != 0) & (labels != IGNORED) & ~mask
            floor = echoes[(labels == 0) & (echoes > 0)]
            if area < MIN_AREA_PX or others.any() or floor.size < echoes.size / 4:
                continue
            contrast = np.where(echoes > 0, echoes / np.quantile(floor, 0.6), 1).astype(np.float32)
            if np.quantile(cv2.blur(contrast, (3, 3))[mask], 0.9) >= MIN_CONTRAST:
                yield Cutout(contrast, mask, label)


def lay(
    tile: Tile, cutout: Cutout, near_px: tuple[float, float], zoom: float, rng: Generator
) -> None:
    """Changes the tile in place, if there is room on lit bottom near that x and y."""
    contrast = cv2.resize(cutout.contrast, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    mask = cv2.resize(cutout.mask.astype(np.float32), contrast.shape[::-1]) > 0.5
    if rng.random() < 0.5:
        contrast, mask = contrast[:, ::-1].copy(), mask[:, ::-1].copy()
    if not mask.any() or (window := _free_place(tile, mask, near_px, rng)) is None:
        return
    bottom = tile.echoes[window].astype(np.float32)
    laid = _blend(bottom, contrast, mask, rng)
    tile.echoes[window] = np.where(bottom > 0, laid.clip(1, 255), 0)
    tile.labels[window][mask] = cutout.label


def bare_floor(cutout: Cutout, rng: Generator) -> Cutout:
    """The same patch without its object, so that a patch's seam alone tells a network nothing."""
    near = cv2.dilate(cutout.mask.view(np.uint8), np.ones((7, 7), np.uint8)) > 0
    floor = cutout.contrast[~near].clip(max=MIN_CONTRAST)
    contrast = cutout.contrast.copy()
    contrast[near] = rng.choice(floor, np.count_nonzero(near)) if floor.size else 1
    return Cutout(contrast, cutout.mask, 0)


def _free_place(
    tile: Tile, mask: Mask, near_px: tuple[float, float], rng: Generator
) -> tuple[slice, slice] | None:
    spare = np.subtract(tile.echoes.shape, mask.shape)
    if spare.min() <= 0:
        return None
    middles = near_px[::-1] + rng.uniform(-SCATTER_PX, SCATTER_PX, (PLACES_TRIED, 2))
    for top, left in (middles - np.divide(mask.shape, 2)).clip(0, spare).astype(int).tolist():
        window = np.s_[top : top + mask.shape[0], left : left + mask.shape[1]]
        beneath = tile.echoes[window][mask]
        lit = np.mean(beneath > 0) > 0.9 and beneath.mean() >= LIT_GREY
        if lit and not tile.labels[window].any():
            return window
    return None


def _blend(bottom: Floats, contrast: Floats, mask: Mask, rng: Generator) -> Floats:
    """Real shadows vary with the sonar's height, and speckle with its make: so does this."""
    shape = mask.astype(np.float32)
    level = float(np.quantile(bottom[bottom > 0], rng.uniform(0.4, 0.7)))
    if rng.random() < 0.6:  # Wider beams than the tank's sonar has.
        beam_px = rng.uniform(0.5, 2)
        contrast = cv2.GaussianBlur(contrast, (0, 0), beam_px, sigmaY=rng.uniform(0.3, 1))
    contrast = contrast ** rng.uniform(0.85, 1.25)
    own_shadow = rng.random() < 0.55
    reach_px = int(rng.integers(8, SHADOW_PX)) if own_shadow else 0
    opacity = _soft(_swept(shape, reach_px, int(rng.integers(1, 7))), rng.uniform(0.8, 3))
    if not own_shadow:
        shadow = _soft(_swept(shape, int(rng.integers(6, SHADOW_PX)), 0), rng.uniform(0.8, 2.5))
        bottom = bottom * (1 - shadow * rng.uniform(0.15, 0.8))
    # An object hides the bottom, but may take on its grain.
    grain = bottom / (_soft(bottom, rng.uniform(1.5, 8)) + 1) if rng.random() < 0.35 else 1
    return bottom + opacity * (level * contrast * grain - bottom)


def _swept(shape: Floats, reach_px: int, margin_px: int) -> Floats:
    """The shape with a margin, drawn out away from the sonar."""
    kernel: Pixels = np.ones((reach_px + 2 * margin_px + 1, 2 * margin_px + 1), np.uint8)
    return cv2.dilate(shape, kernel, anchor=(margin_px, margin_px))


def _soft(picture: Floats, sigma_px: float) -> Floats:
    return cv2.GaussianBlur(picture, (0, 0), sigma_px)
