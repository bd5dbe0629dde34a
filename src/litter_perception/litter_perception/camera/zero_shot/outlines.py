"""Picks those of SAM's masks that look like one whole thing lying loose, whatever it is.

The weights here are round numbers, chosen on validation frames; docs/camera.md says which.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from litter_perception.arrays import Floats, Mask
from litter_perception.camera.zero_shot.scene import Scene, shrunk
from litter_perception.camera.zero_shot.vectors import mean_of_largest, unit

MAX_FRAME_SHARE = 0.6
MIN_PIECE_SHARE = 0.1
MIN_FIRMNESS = 0.6
MAX_SHARED = 0.5
MIN_WHOLENESS = -2.5
TWIN_LIKENESS = 0.6
"""Likeness above this counts against a mask as a part of something, but not as one of many."""


@dataclass(frozen=True, eq=False)
class Outline:
    logits: Floats
    """SAM's coarse map, which spans the frame and is positive on the object."""
    objectness: float
    """Log odds, before anything is known of what the object is."""


def pick_outlines(
    logits: Floats, quality: Floats, scene: Scene, suspicion: Floats
) -> list[Outline]:
    """The most object-like first. None is mostly within another."""
    logits = np.stack([_without_specks(one) for one in logits])
    areas = (logits > 0).mean(axis=(1, 2))
    usable = (areas > 0) & (areas < MAX_FRAME_SHARE)
    if not usable.any():
        return []
    logits, quality = logits[usable], quality[usable]
    masks = (logits > 0).astype(np.float32)

    cover = shrunk(masks, scene.columns, scene.rows)
    weights = cover / cover.sum(axis=1, keepdims=True)
    # Extent is measured with holes filled, or a tire would lose to the disc that covers it.
    extent = shrunk(np.stack([_filled(mask) for mask in masks]), scene.columns, scene.rows)
    touched = extent > 0.1 * extent.max(axis=1, keepdims=True)
    near = _grown(touched, scene, patches=1)
    around = _grown(touched, scene, patches=3) & ~near
    peculiarity = weights @ scene.peculiarities

    # Low for a mask over several things.
    coherence = np.linalg.norm(peculiarity, axis=1)
    # High for a part of something larger, a patch of seabed, or a letter among letters.
    likeness = mean_of_largest(np.where(near, 0, unit(peculiarity) @ scene.peculiarities.T), 8)
    # High for what is mounted among the vehicle's other parts.
    clutter = around @ scene.oddness / np.maximum(around.sum(axis=1), 1)

    firmness = (logits > 1).sum(axis=(1, 2)) / (logits > -1).sum(axis=(1, 2))
    flaws = _contact_with_edge(masks) + 6 * np.maximum(MIN_FIRMNESS - firmness, 0)
    shape = 2 * quality + np.log(extent.mean(axis=1)) - flaws
    wholeness = shape + 10 * coherence - 5 * likeness + 0.5 * weights @ suspicion - 4
    objectness = 0.7 * (wholeness + 5 * np.maximum(likeness - TWIN_LIKENESS, 0)) - 0.6 * clutter
    return [Outline(logits[i], float(objectness[i])) for i in _best_apart(masks, wholeness)]


def _without_specks(logits: Floats) -> Floats:
    """Removes the stray pieces of a mask, which would blow up its box. Holes stay."""
    _, pieces, stats, _ = cv2.connectedComponentsWithStats((logits > 0).view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    is_speck = np.append(False, areas < MIN_PIECE_SHARE * areas.max(initial=0))
    return np.where(is_speck[pieces], -logits, logits) if is_speck.any() else logits


def _filled(mask: Floats) -> Floats:
    contours, _ = cv2.findContours(
        mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    return cv2.drawContours(mask.copy(), contours, -1, 1, cv2.FILLED)


def _grown(masks: Mask, scene: Scene, patches: int) -> Mask:
    grids = masks.reshape(-1, scene.rows, scene.columns).view(np.uint8)
    return np.stack([cv2.dilate(grid, None, iterations=patches).ravel() > 0 for grid in grids])


def _contact_with_edge(masks: Floats) -> Floats:
    """The length along which each mask meets the frame's edge, in units of its own size."""
    sides = (
        masks[:, :2],
        masks[:, -2:],
        masks[:, :, :2].swapaxes(1, 2),
        masks[:, :, -2:].swapaxes(1, 2),
    )
    return sum(side.max(axis=1).sum(axis=1) for side in sides) / np.sqrt(masks.sum(axis=(1, 2)))


def _best_apart(masks: Floats, wholeness: Floats) -> list[int]:
    flat = masks.reshape(len(masks), -1)
    shared = flat @ flat.T
    areas = shared.diagonal()
    clashes = shared >= MAX_SHARED * np.minimum.outer(areas, areas)
    kept: list[int] = []
    for index in np.argsort(-wholeness, kind="stable").tolist():
        if wholeness[index] >= MIN_WHOLENESS and not clashes[index, kept].any():
            kept.append(index)
    return kept
