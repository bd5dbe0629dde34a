"""One frame as DINOv2 and SigLIP see it, patch by patch, and the places that may hold litter."""

import cv2
import numpy as np
from scipy.special import softmax

from litter_perception.arrays import Floats, Mask, Pixels
from litter_perception.camera.networks import siglip
from litter_perception.camera.networks.pixels import network_input
from litter_perception.camera.zero_shot.lexicon import Lexicon
from litter_perception.camera.zero_shot.vectors import standardised, unit
from litter_perception.inference.network import Runner

DINO_PX = (448, 308)
SIGLIP_PX = (384, 256)
AFFINITY_SHARPNESS = 15.0
SUBCELLS = 4
"""Colour contrast is measured this much finer than the patches, to put points on tiny objects."""
SAME_OBJECT_LIKENESS = 0.35
SAME_OBJECT_PATCHES = 4.0


class Scene:
    """Maps are flat, row by row, on DINOv2's grid of `rows` x `columns` patches."""

    def __init__(self, image_bgr: Pixels, patch_features: Runner, clip: siglip.Siglip) -> None:
        upright = image_bgr.shape[0] > image_bgr.shape[1]
        # DINOv2 is prepared for one shape, and cares little which way is up.
        (grid,) = patch_features(
            network_input(cv2.transpose(image_bgr) if upright else image_bgr, *DINO_PX)
        )
        grid = grid.transpose(1, 0, 2) if upright else grid
        self.rows, self.columns = grid.shape[:2]
        self.features = unit(grid.reshape(self.rows * self.columns, -1))
        self.peculiarities = unit(self.features - self.features.mean(axis=0))
        """What sets each patch apart from the frame as a whole."""
        affinity = self.features @ self.features.T
        # Single patches are noisy, and SigLIP's bleed; averaging those that are alike mends both.
        self._smoothing = softmax(AFFINITY_SHARPNESS * affinity, axis=1)
        self.oddness = standardised(self._smoothing @ -affinity.mean(axis=1))
        self._on_edge = np.pad(
            np.zeros((self.rows - 2, self.columns - 2), bool), 1, constant_values=True
        ).ravel()

        width, height = SIGLIP_PX[::-1] if upright else SIGLIP_PX
        self._clip = clip
        self._token_grid = width // siglip.PATCH_PX, height // siglip.PATCH_PX
        self._tokens = clip.tokens(network_input(image_bgr, width, height))
        self._contrast = _colour_contrast(image_bgr, self.columns * SUBCELLS, self.rows * SUBCELLS)

    def embed(self, masks: Floats) -> Floats:
        """SigLIP's embedding of what each mask covers, seen with the whole frame around it."""
        return self._clip.embed(self._tokens, shrunk(masks, *self._token_grid)[None])[0]

    def suspicion(self, lexicon: Lexicon) -> Floats:
        """High where a patch is odd, stands out in colour and reads as litter."""
        patches = self._clip.embed(self._tokens, np.eye(self._tokens.shape[1])[None])[0]
        wanted, burnt_in = lexicon.patch_shares(patches)
        litter = self._smoothing @ self._from_tokens(wanted)
        burnt_in = self._smoothing @ self._from_tokens(burnt_in)
        cues = (self.oddness, np.log(litter + 1e-3), np.log(self._contrast.max(axis=1) + 3))
        return (sum(map(standardised, cues)) - self._on_edge) / 2 - 2 * burnt_in

    def peaks(self, suspicion: Floats, ignored: Mask | None, count: int) -> Floats:
        """Up to `count` points as (x, y) from 0 to 1, about one on each suspect object."""
        left = suspicion.copy()
        if ignored is not None:
            grid = self.columns, self.rows
            left[cv2.resize(ignored.view(np.uint8), grid).ravel() > 0] = -np.inf
        rows, columns = np.divmod(np.arange(len(left)), self.columns)
        points: list[tuple[float, float]] = []
        while len(points) < count and np.isfinite(left[peak := left.argmax()]):
            down, right = divmod(self._contrast[peak].argmax(), SUBCELLS)
            x, y = columns[peak] + (right + 0.5) / SUBCELLS, rows[peak] + (down + 0.5) / SUBCELLS
            points.append((x / self.columns, y / self.rows))
            distance = np.hypot(rows - rows[peak], columns - columns[peak])
            alike = self.peculiarities @ self.peculiarities[peak] > SAME_OBJECT_LIKENESS
            left[(distance < 1.5) | (alike & (distance < SAME_OBJECT_PATCHES))] = -np.inf
        return np.array(points).reshape(-1, 2)

    def _from_tokens(self, values: Floats) -> Floats:
        grid = values.astype(np.float32).reshape(self._token_grid[::-1])
        return cv2.resize(grid, (self.columns, self.rows)).ravel()


def shrunk(masks: Floats, columns: int, rows: int) -> Floats:
    """How much of each cell of a coarser grid each mask covers, flat."""
    return np.stack(
        [cv2.resize(mask, (columns, rows), interpolation=cv2.INTER_AREA).ravel() for mask in masks]
    )


def _colour_contrast(image_bgr: Pixels, width: int, height: int) -> Floats:
    """Each subcell's distance in Lab from its surroundings, as patches x subcells."""
    double = network_input(image_bgr, 2 * width, 2 * height)[0]
    lab = cv2.cvtColor(cv2.resize(double, (width, height)), cv2.COLOR_RGB2LAB)
    difference = cv2.GaussianBlur(lab, (0, 0), 0.8).astype(np.float32) - cv2.medianBlur(lab, 21)
    contrast = np.linalg.norm(difference * np.array([1, 2, 2], np.float32), axis=2)
    by_patch = contrast.reshape(height // SUBCELLS, SUBCELLS, width // SUBCELLS, SUBCELLS)
    return by_patch.transpose(0, 2, 1, 3).reshape(-1, SUBCELLS**2)
