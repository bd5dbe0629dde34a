"""The training loop: seeded step by step, so that a resumed run ends as an unbroken one does."""

import logging
import math
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from litter_lab.training.precision import short_floats
from litter_lab.training.sonar.batches import Batches, stack
from litter_lab.training.sonar.recipe import Recipe
from litter_lab.training.sonar.tiles import IGNORED, NATURAL, Tile
from litter_perception.errors import InputError
from litter_perception.files import staged

logger = logging.getLogger(__name__)

WARM_UP_SHARE = 0.04
VALIDATION_BATCH = 8
CROP_WEIGHT = 0.4
NATURAL_WEIGHT = 40
"""Rocks and fish are a sliver of the background, and would otherwise cost nothing to mark."""
MIN_OBJECT_LABELS = 4


@dataclass(frozen=True)
class Round:
    step: int
    elapsed_s: float
    loss: float
    validation_loss: float
    validation_miou: float


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    run: str
    """Names the recipe and the data, so that no other run continues this one."""

    def restore(self, network: nn.Module, optimiser: torch.optim.Optimizer) -> list[Round]:
        if not self.path.exists():
            return []
        state = torch.load(self.path, map_location="cpu", weights_only=True)
        if state["run"] != self.run:
            raise InputError(
                f"{self.path} is an unfinished run with other settings or data; "
                "repeat that command, or delete the file"
            )
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        logger.info("Resuming after step %d.", state["rounds"][-1]["step"])
        return [Round(**one) for one in state["rounds"]]

    def save(
        self, network: nn.Module, optimiser: torch.optim.Optimizer, rounds: list[Round]
    ) -> None:
        state = {
            "run": self.run,
            "network": network.state_dict(),
            "optimiser": optimiser.state_dict(),
            "rounds": [asdict(one) for one in rounds],
        }
        with staged(self.path) as draft:
            torch.save(state, draft)


def fit(
    network: nn.Module,
    batches: Batches,
    validation: Sequence[Tile],
    recipe: Recipe,
    checkpoint: Checkpoint,
) -> list[Round]:
    """Trains `network`, which is on the batches' device, in place."""
    optimiser = _optimiser(network, recipe)
    rounds = checkpoint.restore(network, optimiser)
    step, elapsed_s = (rounds[-1].step, rounds[-1].elapsed_s) if rounds else (0, 0.0)
    started_s = time.monotonic() - elapsed_s

    def progress() -> float:
        by_clock = (time.monotonic() - started_s) / 60 / (recipe.minutes or math.inf)
        return min(1.0, max(step / recipe.steps, by_clock))

    with tqdm(desc="training", initial=step, total=recipe.steps, disable=None) as bar:
        while not rounds or (progress() < 1 and not _has_stalled(rounds, recipe.patience)):
            _set_training(network, recipe)
            losses: list[Tensor] = []
            # A slow start under `minutes` skips rounds: rounds of one step would seem stalled.
            done = max(len(rounds), int(progress() * recipe.rounds))
            while not losses or progress() < min(1, (done + 1) / recipe.rounds):
                torch.manual_seed(recipe.seed << 32 | step)
                for group in optimiser.param_groups:
                    group["lr"] = _learning_rate(recipe, progress())
                batch = batches.draw(progress())
                losses.append(_take_step(network, optimiser, *batch, recipe, step))
                step += 1
                bar.update()
            validation_loss, ious = validate(network, validation)
            loss, miou = torch.stack(losses).mean().item(), ious.nanmean().item()
            rounds.append(Round(step, time.monotonic() - started_s, loss, validation_loss, miou))
            logger.info("step %d: loss %.3f, validation mIoU %.3f", step, loss, miou)
            checkpoint.save(network, optimiser, rounds)
    return rounds


@torch.inference_mode()
def validate(network: nn.Module, tiles: Sequence[Tile]) -> tuple[float, Tensor]:
    """Cross-entropy, and each class's IoU by each pixel's likeliest class. NaN without tiles."""
    if not tiles:
        return math.nan, torch.tensor([math.nan])
    network.eval()
    device = next(network.parameters()).device
    loss, confusions = 0.0, []
    for start in range(0, len(tiles), VALIDATION_BATCH):
        echoes, labels = stack(tiles[start : start + VALIDATION_BATCH], device)
        logits = functional.interpolate(_logits(network, echoes), labels.shape[2:], mode="bilinear")
        labels, classes = labels[:, 0].long(), logits.shape[1]
        loss += functional.cross_entropy(logits, labels).item() * len(labels) / len(tiles)
        cells = (labels * classes + logits.max(dim=1).indices).flatten()
        confusions.append(cells.bincount(minlength=classes**2).view(classes, classes))
    confusion = torch.stack(confusions).sum(dim=0).cpu()
    return loss, confusion.diag() / (confusion.sum(0) + confusion.sum(1) - confusion.diag())


def segmentation_loss(logits: Tensor, labels: Tensor, jaccard: float) -> Tensor:
    """Cross-entropy plus the soft Jaccard distance, over the classes that the batch holds."""
    log_probabilities = logits.log_softmax(dim=1)
    classes = torch.arange(logits.shape[1], device=logits.device).view(1, -1, 1, 1)
    natural, counted = labels[:, None] == NATURAL, labels[:, None] != IGNORED
    truth = (labels[:, None].masked_fill(natural, 0) == classes).float()
    surprise = -(log_probabilities * truth).sum(dim=1, keepdim=True)
    weighted = torch.where(natural, NATURAL_WEIGHT * surprise, surprise)
    cross_entropy = weighted.sum() / counted.sum().clamp(min=1)
    if not jaccard:
        return cross_entropy
    probabilities = log_probabilities.exp() * counted
    areas = torch.stack([one.sum((2, 3)) for one in (probabilities * truth, probabilities, truth)])
    # Pooled as the metric is, and crop by crop, so that small objects count as well.
    distance = _jaccard_distance(*areas.sum(dim=1)) + CROP_WEIGHT * _jaccard_distance(*areas)
    return cross_entropy + jaccard * distance


def _jaccard_distance(shared: Tensor, predicted: Tensor, true: Tensor) -> Tensor:
    present = true >= MIN_OBJECT_LABELS
    distances = 1 - shared / (predicted + true - shared + 1)
    return (distances * present).sum() / present.sum().clamp(min=1)


def _take_step(
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    echoes: Tensor,
    labels: Tensor,
    recipe: Recipe,
    step: int,
) -> Tensor:
    logits = _logits(network, echoes)
    if logits.shape[2:] != labels.shape[1:]:
        # Every other label is enough for coarse logits. Taking turns keeps outlines centred.
        labels = labels[:, step % 2 :: 2, step // 2 % 2 :: 2]
        logits = functional.interpolate(logits, labels.shape[1:], mode="bilinear")
    loss = segmentation_loss(logits, labels, recipe.jaccard)
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    return loss.detach()


def _logits(network: nn.Module, echoes: Tensor) -> Tensor:
    with short_floats(echoes.device.type):
        return network(echoes).contiguous().float()


def _optimiser(network: nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    kernels = [one for one in network.parameters() if one.ndim > 1]
    others = [one for one in network.parameters() if one.ndim <= 1]
    groups = [{"params": kernels, "weight_decay": recipe.weight_decay}, {"params": others}]
    return torch.optim.AdamW(groups, weight_decay=0, fused=True)


def _learning_rate(recipe: Recipe, progress: float) -> float:
    if not recipe.anneal:
        return recipe.learning_rate
    warmth = min(1.0, 0.02 + progress / WARM_UP_SHARE)
    return recipe.learning_rate * warmth * (1 + math.cos(math.pi * progress)) / 2


def _set_training(network: nn.Module, recipe: Recipe) -> None:
    network.train()
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d) and recipe.keep_statistics:
            layer.eval()


def _has_stalled(rounds: list[Round], patience: int | None) -> bool:
    if patience is None or len(rounds) <= patience:
        return False
    losses = [one.validation_loss for one in rounds]
    return min(losses[-patience:]) >= min(losses[:-patience])
