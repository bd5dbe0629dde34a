"""Trains an enhancer and writes its model folder."""

from pathlib import Path

import cv2
import numpy as np
import torch

from litter_lab.evaluation.enhancement import format_scores, score_enhancer
from litter_lab.training.checkpoint import Checkpoint
from litter_lab.training.enhancer.batches import Batches
from litter_lab.training.enhancer.losses import loss_for
from litter_lab.training.enhancer.recipe import EnhancerRecipe
from litter_lab.training.enhancer.training_set import TrainingSet
from litter_lab.training.folder import write_card, write_weights
from litter_lab.training.loop import fit
from litter_perception.arrays import Mask
from litter_perception.enhance.learned import KIND
from litter_perception.enhance.settings import EnhancerSettings
from litter_perception.enhance.transform import THUMBNAIL_PX
from litter_perception.model_folder import ModelFolder

NETWORK_FIELDS = {"architecture", "width"}


def train_enhancer(
    recipe: EnhancerRecipe,
    pictures: TrainingSet,
    held_out: Mask,
    out: Path,
    *,
    terms: str,
    start: ModelFolder | None = None,
    device: str = "cpu",
    checkpoint: Checkpoint | None = None,
) -> str:
    """Fills the folder `out` and gives its card, which has the scores on the held-out pairs."""
    raws, references = pictures.raws[~held_out], pictures.references[~held_out]
    on_device = (torch.tensor(one, device=device) for one in (raws, references, pictures.photos))
    batches = Batches(recipe, *on_device)
    torch.manual_seed(recipe.seed)
    loss = loss_for(recipe, start).to(device, memory_format=torch.channels_last)
    rounds = fit(loss, lambda _: loss(*batches.draw()), recipe, recipe.steps, checkpoint=checkpoint)
    network = loss.network.to("cpu", memory_format=torch.contiguous_format).eval()
    thumbnails = np.stack([cv2.resize(raw, (THUMBNAIL_PX, THUMBNAIL_PX)) for raw in raws])
    network.head.remember(torch.from_numpy(thumbnails))

    if start and start.terms != terms:
        terms = f"{terms} Of the model it started from: {start.terms}"
    folder = ModelFolder(out, KIND, terms, recipe.model_dump(mode="json", include=NETWORK_FIELDS))
    folder.write_manifest()
    write_weights(network, folder.weights)

    scores = ""
    if held_out.any():
        pairs = [pair for pair, held in zip(pictures.pairs, held_out, strict=True) if held]
        settings = EnhancerSettings.parse({"model": str(out), "device": "torch"})
        scores = format_scores(score_enhancer(pairs, settings))
        scores = f"On pairs held out from training:\n\n{scores}"
    origin = f", fine-tuned from `{start.path.name}`" if start else ""
    facts = {
        "Network": f"{recipe.architecture.value}, width {recipe.width}{origin}",
        "Data": f"{len(raws)} raw and reference pairs and {len(pictures.photos)} clean photos",
    }
    return write_card(folder, "Enhancer", facts, recipe, rounds, scores)
