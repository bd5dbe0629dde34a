"""The simulator's true masks, spoiled in the ways in which a model spoils them."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from litter_lab.simulator import true_masks
from litter_lab.simulator.dive import Dive
from litter_perception.segmentation import Box, Instance, Region, Segmentation

DROPOUT = 0.2
WRONG_LABEL = 0.1
SHIFT_PX = 1.5
BLOBS_PER_LOOK = 0.3
CAMERA_FOOLED = 0.03
"""The share of looks in which the camera takes a rock or a fish for litter."""
SONAR_FOOLED = 0.2
"""The share of rocks and fish that the sonar takes for litter, in every ping."""
_DECOYS = {"rock": "bottle", "fish": "can"}


def flawed_keyframe(dive: Dive, time_s: float, rng: Generator) -> Segmentation:
    labels = true_masks.CAMERA_LABELS | dict.fromkeys(_DECOYS, "plastic")
    masks = true_masks.camera_masks(dive, time_s, labels)
    kept = [
        one
        for one in masks.instances
        if dive.scene.body(one.id).is_litter or rng.random() < CAMERA_FOOLED / (1 - DROPOUT)
    ]
    return _spoil(masks, kept, rng)


def flawed_ping(dive: Dive, time_s: float, rng: Generator) -> Segmentation:
    masks = true_masks.sonar_masks(dive, time_s, true_masks.SONAR_LABELS | _DECOYS)
    kept = [
        one
        for one in masks.instances
        if dive.scene.body(one.id).is_litter
        or np.random.default_rng([dive.settings.seed, one.id]).random() < SONAR_FOOLED
    ]
    return _spoil(masks, kept, rng)


def _spoil(masks: Segmentation, instances: list[Instance], rng: Generator) -> Segmentation:
    found = [(one.region, one.class_index) for one in instances if rng.random() >= DROPOUT]
    blobs = [(_blob(masks, rng), 0) for _ in range(rng.poisson(BLOBS_PER_LOOK))]
    spoiled = []
    for true_region, index in found + blobs:
        if index == 0 or rng.random() < WRONG_LABEL:
            index = int(rng.integers(1, len(masks.classes)))
        if region := _roughen(true_region, masks, rng):
            score = rng.uniform(0.5, 1)
            class_scores = np.zeros(len(masks.classes), np.float32)
            class_scores[[0, index]] = 1 - score, score
            spoiled.append(Instance(region, index, score, class_scores, masks.stamp_ns))
    return replace(masks, instances=tuple(spoiled))


def _blob(masks: Segmentation, rng: Generator) -> Region:
    width, height = (rng.uniform(0.02, 0.1, 2) * (masks.width, masks.height)).astype(int).tolist()
    x, y = rng.integers(0, (masks.width - width, masks.height - height)).tolist()
    mask = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, height))
    return Region(Box(x, y, width, height), mask > 0)


def _roughen(region: Region, masks: Segmentation, rng: Generator) -> Region | None:
    """Shifts a mask, and makes its edge wander by a pixel or two."""
    margin = 4
    soft = cv2.GaussianBlur(np.pad(region.mask, margin).astype(np.float32), (0, 0), 1.2)
    wander = cv2.resize(rng.normal(0, 0.1, (4, 4)), soft.shape[::-1])
    x, y = (np.rint(rng.normal(region.box[:2], SHIFT_PX)).astype(int) - margin).tolist()
    box = Box(x, y, *soft.shape[::-1]).intersection(Box(0, 0, masks.width, masks.height))
    if box is None:
        return None
    mask = soft > (rng.uniform(0.25, 0.55) + wander).clip(0.05)
    return Region.from_mask(mask[box._replace(x=box.x - x, y=box.y - y).slices], box.x, box.y)
