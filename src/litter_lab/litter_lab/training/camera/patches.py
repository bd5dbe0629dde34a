"""Trains the real-time segmenter whole: DINOv2's updates, the blender and the head."""

from collections.abc import Sequence
from pathlib import Path

import torch

from litter_lab.datasets.dataset import Sample
from litter_lab.training.camera.loss import litter_loss
from litter_lab.training.camera.recipes import PatchRecipe
from litter_lab.training.camera.views import FrameStore, Views
from litter_lab.training.checkpoint import Checkpoint, Round
from litter_lab.training.folder import write_weights
from litter_lab.training.loop import Step, fit
from litter_lab.training.precision import short_floats
from litter_perception.camera.trained.config import PatchConfig
from litter_perception.camera.trained.patch_model import ENCODER_FILE
from litter_perception.camera.trained.patch_modules import Encoder, Head, to_cells
from litter_perception.inference import hub
from litter_perception.model_folder import WEIGHTS_FILE

STORED_DETAIL = 1.5
"""Frames are kept this much larger than the network sees them, for the sake of zoomed views."""


def fit_patches(
    samples: Sequence[Sample],
    config: PatchConfig,
    recipe: PatchRecipe,
    device: str,
    folder: Path,
    checkpoint: Checkpoint,
) -> list[Round]:
    """Writes the weights into `folder`."""
    torch.manual_seed(recipe.seed)
    store = store_frames(samples, config, device)
    with hub.downloads(allowed=True):
        encoder = Encoder(config).to(device)
    head = Head(config).to(device)
    is_litter = litter_flags(config).to(device)

    def loss_at(_: Step) -> torch.Tensor:
        size = (config.width, config.height)
        views = store.views(store.draw(recipe.batch), size, recipe.augmentation, label_stride=2)
        with short_floats(device):
            logits = head(*encoder(views.images))
        return litter_loss(logits.flatten(1, 3), cell_classes(views).flatten(1), is_litter)

    rounds = fit(
        torch.nn.ModuleList([encoder, head]),
        loss_at,
        recipe,
        recipe.steps(len(store)),
        rates={"dino": recipe.update_learning_rate},
        checkpoint=checkpoint,
    )
    write_weights(encoder.fitted(), folder / ENCODER_FILE)
    write_weights(head, folder / WEIGHTS_FILE)
    return rounds


def store_frames(samples: Sequence[Sample], config: PatchConfig, device: str) -> FrameStore:
    width, height = round(STORED_DETAIL * config.width), round(STORED_DETAIL * config.height)
    return FrameStore(samples, width, height, device)


def cell_classes(views: Views) -> torch.Tensor:
    """(batch, patch rows, patch columns, cells of a patch), from views at half resolution."""
    return to_cells(views.classes[:, None])[..., 0]


def litter_flags(config: PatchConfig) -> torch.Tensor:
    return torch.tensor([index in config.litter_indices for index in range(len(config.classes))])
