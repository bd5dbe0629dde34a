"""Fits a new head on a frozen encoder. Each view is encoded once, so a CPU is enough."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from litter_lab.datasets.dataset import Dataset, Sample
from litter_lab.datasets.seen import add_seen, read_seen
from litter_lab.training.camera.folder import save_weights
from litter_lab.training.camera.loss import litter_loss
from litter_lab.training.camera.optimise import optimise
from litter_lab.training.camera.patches import cell_classes, litter_flags, store_frames
from litter_lab.training.camera.recipes import Augmentation, HeadRecipe
from litter_lab.training.precision import short_floats
from litter_perception.camera.trained.config import CELLS, PatchConfig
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
    store = store_frames(samples, config, "cpu")
    encoded = []
    frames = torch.randperm(len(store))[torch.arange(count) % len(store)]
    for frame in tqdm(frames, "Encoding", disable=None, leave=False):
        view = store.views(frame[None], (config.width, config.height), augmentation, label_stride=2)
        outputs = encoder(view.images.contiguous().numpy())
        features, blend = (torch.from_numpy(one[0]).bfloat16() for one in outputs)
        encoded.append(EncodedView(features, blend, cell_classes(view)[0].short()))
    return encoded


def config_on(base: ModelFolder, dataset: Dataset, recipe: HeadRecipe) -> PatchConfig:
    """That of a model with the base's encoder and the data set's classes."""
    classes = {"classes": dataset.classes, "not_litter": sorted(dataset.not_litter)}
    return PatchConfig.parse(
        read_config(base).model_dump() | classes | {"centring": recipe.centring}
    )


def save_head(head: Head, base: ModelFolder, folder: Path) -> None:
    """With a copy of the base's encoder, so that the folder stands alone."""
    save_weights(head, folder / WEIGHTS_FILE)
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
) -> tuple[Head, list[float]]:
    """Also gives the loss of each step."""
    head, is_litter = inherited_head(base, config), litter_flags(config)

    def next_loss() -> Tensor:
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

    return head, optimise([{"params": list(head.parameters())}], next_loss, recipe, len(views))
