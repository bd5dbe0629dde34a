"""Fits a sonar network to tiles."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from litter_lab.progress import progress
from litter_lab.training.checkpoint import Checkpoint, Round
from litter_lab.training.loop import Step, fit
from litter_lab.training.precision import short_floats
from litter_lab.training.sonar.batches import Batches, stack
from litter_lab.training.sonar.loss import segmentation_loss
from litter_lab.training.sonar.recipe import SonarRecipe
from litter_lab.training.sonar.tiles import NATURAL, Tile, TrainingTiles

VALIDATION_BATCH = 8
MISTAKE_BELIEF = 0.4
MISTAKE_MARGIN_PX = 20
"""Nearer to an object, a mistake is only a loose outline."""
MISTAKE_RADIUS_PX = 4


def fit_network(
    network: nn.Module,
    tiles: TrainingTiles,
    fixtures: Sequence[int],
    recipe: SonarRecipe,
    checkpoint: Checkpoint,
) -> list[Round]:
    """Trains `network` in place, on its own device."""
    if recipe.seek_mistakes:
        seabed, bottoms = (_with_mistakes(network, some) for some in (tiles.seabed, tiles.bottoms))
        tiles = replace(tiles, seabed=seabed, bottoms=bottoms)
    batches = Batches(tiles, recipe, fixtures, next(network.parameters()).device)

    def loss_at(step: Step) -> Tensor:
        echoes, labels = batches.draw(step)
        logits = _logits(network, echoes)
        if logits.shape[2:] != labels.shape[1:]:
            # Every other label is enough for coarse logits. Taking turns keeps outlines centred.
            labels = labels[:, step.index % 2 :: 2, step.index // 2 % 2 :: 2]
            logits = functional.interpolate(logits, labels.shape[1:], mode="bilinear")
        return segmentation_loss(logits, labels, recipe.jaccard, recipe.false_finds)

    network.train()
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d) and recipe.keep_statistics:
            layer.eval()
    return fit(
        network,
        loss_at,
        recipe,
        recipe.steps,
        validate=lambda: _validate(network, tiles.validation) if tiles.validation else {},
        checkpoint=checkpoint,
    )


@torch.no_grad()
def _with_mistakes(network: nn.Module, tiles: Sequence[Tile]) -> list[Tile]:
    """Labels each tile's worst false find as natural, so that crops are aimed at it."""
    device, marked = next(network.eval().parameters()).device, []
    margin = np.ones((2 * MISTAKE_MARGIN_PX + 1,) * 2, np.uint8)
    for tile in progress(tiles, "Seeking mistakes", leave=False):
        background = _logits(network, stack([tile], device)[0])[0].softmax(dim=0)[0].cpu().numpy()
        free = cv2.dilate(tile.labels, margin) == 0
        belief = cv2.resize(1 - background, tile.labels.shape[::-1]) * free
        _, most, _, place_px = cv2.minMaxLoc(belief)
        labels = tile.labels
        if most > MISTAKE_BELIEF:
            labels = cv2.circle(labels.copy(), place_px, MISTAKE_RADIUS_PX, NATURAL, cv2.FILLED)
        marked.append(replace(tile, labels=labels))
    return marked


def _validate(network: nn.Module, tiles: Sequence[Tile]) -> dict[str, float]:
    """Cross-entropy, and the mean IoU by each pixel's likeliest class."""
    device = next(network.parameters()).device
    loss, confusions = 0.0, []
    for start in range(0, len(tiles), VALIDATION_BATCH):
        echoes, labels = stack(tiles[start : start + VALIDATION_BATCH], device)
        logits = functional.interpolate(_logits(network, echoes), labels.shape[2:], mode="bilinear")
        labels, classes = labels[:, 0].long(), logits.shape[1]
        loss += functional.cross_entropy(logits, labels).item() * len(labels) / len(tiles)
        cells = (labels * classes + logits.max(dim=1).indices).flatten()
        confusions.append(cells.bincount(minlength=classes**2).view(classes, classes))
    confusion = torch.stack(confusions).sum(dim=0)
    ious = confusion.diag() / (confusion.sum(0) + confusion.sum(1) - confusion.diag())
    return {"loss": loss, "mIoU": ious[confusion.sum(1) > 0].mean().item()}


def _logits(network: nn.Module, echoes: Tensor) -> Tensor:
    with short_floats(echoes.device.type):
        return network(echoes).contiguous().float()
