"""Fits a new head on a frozen encoder. Each view is encoded once, so a CPU is enough."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from litter_lab.datasets.dataset import Dataset, Sample
from litter_lab.datasets.seen import add_seen, read_seen
from litter_lab.progress import progress
from litter_lab.training.camera.loss import litter_loss
from litter_lab.training.camera.patches import cell_classes, litter_flags, store_frames
from litter_lab.training.camera.recipes import Augmentation, HeadRecipe
from litter_lab.training.checkpoint import Round
from litter_lab.training.folder import write_weights
from litter_lab.training.loop import Step, fit
from litter_lab.training.precision import short_floats
from litter_perception.camera.networks.dino import PATCH_PX
from litter_perception.camera.trained.config import CELLS, FEATURES, PatchConfig
from litter_perception.camera.trained.patch_model import ENCODER_FILE, read_config
from litter_perception.camera.trained.patch_modules import Head
from litter_perception.inference.network import Runner
from litter_perception.inference.weights import load_weights
from litter_perception.model_folder import WEIGHTS_FILE, ModelFolder

CELLS_A_STEP = 8
"""Of a patch's 49. Neighbouring cells teach much the same."""


@dataclass(frozen=True)
class EncodedView:
    features: Tensor
    blend: Tensor
    classes: Tensor


def encode_views(
    samples: Sequence[Sample],
    count: int,
    encoder: Runner,
    config: PatchConfig,
    augmentation: Augmentation,
) -> list[EncodedView]:
    """`count` augmented views, shared evenly among the samples."""
    if not samples or not count:
        return []
    grid = (count, config.height // PATCH_PX, config.width // PATCH_PX)
    features, blends = _on_disk(*grid, FEATURES), _on_disk(*grid, CELLS * CELLS, 9)
    size = (config.width, config.height)
    encoded: list[EncodedView] = []
    for place, index in enumerate(progress(torch.randperm(len(samples))[:count], "Encoding")):
        store = store_frames([samples[index]], config, "cpu")
        for row in range(place, count, len(samples)):
            view = store.views(store.draw(1), size, augmentation, label_stride=2)
            outputs = encoder(view.images.contiguous().numpy())
            features[row], blends[row] = (torch.from_numpy(one[0]) for one in outputs)
            encoded.append(EncodedView(features[row], blends[row], cell_classes(view)[0].short()))
    return encoded


def _on_disk(*shape: int) -> Tensor:
    """In bfloat16. At 2 MB a view, thousands would not fit in memory."""
    with tempfile.TemporaryFile() as file:
        return torch.from_numpy(np.memmap(file, np.int16, "w+", shape=shape)).view(torch.bfloat16)


def config_on(base: ModelFolder, dataset: Dataset, recipe: HeadRecipe) -> PatchConfig:
    """That of a model with the base's encoder and the data set's classes."""
    classes = {"classes": dataset.classes, "not_litter": sorted(dataset.not_litter)}
    return PatchConfig.parse(
        read_config(base).model_dump() | classes | {"centring": recipe.centring}
    )


def save_head(head: Head, base: ModelFolder, folder: Path) -> None:
    """With a copy of the base's encoder, so that the folder stands alone."""
    write_weights(head, folder / WEIGHTS_FILE)
    shutil.copyfile(base.path / ENCODER_FILE, folder / ENCODER_FILE)
    add_seen(folder, read_seen(base.path))


def inherited_head(base: ModelFolder, config: PatchConfig) -> Head:
    """The base's head with new classes, which at first find the same litter as the base does."""
    old = read_config(base)
    head = Head(old.model_copy(update={"centring": config.centring}))
    load_weights(head, base.weights)
    rows = torch.cat([head.classify.weight, head.classify.bias[:, None]], dim=1).detach()

    def row(index: int, name: str) -> Tensor:
        if name in old.classes:
            return rows[old.classes.index(name)]
        if index in config.litter_indices:
            return rows[old.litter_indices].mean(0)
        return rows[0]

    new = torch.stack([row(index, name) for index, name in enumerate(config.classes)])
    head.classify = torch.nn.Linear(head.classify.in_features, len(config.classes))
    head.classify.load_state_dict({"weight": new[:, :-1], "bias": new[:, -1]})
    return head


def fit_head(
    base: ModelFolder, config: PatchConfig, views: Sequence[EncodedView], recipe: HeadRecipe
) -> tuple[Head, list[Round]]:
    head, is_litter = inherited_head(base, config), litter_flags(config)

    def loss_at(_: Step) -> Tensor:
        batch = [views[index] for index in torch.randint(len(views), (recipe.batch,))]
        cells = torch.randperm(CELLS * CELLS)[:CELLS_A_STEP]
        features = torch.stack([one.features for one in batch])
        blend = torch.stack([one.blend[:, :, cells] for one in batch]).float()
        classes = torch.stack([one.classes[:, :, cells] for one in batch]).long()
        # Whole channels drop out, so that no single trait of a few objects comes to mean litter.
        kept = functional.dropout(torch.ones(len(batch), 1, 1, features.shape[3]), recipe.dropout)
        with short_floats("cpu"):
            dtype = torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32
            logits = head(features * kept.to(dtype), blend)
        return litter_loss(logits.flatten(1, 3), classes.flatten(1), is_litter)

    return head, fit(head, loss_at, recipe, recipe.steps(len(views)))
