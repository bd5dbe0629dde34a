"""Picks the frames of a recording that are most worth labelling."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from litter_perception.arrays import Floats, Pixels
from litter_perception.camera.blind import is_blind
from litter_perception.camera.networks.pixels import network_input
from litter_perception.camera.trained.config import CELLS
from litter_perception.camera.trained.patch_model import (
    encoder_network,
    head_network,
    landscape,
    read_config,
)
from litter_perception.inference.runtime import Runtime
from litter_perception.model_folder import ModelFolder
from litter_perception.sonar.ping import Ping
from litter_perception.sonar.segmenter import SonarSegmenter

THUMBNAIL_SIZE = (16, 24)


@dataclass(frozen=True, eq=False)
class Impression:
    """What a model made of one picture."""

    doubt: float
    """Only its order among a recording's pictures matters."""
    scene: Floats
    objects: Floats
    """These two are alike for pictures that look alike."""


class CameraScout:
    def __init__(self, folder: ModelFolder, runtime: Runtime) -> None:
        self._config = read_config(folder)
        self._encoder = runtime.load(encoder_network(folder))
        self._head = runtime.load(head_network(folder))

    def __call__(self, image_bgr: Pixels) -> Impression | None:
        """None for a frame that shows nothing."""
        if is_blind(image_bgr):
            return None
        pixels = network_input(landscape(image_bgr), self._config.width, self._config.height)
        features, blend = self._encoder(pixels)
        litter = self._head(features, blend)[0][0, self._config.litter_indices].sum(axis=0)
        by_patch = cv2.resize(
            litter, None, fx=1 / CELLS, fy=1 / CELLS, interpolation=cv2.INTER_AREA
        )
        patches, weights = features.reshape(by_patch.size, -1), by_patch.ravel() + 1e-9
        doubt = float((litter * (1 - litter)).mean())
        return Impression(doubt, patches.mean(axis=0), weights @ patches / weights.sum())


class SonarScout:
    """Takes one tile of a ping. Its segmenter should report unsure instances too."""

    def __init__(self, segmenter: SonarSegmenter) -> None:
        self._segmenter = segmenter

    def __call__(self, tile: Pixels) -> Impression | None:
        result = self._segmenter(Ping(tile))
        if result.blind:
            return None
        thumbnail = cv2.resize(tile, THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA)
        classes = sum((one.class_scores for one in result.instances), np.zeros(len(result.classes)))
        doubt = sum(1 - float(one.class_scores.max()) for one in result.instances)
        return Impression(doubt, thumbnail.ravel().astype(np.float32), classes)


def pick(impressions: Sequence[Impression], count: int) -> list[int]:
    """Greedily, the picture that best stands in for the doubtful ones that no pick resembles yet.

    The most doubtful pictures alone would be one odd moment, over and over.
    """
    doubts = np.array([one.doubt for one in impressions])
    weights = 0.5 + (doubts[:, None] > doubts).mean(axis=1)
    likeness = (
        _likeness(np.stack([one.scene for one in impressions]))
        + _likeness(np.stack([one.objects for one in impressions]))
    ).clip(min=0) / 2
    covered = np.zeros(len(impressions), np.float32)
    picks: list[int] = []
    for _ in range(min(count, len(impressions))):
        gains = (likeness - covered).clip(min=0) @ weights
        gains[picks] = -1
        picks.append(int(gains.argmax()))
        covered = np.maximum(covered, likeness[picks[-1]])
    return picks


def _likeness(vectors: Floats) -> Floats:
    """Cosines, about the recording's own mean."""
    centred = (vectors - vectors.mean(axis=0)).astype(np.float32)
    unit = centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9)
    return unit @ unit.T
