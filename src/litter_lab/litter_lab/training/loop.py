"""The one training loop: seeded step by step, so that a resumed run ends as an unbroken one."""

import logging
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from litter_lab.progress import progress
from litter_lab.training.checkpoint import Checkpoint, Round
from litter_lab.training.recipe import Recipe
from litter_perception.errors import ModelError

logger = logging.getLogger(__name__)

FIRST_RATE_SHARE = 0.02
SGD_MOMENTUM = 0.9


@dataclass(frozen=True)
class Step:
    index: int
    progress: float
    """From 0 to 1, by steps or by the recipe's minutes, whichever is further on."""
    rng: np.random.Generator
    """For this step alone. PyTorch's own generator is seeded likewise."""


def fit(
    module: nn.Module,
    loss_at: Callable[[Step], Tensor],
    recipe: Recipe,
    steps: int,
    *,
    rates: Mapping[str, float] | None = None,
    validate: Callable[[], Mapping[str, float]] | None = None,
    checkpoint: Checkpoint | None = None,
) -> list[Round]:
    """Fits, in place, those of the module's parameters that require a gradient.

    `loss_at` draws a batch and scores it. `rates` gives parameters whose names hold one of its
    keys another peak learning rate. `validate` gives named figures; `patience` watches its `loss`.
    The caller chooses between `train()` and `eval()`, and `validate` does not disturb that.
    """
    optimiser = _optimiser(module, recipe, rates or {})
    rounds = checkpoint.restore(module, optimiser) if checkpoint else []
    step, elapsed_s = (rounds[-1].step, rounds[-1].elapsed_s) if rounds else (0, 0.0)
    started_s = time.monotonic() - elapsed_s

    def done() -> float:
        by_clock = (time.monotonic() - started_s) / 60 / (recipe.minutes or math.inf)
        return min(1.0, max(step / steps, by_clock))

    with progress(None, "Training", steps, initial=step, leave=False) as bar:
        while not rounds or (done() < 1 and not _has_stalled(rounds, recipe.patience)):
            losses: list[float] = []
            # A slow start under `minutes` skips rounds: rounds of one step would seem stalled.
            passed = max(len(rounds), int(done() * recipe.rounds))
            while not losses or done() < min(1, (passed + 1) / recipe.rounds):
                torch.manual_seed(recipe.seed << 32 | step)
                now = Step(step, done(), np.random.default_rng([recipe.seed, step]))
                losses.append(_descend(optimiser, loss_at(now), recipe, now))
                step += 1
                bar.update()
            figures = _validated(module, validate) if validate else {}
            loss = sum(losses) / len(losses)
            rounds.append(Round(step, time.monotonic() - started_s, loss, figures))
            told = "".join(f", validation {name} {value:.3f}" for name, value in figures.items())
            logger.info("step %d: loss %.3f%s", step, loss, told)
            if checkpoint:
                checkpoint.save(module, optimiser, rounds)
    return rounds


def rate_share(recipe: Recipe, progress: float) -> float:
    """The learning rate, as a share of its peak."""
    warmth = FIRST_RATE_SHARE + progress / recipe.warm_up_share if recipe.warm_up_share else 1
    return min(1, warmth) * ((1 + math.cos(math.pi * progress)) / 2 if recipe.anneal else 1)


def _descend(optimiser: torch.optim.Optimizer, loss: Tensor, recipe: Recipe, step: Step) -> float:
    optimiser.zero_grad()
    loss.backward()
    parameters = [one for group in optimiser.param_groups for one in group["params"]]
    norm = nn.utils.clip_grad_norm_(parameters, recipe.max_gradient_norm)
    if not (loss + norm).isfinite():
        raise ModelError(f"training diverged at step {step.index + 1}; try a lower learning_rate")
    for group in optimiser.param_groups:
        group["lr"] = group["peak_lr"] * rate_share(recipe, step.progress)
    optimiser.step()
    return loss.item()


def _optimiser(
    module: nn.Module, recipe: Recipe, rates: Mapping[str, float]
) -> torch.optim.Optimizer:
    members: dict[tuple[float, float], list[nn.Parameter]] = {}
    for name, parameter in module.named_parameters():
        if parameter.requires_grad:
            peak = next((rates[part] for part in rates if part in name), recipe.learning_rate)
            # Biases and normalisation gains are not decayed.
            decay = recipe.weight_decay if parameter.ndim > 1 else 0
            members.setdefault((peak, decay), []).append(parameter)
    groups = [
        {"params": parameters, "peak_lr": peak, "weight_decay": decay}
        for (peak, decay), parameters in members.items()
    ]
    if recipe.optimiser == "sgd":
        return torch.optim.SGD(groups, momentum=SGD_MOMENTUM)
    # Unlike the fused kernel, this one takes weights and gradients in any memory format.
    return torch.optim.AdamW(groups, betas=(0.9, recipe.beta2), foreach=True)


def _validated(module: nn.Module, validate: Callable[[], Mapping[str, float]]) -> dict[str, float]:
    modes = [(layer, layer.training) for layer in module.modules()]
    module.eval()
    with torch.no_grad():
        figures = {name: float(value) for name, value in validate().items()}
    for layer, training in modes:
        layer.training = training
    return figures


def _has_stalled(rounds: list[Round], patience: int | None) -> bool:
    losses = [one.validation["loss"] for one in rounds if "loss" in one.validation]
    if patience is None or len(losses) <= patience:
        return False
    return min(losses[-patience:]) >= min(losses[:-patience])
