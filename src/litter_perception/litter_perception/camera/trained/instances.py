"""Cuts a picture of class probabilities into instances."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from litter_perception.arrays import Floats, Mask
from litter_perception.camera.regions import filled, warp_positive
from litter_perception.limits import MAX_INSTANCES
from litter_perception.segmentation import Box, Instance

FAINTEST = 0.15
OUTLINE_SHARE_OF_PEAK = 0.5
MIN_CELLS = 6
BODY_PROBABILITY = 0.5
NECK_SHARE = 0.5
"""Two bodies are apart if what joins them is under this share of the thinner one's width."""
MIN_BODY_DEPTH_CELLS = 4


def find_instances(
    probabilities: Floats,
    litter_indices: list[int],
    width: int,
    height: int,
    animal_indices: Sequence[int] = (),
) -> tuple[Instance, ...]:
    """Takes (classes, rows, columns) on a grid that spans the frame; gives the surest first.

    All litter classes are outlined together, so that doubt about a material splits no object.
    """
    others = [[index] for index in range(1, len(probabilities)) if index not in litter_indices]
    scale = np.array([width / probabilities.shape[2], height / probabilities.shape[1]])
    animal_shares = _animal_shares(probabilities, litter_indices, animal_indices)
    instances = []
    for indices in (litter_indices, *others):
        for box, cells, margin in _outlines(
            probabilities[indices].sum(axis=0), split=indices is litter_indices
        ):
            frame_tform_box = np.column_stack([np.diag(scale), scale * box[:2] + (scale - 1) / 2])
            inside = Box(*cv2.boundingRect(cells.view(np.uint8)))
            region = warp_positive(margin, inside, frame_tform_box, width, height)
            if region is None:
                continue
            scores = probabilities[(slice(None), *box.slices)][:, cells].mean(axis=1)
            if indices is litter_indices and animal_indices:
                doubted = scores[indices] * animal_shares[box.slices][cells].mean()
                scores[indices] -= doubted
                scores[max(animal_indices, key=scores.__getitem__)] += doubted.sum()
            class_index = indices[int(scores[indices].argmax())]
            instances.append(
                Instance(region, class_index, min(1.0, float(scores[indices].sum())), scores)
            )
    return tuple(sorted(instances, key=lambda one: -one.score)[:MAX_INSTANCES])


def _animal_shares(
    probabilities: Floats, litter_indices: list[int], animal_indices: Sequence[int]
) -> Floats:
    """For each cell, how much of the body that it is part of looks like an animal.

    A fin looks like plastic until one sees that it is joined to a fish.
    """
    animal = probabilities[list(animal_indices)].sum(axis=0)
    if animal.max() < FAINTEST:
        return np.zeros_like(animal)
    either = animal + probabilities[litter_indices].sum(axis=0)
    _, bodies = cv2.connectedComponents((either > BODY_PROBABILITY).view(np.uint8))
    animal_area, area = (np.bincount(bodies.ravel(), one.ravel())[1:] for one in (animal, either))
    return np.concatenate([[0], animal_area / area]).astype(np.float32)[bodies]


def _outlines(probability: Floats, *, split: bool) -> Iterator[tuple[Box, Mask, Floats]]:
    """Each object's surroundings, its cells there, and a map that is positive on just those."""
    for blob_box, blob in _components(probability > FAINTEST):
        values = probability[blob_box.slices]
        level = max(FAINTEST, OUTLINE_SHARE_OF_PEAK * values[blob].max())
        for box, cells in _components(blob & (values > level)):
            margin = values[box.slices] - level
            in_grid = box._replace(x=box.x + blob_box.x, y=box.y + blob_box.y)
            for piece in _pieces(cells) if split else [cells]:
                yield in_grid, piece, np.where(piece, margin, -np.abs(margin))


def _pieces(cells: Mask) -> list[Mask]:
    """Cuts at necks. Holes are filled first, so that a tire's thin sides are none."""
    solid = np.pad(filled(cells.view(np.uint8)), 1)
    depths = cv2.distanceTransform(solid, cv2.DIST_L2, cv2.DIST_MASK_5)[1:-1, 1:-1]
    for neck in range(2, math.ceil(NECK_SHARE * depths.max())):
        _, cores = cv2.connectedComponents((depths > neck).view(np.uint8))
        least = max(MIN_BODY_DEPTH_CELLS, neck / NECK_SHARE)
        bodies = np.unique(cores[depths >= least])
        if len(bodies) > 1:
            distances = [
                cv2.distanceTransform((cores != one).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
                for one in bodies
            ]
            nearest = np.argmin(distances, axis=0)
            parts = (cells & (nearest == index) for index in range(len(bodies)))
            return [part for part in parts if part.any()]
    return [cells]


def _components(mask: Mask) -> Iterator[tuple[Box, Mask]]:
    """Each in its box, grown by a cell so that the outline can be interpolated."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    whole = Box(0, 0, mask.shape[1], mask.shape[0])
    for label in range(1, count):
        x, y, width, height, area = stats[label].tolist()
        if area >= MIN_CELLS and (
            box := whole.intersection(Box(x - 1, y - 1, width + 2, height + 2))
        ):
            yield box, labels[box.slices] == label
