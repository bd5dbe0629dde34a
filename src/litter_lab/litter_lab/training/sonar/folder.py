"""What a finished training leaves: weights, int8 calibration, curves and a card."""

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

import numpy as np
import torch
import yaml
from matplotlib.figure import Figure
from safetensors.torch import save

from litter_lab.training.sonar.fit import Round
from litter_lab.training.sonar.recipe import Recipe
from litter_lab.training.sonar.tiles import Tile, TrainingTiles
from litter_perception.model_folder import CARD_FILE, ModelFolder
from litter_perception.sonar.model import CALIBRATION_FILE, KIND, SonarConfig

CALIBRATION_TILES = 12
RECIPE_FILE = "recipe.yaml"
CURVES_FILE = "curves.png"


def write_model(
    folder: Path, network: torch.nn.Module, config: SonarConfig, terms: str, samples: Sequence[Tile]
) -> None:
    """A few of `samples` stay in the folder, to calibrate int8."""
    model = ModelFolder(folder, KIND, terms, config.model_dump(mode="json"))
    model.write_manifest()
    weights = {
        name: (value.half() if value.ndim > 1 else value).contiguous().cpu()
        for name, value in network.state_dict().items()
    }
    model.weights.write_bytes(save(weights))
    busiest = sorted(samples, key=lambda tile: -len(np.unique(tile.labels[::4, ::4])))
    echoes = [tile.echoes for tile in busiest[:CALIBRATION_TILES]]
    np.savez_compressed(folder / CALIBRATION_FILE, tiles=np.stack(echoes))


def write_card(
    folder: Path,
    source: str,
    recipe: Recipe,
    tiles: TrainingTiles,
    rounds: list[Round],
    figures: dict[str, float],
) -> None:
    model, design = ModelFolder.open(folder), recipe.design
    (folder / RECIPE_FILE).write_text(
        yaml.safe_dump(recipe.model_dump(mode="json"), sort_keys=False)
    )
    _plot_curves(rounds).savefig(folder / CURVES_FILE, dpi=80)
    table = "\n".join(f"| {name} | {value:.3f} |" for name, value in figures.items())
    lines = [
        "# Sonar model",
        "",
        f"Run it with `sonar_model:=` and this folder's path. `{RECIPE_FILE}` holds its recipe.",
        "",
        f"- **Network**: {design.architecture} with {design.encoder}, {rounds[-1].step:,} steps.",
        f"- **Classes**: {', '.join(model.config['classes'])}.",
        f"- **Data**: {len(tiles.labelled):,} tiles of {source}, "
        f"{len(tiles.simulated):,} simulated ones and {len(tiles.clean):,} of clean recordings.",
        f"- **Terms**: {model.terms}.",
        "",
        f"| Validation, float32 | |\n|---|---|\n{table}" if figures else "It was not validated.",
        "",
        f"![Training curves]({CURVES_FILE})",
    ]
    (folder / CARD_FILE).write_text("\n".join(lines) + "\n", encoding="utf-8")


def _plot_curves(rounds: list[Round]) -> Figure:
    steps, _, loss, validation_loss, validation_miou = zip(*map(astuple, rounds), strict=True)
    curves = {
        "training loss": loss,
        "validation cross-entropy": validation_loss,
        "validation mIoU": validation_miou,
    }
    figure = Figure(figsize=(11, 3), layout="constrained")
    for axes, (title, values) in zip(figure.subplots(1, 3), curves.items(), strict=True):
        axes.plot(steps, values, marker="o")
        axes.set(title=title, xlabel="step")
    return figure
