"""The training loop."""

import math
import time

import torch
from tqdm import tqdm

from litter_lab.training.enhancer.batches import Batches
from litter_lab.training.enhancer.losses import loss_for
from litter_lab.training.enhancer.recipe import Recipe
from litter_perception.model_folder import ModelFolder

WARM_UP_SHARE = 0.05


def fit(
    recipe: Recipe, batches: Batches, start: ModelFolder | None, limit_s: float
) -> tuple[torch.nn.Module, int]:
    """The trained network, on the CPU, and its number of steps.

    The schedule shortens itself to end within `limit_s`.
    """
    torch.manual_seed(recipe.seed)
    loss = loss_for(recipe, start)
    loss.to(batches.device, memory_format=torch.channels_last)
    weights = [weight for weight in loss.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(
        weights, betas=(0.9, 0.98), weight_decay=recipe.weight_decay, foreach=True
    )
    started_s, step = time.monotonic(), 0
    with tqdm(total=recipe.steps, desc="Training", disable=None) as bar:
        while (progress := max(step / recipe.steps, (time.monotonic() - started_s) / limit_s)) < 1:
            rate = min(progress / WARM_UP_SHARE, (1 + math.cos(math.pi * progress)) / 2)
            optimiser.param_groups[0]["lr"] = recipe.learning_rate * rate
            optimiser.zero_grad()
            loss(*batches.draw()).backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimiser.step()
            step += 1
            bar.update()
    return loss.network.to("cpu", memory_format=torch.contiguous_format).eval(), step
