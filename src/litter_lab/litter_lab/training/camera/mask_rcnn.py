"""Trains torchvision's Mask R-CNN, the TACO paper's method."""

import pickle
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torchvision.models.detection import MaskRCNN

from litter_lab.datasets.dataset import Sample
from litter_lab.training.camera.recipes import MaskRcnnRecipe
from litter_lab.training.camera.views import FrameStore
from litter_lab.training.checkpoint import Checkpoint, Round
from litter_lab.training.folder import write_weights
from litter_lab.training.imagenet import resnet_weights
from litter_lab.training.loop import Step, fit
from litter_perception.camera.trained.config import MaskRcnnConfig
from litter_perception.camera.trained.mask_rcnn import build_mask_rcnn
from litter_perception.errors import ModelError
from litter_perception.model_folder import WEIGHTS_FILE

CLASS_LAYERS = ("roi_heads.box_predictor.", "roi_heads.mask_predictor.mask_fcn_logits.")


def fit_mask_rcnn(
    samples: Sequence[Sample],
    config: MaskRcnnConfig,
    recipe: MaskRcnnRecipe,
    device: str,
    folder: Path,
    checkpoint: Checkpoint,
    start: Path | None = None,
) -> list[Round]:
    """Starts from a whole Mask R-CNN's weights, or else an ImageNet backbone's."""
    torch.manual_seed(recipe.seed)
    network = build_mask_rcnn(config)
    if start:
        _load_all_but_classes(network, start)
    else:
        imagenet = load_file(resnet_weights(config.backbone))
        network.backbone.body.load_state_dict(imagenet, strict=False)
    network.to(device).train()
    store = FrameStore(samples, config.side, config.side * 3 // 4, device)

    def loss_at(_: Step) -> Tensor:
        size = (config.side, config.side * 3 // 4)
        views = store.views(store.draw(recipe.batch), size, recipe.augmentation, keep_aspect=True)
        images, objects = views.images.permute(0, 3, 1, 2) / 255, views.objects
        # The store lays all frames on their side, but the model is given them as they come.
        if torch.rand(()) < 0.5:
            images, objects = images.transpose(2, 3), objects.transpose(1, 2)
        targets = [
            object_targets(*pair) for pair in zip(objects, views.object_classes, strict=True)
        ]
        # In bfloat16, torchvision would round its anchors to several pixels.
        return sum(network(list(images), targets).values())

    rounds = fit(network, loss_at, recipe, recipe.steps(len(store)), checkpoint=checkpoint)
    write_weights(network, folder / WEIGHTS_FILE, torch.float32)
    return rounds


def object_targets(objects: Tensor, object_classes: Tensor) -> dict[str, Tensor]:
    """One view's objects as torchvision takes them."""
    numbers = objects.flatten().bincount()[1:].nonzero()[:, 0] + 1
    masks = (objects == numbers[:, None, None]).byte()
    columns, rows = masks.amax(1), masks.amax(2)
    starts = [line.argmax(1) for line in (columns, rows)]
    ends = [line.shape[1] - line.flip(1).argmax(1) for line in (columns, rows)]
    boxes = torch.stack(starts + ends, dim=1).float()
    return {"boxes": boxes, "labels": object_classes[numbers], "masks": masks}


def _load_all_but_classes(network: MaskRCNN, path: Path) -> None:
    try:
        weights = torch.load(path, map_location="cpu", weights_only=True)
        kept = {name: one for name, one in weights.items() if not name.startswith(CLASS_LAYERS)}
        missing = network.load_state_dict(kept, strict=False).missing_keys
    except (pickle.UnpicklingError, RuntimeError, AttributeError, EOFError) as error:
        raise ModelError(f"cannot start from {path}: {str(error).splitlines()[:1]}") from None
    if lacking := [name for name in missing if not name.startswith(CLASS_LAYERS)]:
        raise ModelError(f"{path} is not a Mask R-CNN with this backbone: it lacks {lacking[0]}")
