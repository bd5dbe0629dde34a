"""Which labelled pings to fit on, and which to hold back."""

import random
from dataclasses import replace
from pathlib import Path

from litter_lab.datasets.dataset import Dataset
from litter_lab.datasets.load import load_dataset
from litter_lab.datasets.splits import load_training, load_validation
from litter_perception.errors import InputError

HELD_BACK_SHARE = 0.15


def load_splits(
    path: Path, split: str | None, validation_split: str | None
) -> tuple[Dataset, Dataset | None]:
    """Data to fit and to validate on. Data without splits gives up a few whole scenes."""
    if split is None and (path / "splits.csv").exists():
        raise InputError(
            f"{path} has splits, and its test frames must stay unseen; "
            "choose one, such as --split train or --split paper_split/train"
        )
    labelled = load_dataset(path, split) if split else load_training(path)
    validation = (
        load_dataset(path, validation_split)
        if validation_split
        else _sibling_validation(path, split)
    )
    if validation is None:
        return _hold_back(labelled)
    if validation.classes != labelled.classes:
        raise InputError(
            f"the validation data has the classes {validation.classes}; expected {labelled.classes}"
        )
    return labelled, validation


def _sibling_validation(path: Path, split: str | None) -> Dataset | None:
    if not split:
        return load_validation(path)
    if path.is_file() or not split.endswith("train"):
        return None
    try:
        return load_dataset(path, split.removesuffix("train") + "val")
    except InputError:
        return None


def _hold_back(dataset: Dataset) -> tuple[Dataset, Dataset | None]:
    groups = sorted({sample.group for sample in dataset.samples})
    held = set(random.Random(0).sample(groups, int(len(groups) * HELD_BACK_SHARE)))
    kept = tuple(sample for sample in dataset.samples if sample.group not in held)
    rest = tuple(sample for sample in dataset.samples if sample.group in held)
    return replace(dataset, samples=kept), replace(dataset, samples=rest) if rest else None
