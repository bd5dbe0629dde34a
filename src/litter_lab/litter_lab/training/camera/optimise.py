"""The training loop of every camera model."""

import math
import time
from collections.abc import Callable
from typing import Any

import torch
from tqdm import tqdm

from litter_lab.training.camera.recipes import Recipe
from litter_perception.errors import ModelError

WARM_UP = 0.05


def optimise(
    groups: list[dict[str, Any]], next_loss: Callable[[], torch.Tensor], recipe: Recipe, frames: int
) -> list[float]:
    """Steps until the recipe's epochs or minutes are spent; gives the loss of each step."""
    common = {"lr": recipe.learning_rate, "weight_decay": recipe.weight_decay}
    optimiser = (
        torch.optim.SGD(groups, momentum=0.9, **common)
        if recipe.optimiser == "sgd"
        else torch.optim.AdamW(groups, fused=True, **common)
    )
    peaks = [group["lr"] for group in optimiser.param_groups]
    parameters = [one for group in optimiser.param_groups for one in group["params"]]
    steps = math.ceil(recipe.epochs * frames / recipe.batch)
    losses: list[float] = []
    started = time.monotonic()
    for step in tqdm(range(steps), "Training", disable=None, leave=False):
        time_spent = (time.monotonic() - started) / (60 * recipe.minutes or math.inf)
        if time_spent >= 1 and losses:
            break
        progress = max((step + 0.5) / steps, time_spent)
        decay = 1 if recipe.optimiser == "sgd" else (1 + math.cos(math.pi * progress)) / 2
        for group, peak in zip(optimiser.param_groups, peaks, strict=True):
            group["lr"] = peak * decay * min(1, progress / WARM_UP)
        loss = next_loss()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 5.0)
        optimiser.step()
        losses.append(loss.detach())
    history = torch.stack(losses).tolist()
    if not math.isfinite(history[-1]):
        raise ModelError("training diverged; try a lower learning_rate")
    return history
