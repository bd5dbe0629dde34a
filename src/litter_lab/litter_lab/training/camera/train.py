"""From labelled sets to a model folder: gather, fit, choose the threshold, write the card."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from litter_lab.datasets.clean import CleanSample, load_clean
from litter_lab.datasets.dataset import Dataset, Sample
from litter_lab.datasets.litter_classes import choose_litter
from litter_lab.datasets.relabel import join
from litter_lab.datasets.seen import add_seen, picture_key
from litter_lab.datasets.splits import load_training, load_validation
from litter_lab.datasets.taco import load_fold, mapped
from litter_lab.training.camera.folder import write_card, write_manifest
from litter_lab.training.camera.head import config_on, encode_views, fit_head, save_head
from litter_lab.training.camera.mask_rcnn import fit_mask_rcnn
from litter_lab.training.camera.patches import fit_patches
from litter_lab.training.camera.recipes import CameraRecipe, HeadRecipe, MaskRcnnRecipe, PatchRecipe
from litter_lab.training.camera.threshold import choose_threshold, describe_scores, predict
from litter_lab.training.camera.views import read_checked
from litter_lab.training.checkpoint import Checkpoint, Round
from litter_lab.training.imagenet import RESNETS
from litter_lab.transplant.batch import cut_out, random_transplants
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.trained import load_trained
from litter_perception.camera.trained.config import (
    MASK_RCNN_KIND,
    PATCH_KIND,
    MaskRcnnConfig,
    PatchConfig,
    TrainedConfig,
)
from litter_perception.camera.trained.patch_model import encoder_network
from litter_perception.errors import InputError
from litter_perception.inference.runtime import Runtime, resolve_device
from litter_perception.model_folder import ModelFolder

logger = logging.getLogger(__name__)

HELD_BACK_SHARE = 0.2


@dataclass(frozen=True)
class TrainingData:
    train: Dataset
    val: Dataset
    clean: Sequence[CleanSample]
    description: str

    @classmethod
    def load(
        cls,
        paths: Sequence[Path],
        class_map: str = "",
        clean: Sequence[Path] = (),
        fold: int | None = None,
        litter_classes: str = "",
    ) -> "TrainingData":
        """Fits on the training part of every set. The first set also gives `val`."""
        if fold is not None:
            if len(paths) > 1:
                raise InputError(f"--fold splits one data set, but {len(paths)} were given")
            splits = load_fold(paths[0], fold, class_map)
            train, val = splits["train"], splits["val"]
        else:
            sets = [load_training(path) for path in paths]
            if given := load_validation(paths[0]):
                *sets, val = mapped([*sets, given], class_map)
            else:
                sets = mapped(sets, class_map)
                sets[0], val = hold_back(sets[0])
            train = join(sets)
        train, val = choose_litter(litter_classes, train, val)
        for sample in val.samples:
            # A damaged file must not come to light only after hours of training.
            read_checked(sample)
        clean_samples = load_clean(clean, train)
        description = f"{len(train.samples):,} frames of {', '.join(one.name for one in paths)}"
        description += f", fold {fold}" if fold is not None else ""
        description += f", and {len(clean_samples)} clean frames" if clean else ""
        return cls(train, val, clean_samples, description)

    def with_transplants(self, recipe: CameraRecipe) -> list[Sample]:
        """Transplants go onto frames with no litter, or onto any if there are none."""
        samples = [*self.train.samples, *self.clean]
        if not recipe.transplants:
            return samples
        backgrounds = [one for one in samples if not one.truth().litter] or samples
        cutouts = cut_out(self.train.samples)
        count = min(recipe.transplants, len(samples)) if cutouts else 0
        return samples + random_transplants(
            cutouts, backgrounds, count, seed=recipe.seed, max_objects=recipe.transplanted_objects
        )

    def checkpoint(self, out: Path, recipe: CameraRecipe) -> Checkpoint:
        names = [sample.name for sample in (*self.train.samples, *self.clean)]
        return Checkpoint.beside(out, recipe, [*self.train.classes, *names])


def hold_back(dataset: Dataset, seed: int = 0) -> tuple[Dataset, Dataset]:
    """Splits off about a fifth, by whole videos if there are enough, with litter on both sides."""
    samples = dataset.samples
    if len(samples) < 2:
        raise InputError("one labelled frame is too few; one more is needed to set the threshold")
    keys = [sample.group for sample in samples]
    if len(set(keys)) < 1 / HELD_BACK_SHARE:
        # Runs of neighbouring frames stand in for videos.
        originals = dict.fromkeys(sample.original for sample in samples)
        runs = {name: str(5 * place // len(originals)) for place, name in enumerate(originals)}
        keys = [runs[sample.original] for sample in samples]
    littered = {key for key, sample in zip(keys, samples, strict=True) if sample.truth().litter}
    random, held = np.random.default_rng(seed), set()
    for groups in (sorted(littered), sorted(set(keys) - littered)):
        count = max(1, round(HELD_BACK_SHARE * len(groups))) if len(groups) > 1 else 0
        held.update(random.permutation(groups)[:count].tolist())
    held = held or set(keys) - littered
    kept, back = (
        tuple(one for key, one in zip(keys, samples, strict=True) if (key in held) == side)
        for side in (False, True)
    )
    return replace(dataset, samples=kept), replace(dataset, samples=back)


def train_patches(
    data: TrainingData,
    recipe: PatchRecipe,
    settings: CameraSettings,
    terms: str,
    out: Path,
    checkpoint: Checkpoint,
) -> None:
    config = PatchConfig(**_classes(data.train), rank=recipe.rank)
    rounds = fit_patches(
        data.with_transplants(recipe), config, recipe, _device(settings), out, checkpoint
    )
    write_manifest(out, PATCH_KIND, terms, config)
    _finish(data, config, settings, out, _facts("facebook/dinov2-small", recipe, rounds))


def train_head(
    data: TrainingData,
    recipe: HeadRecipe,
    settings: CameraSettings,
    terms: str,
    out: Path,
    base: ModelFolder,
) -> None:
    """Keeps the encoder of `base`, and fits only a head."""
    torch.manual_seed(recipe.seed)
    config, samples = config_on(base, data.train, recipe), data.with_transplants(recipe)
    encoder = Runtime(settings, prepare=True).load(encoder_network(base))
    count = max(recipe.views, len(samples))
    views = encode_views(samples, count, encoder, config, recipe.augmentation)
    head, rounds = fit_head(base, config, views, recipe)
    save_head(head, base, out)
    write_manifest(out, PATCH_KIND, terms, config)
    _finish(data, config, settings, out, _facts(base.path.name, recipe, rounds))


def train_mask_rcnn(
    data: TrainingData,
    recipe: MaskRcnnRecipe,
    settings: CameraSettings,
    terms: str,
    out: Path,
    checkpoint: Checkpoint,
    start: Path | None = None,
) -> None:
    shape = recipe.model_dump(include={"backbone", "side", "smallest_anchor_px"})
    config = MaskRcnnConfig(**_classes(data.train), **shape)
    samples = data.with_transplants(recipe)
    rounds = fit_mask_rcnn(samples, config, recipe, _device(settings), out, checkpoint, start)
    write_manifest(out, MASK_RCNN_KIND, terms, config)
    origin = start.name if start else RESNETS[recipe.backbone].repository
    _finish(data, config, settings, out, _facts(origin, recipe, rounds))


def _classes(dataset: Dataset) -> dict[str, Any]:
    return {"classes": dataset.classes, "not_litter": sorted(dataset.not_litter)}


def _device(settings: CameraSettings) -> str:
    return "cuda" if resolve_device(settings.device) == "cuda" else "cpu"


def _facts(origin: str, recipe: CameraRecipe, rounds: list[Round]) -> dict[str, str]:
    return {
        "Started from": origin,
        "Recipe": f"`{recipe.model_dump_json(exclude_defaults=True)}`",
        "Training": f"{rounds[-1].step:,} steps of {recipe.batch} views; "
        f"the loss went from {rounds[0].loss:.3f} to {rounds[-1].loss:.3f}",
    }


def _finish(
    data: TrainingData,
    config: TrainedConfig,
    settings: CameraSettings,
    out: Path,
    facts: dict[str, str],
) -> None:
    """Sets the threshold with the very model that a node would run."""
    logger.info("%s.", facts["Training"])
    draft = ModelFolder.open(out)
    model = load_trained(str(out), settings, Runtime(settings, prepare=True))
    threshold, scores = choose_threshold(data.val, predict(model, data.val))
    config = config.model_copy(update={"threshold": threshold})
    folder = write_manifest(out, draft.kind, draft.terms, config)
    write_card(folder, {"Fitted on": data.description, **facts}, scores)
    add_seen(out, map(picture_key, data.train.samples + data.val.samples))
    logger.info("On val at threshold %s: %s.", threshold, describe_scores(scores))
