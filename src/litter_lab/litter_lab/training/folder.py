"""Writes what a training leaves in a model's folder: weights, recipe, curves and a card."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
import yaml
from matplotlib.figure import Figure
from safetensors.torch import save

from litter_lab.training.checkpoint import Round
from litter_lab.training.recipe import Recipe
from litter_perception.model_folder import CARD_FILE, ModelFolder

RECIPE_FILE = "recipe.yaml"
CURVES_FILE = "curves.png"


def write_weights(module: torch.nn.Module, path: Path, dtype: torch.dtype = torch.float16) -> None:
    """Matrices and kernels are stored as `dtype`. Vectors are small, and may not fit its range."""
    weights = {
        name: (value.to(dtype) if value.ndim > 1 and value.is_floating_point() else value)
        for name, value in module.state_dict().items()
    }
    path.write_bytes(save({name: value.contiguous().cpu() for name, value in weights.items()}))


def write_card(
    model: ModelFolder,
    title: str,
    facts: Mapping[str, str],
    recipe: Recipe,
    rounds: Sequence[Round],
    scores: str = "",
) -> str:
    """Writes the card with its recipe and curves, and gives its text. `scores` is Markdown."""
    values = recipe.model_dump(mode="json")
    (model.path / RECIPE_FILE).write_text(yaml.safe_dump(values, sort_keys=False))
    _plot_curves(rounds).savefig(model.path / CURVES_FILE, dpi=80)
    training = f"{rounds[-1].step:,} steps of `{RECIPE_FILE}`"
    rows = {**facts, "Training": training, "Terms": model.terms}
    parts = [
        f"# {title}",
        "\n".join(f"- **{name}:** {text}" for name, text in rows.items()),
        scores or "It was not validated.",
        f"![Training curves]({CURVES_FILE})",
    ]
    card = "\n\n".join(parts) + "\n"
    (model.path / CARD_FILE).write_text(card, encoding="utf-8")
    return card


def _plot_curves(rounds: Sequence[Round]) -> Figure:
    curves = {"training loss": [one.loss for one in rounds]}
    for name in rounds[-1].validation:
        curves[f"validation {name}"] = [one.validation[name] for one in rounds]
    figure = Figure(figsize=(3.7 * len(curves), 3), layout="constrained")
    panels = figure.subplots(1, len(curves), squeeze=False)[0]
    for axes, (title, values) in zip(panels, curves.items(), strict=True):
        axes.plot([one.step for one in rounds], values, marker="o")
        axes.set(title=title, xlabel="step")
    return figure
