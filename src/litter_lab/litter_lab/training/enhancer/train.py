"""Trains an enhancer and writes its model folder."""

import math
from dataclasses import asdict
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.torch import save

from litter_lab.evaluation.enhancement import format_scores, score_enhancer
from litter_lab.training.enhancer.batches import Batches
from litter_lab.training.enhancer.fit import fit
from litter_lab.training.enhancer.recipe import Recipe
from litter_lab.training.enhancer.training_set import TrainingSet
from litter_perception.arrays import Mask
from litter_perception.enhance.learned import KIND
from litter_perception.enhance.settings import EnhancerSettings
from litter_perception.enhance.transform import THUMBNAIL_PX
from litter_perception.model_folder import CARD_FILE, ModelFolder


def train_enhancer(
    recipe: Recipe,
    pictures: TrainingSet,
    held_out: Mask,
    out: Path,
    *,
    terms: str,
    start: ModelFolder | None = None,
    device: str = "cpu",
    limit_s: float = math.inf,
) -> str:
    """Fills the folder `out` and gives its card, which has the scores on the held-out pairs."""
    raws, references = pictures.raws[~held_out], pictures.references[~held_out]
    on_device = (torch.tensor(one, device=device) for one in (raws, references, pictures.photos))
    network, steps = fit(recipe, Batches(recipe, *on_device), start, limit_s)
    thumbnails = np.stack([cv2.resize(raw, (THUMBNAIL_PX, THUMBNAIL_PX)) for raw in raws])
    network.head.remember(torch.from_numpy(thumbnails))

    if start and start.terms != terms:
        terms = f"{terms} Of the model it started from: {start.terms}"
    folder = ModelFolder(out, KIND, terms, asdict(recipe) | {"steps": steps})
    halved = {name: value.half().contiguous() for name, value in network.state_dict().items()}
    folder.weights.write_bytes(save(halved))
    folder.write_manifest()

    origin = f"Fine-tuned from `{start.path.name}`" if start else "Trained"
    card = (
        f"# Enhancer: {recipe.architecture.value}, width {recipe.width}\n\n"
        f"{origin} by `litter train enhancer` for {steps:,} steps on {len(raws)} raw and "
        f"reference pairs and {len(pictures.photos)} clean photos. "
        "The recipe is in `model.json`.\n\n"
        f"The weights inherit the terms of those pictures. {terms}\n"
    )
    if held_out.any():
        pairs = [pair for pair, held in zip(pictures.pairs, held_out, strict=True) if held]
        scores = score_enhancer(
            pairs, EnhancerSettings.parse({"model": str(out), "device": "torch"})
        )
        card += f"\nOn pairs held out from training:\n\n{format_scores(scores)}\n"
    (out / CARD_FILE).write_text(card, encoding="utf-8")
    return card
