"""Judges SAM's masks by how much each looks like one whole thing that lies loose."""

from dataclasses import dataclass

import cv2
import numpy as np

from litter_perception.arrays import Floats
from litter_perception.camera.zero_shot.scene import Scene, shrunk
from litter_perception.camera.zero_shot.vectors import mean_of_largest, unit

MAX_FRAME_SHARE = 0.6
MAX_SHARED = 0.5
MIN_PIECE_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Cues:
    """One value for each mask. None of them knows what litter is, except `suspicion`."""

    quality: Floats
    """SAM's own estimate of the mask's IoU."""
    suspicion: Floats
    coherence: Floats
    """How alike the patches within are: low for a mask over several things."""
    likeness_elsewhere: Floats
    """High for a part of something larger, a patch of seabed, or one stone of many."""
    likeness_to_edge: Floats
    """High for what reaches in from outside the frame: the seabed, or the vehicle."""
    log_area: Floats

    @classmethod
    def measure(cls, masks: Floats, quality: Floats, scene: Scene, suspicion: Floats) -> "Cues":
        cover = shrunk(masks, scene.columns, scene.rows)
        weights = cover / cover.sum(axis=1, keepdims=True)
        peculiarity = weights @ scene.peculiarities
        likeness = unit(peculiarity) @ scene.peculiarities.T
        touched = cover > 0.1 * cover.max(axis=1, keepdims=True)
        grids = touched.reshape(-1, scene.rows, scene.columns).view(np.uint8)
        near = np.stack([cv2.dilate(grid, None).ravel() > 0 for grid in grids])
        to_edge = unit(weights @ scene.features) @ scene.features[scene.on_edge].T
        return cls(
            quality,
            weights @ suspicion,
            np.linalg.norm(peculiarity, axis=1),
            mean_of_largest(np.where(near, 0, likeness), 8),
            mean_of_largest(to_edge, 3),
            np.log(cover.mean(axis=1)),
        )

    @property
    def objectness(self) -> Floats:
        """Log odds."""
        return (
            2 * self.quality
            + self.suspicion
            + 4 * (self.coherence - self.likeness_elsewhere - self.likeness_to_edge)
            + 0.5 * self.log_area
        )


def without_specks(logits: Floats) -> Floats:
    """Removes the stray pieces of a mask, which would blow up its box. Holes stay."""
    _, pieces, stats, _ = cv2.connectedComponentsWithStats((logits > 0).view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    is_speck = np.append(False, areas < MIN_PIECE_SHARE * areas.max(initial=0))
    return np.where(is_speck[pieces], -logits, logits) if is_speck.any() else logits


def best_apart(masks: Floats, merit: Floats) -> list[int]:
    """The best masks first, without those that are mostly within a better one, or around it."""
    flat = masks.reshape(len(masks), -1)
    shared = flat @ flat.T
    areas = shared.diagonal()
    clashes = shared >= MAX_SHARED * np.minimum.outer(areas, areas)
    kept: list[int] = []
    for index in np.argsort(-merit, kind="stable").tolist():
        if not clashes[index, kept].any():
            kept.append(index)
    return kept
