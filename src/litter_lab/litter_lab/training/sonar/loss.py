"""What a sonar network minimises."""

import torch
from torch import Tensor
from torch.nn import functional

from litter_lab.training.sonar.tiles import IGNORED, NATURAL

CROP_WEIGHT = 0.4
NATURAL_WEIGHT = 40
"""Rocks and fish are a sliver of the background, and would otherwise cost nothing to mark."""
MIN_OBJECT_LABELS = 4
FALSE_FIND_LABELS = 24
"""About the area of a small false find."""
MARGIN_LABELS = 8
"""What is marked this near an object is a loose outline, and no false find."""


def segmentation_loss(
    logits: Tensor, labels: Tensor, jaccard: float = 0, false_finds: float = 0
) -> Tensor:
    """Cross-entropy, plus the weighted soft Jaccard distance and cost of the worst false finds."""
    log_probabilities = logits.log_softmax(dim=1)
    classes = torch.arange(logits.shape[1], device=logits.device).view(1, -1, 1, 1)
    natural, counted = labels[:, None] == NATURAL, labels[:, None] != IGNORED
    truth = (labels[:, None].masked_fill(natural, 0) == classes).float()
    surprise = -(log_probabilities * truth).sum(dim=1, keepdim=True)
    weighted = torch.where(natural, NATURAL_WEIGHT * surprise, surprise)
    loss = weighted.sum() / counted.sum().clamp(min=1)
    if false_finds:
        loss = loss + false_finds * _worst_background(surprise, truth[:, :1])
    if jaccard:
        probabilities = log_probabilities.exp() * counted
        areas = torch.stack(
            [one.sum((2, 3)) for one in (probabilities * truth, probabilities, truth)]
        )
        # Pooled as the metric is, and crop by crop, so that small objects count as well.
        pooled = _jaccard_distance(*areas.sum(dim=1))
        loss = loss + jaccard * (pooled + CROP_WEIGHT * _jaccard_distance(*areas))
    return loss


def _worst_background(surprise: Tensor, background: Tensor) -> Tensor:
    """A false find is a speck among a crop's pixels, but a whole error to a planner."""
    near = 1 - background
    for size in ((2 * MARGIN_LABELS + 1, 1), (1, 2 * MARGIN_LABELS + 1)):
        near = functional.max_pool2d(near, size, 1, (size[0] // 2, size[1] // 2))
    return (surprise * (1 - near)).flatten(1).topk(FALSE_FIND_LABELS).values.mean()


def _jaccard_distance(shared: Tensor, predicted: Tensor, true: Tensor) -> Tensor:
    present = true >= MIN_OBJECT_LABELS
    distances = 1 - shared / (predicted + true - shared + 1)
    return (distances * present).sum() / present.sum().clamp(min=1)
