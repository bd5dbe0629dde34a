"""The parts of a labelled set to fit on and to validate on."""

from pathlib import Path

from litter_lab.datasets.dataset import Dataset
from litter_lab.datasets.load import has_split, load_dataset


def load_training(path: Path) -> Dataset:
    """All of a set that has no splits."""
    return load_dataset(path, "train" if has_split(path, "train") else None)


def load_validation(path: Path) -> Dataset | None:
    is_split = has_split(path, "train") and has_split(path, "val")
    return load_dataset(path, "val") if is_split else None
