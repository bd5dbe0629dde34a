"""Opens labelled data in whichever supported layout it has."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from litter_lab.datasets.coco import load_coco
from litter_lab.datasets.dataset import Dataset
from litter_lab.datasets.mask_folder import load_mask_folder, mask_splits, subfolder
from litter_lab.datasets.split_names import SPLITS, names_split, plain_split
from litter_lab.datasets.yolo import yolo_parts
from litter_perception.errors import InputError

log = logging.getLogger(__name__)

Parts = dict[str, Callable[[], Dataset]]
"""What reads each part of a set, by the part's name."""


def load_dataset(path: Path, split: str | None = None) -> Dataset:
    """Takes COCO or YOLO, as a file or an export's folder, or `images/` beside `masks/`."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if parts := _parts(path):
        dataset = parts[_chosen(path, parts, split)]()
    else:
        dataset = load_mask_folder(path, split)
    if not dataset.samples:
        raise InputError(f"{path} lists no pictures")
    if split and plain_split(split) == "train":
        return _without_held_back(dataset, path)
    if not split and path.is_dir() and plain_split(path.resolve().name) == "train":
        return _without_held_back(dataset, path.resolve().parent)
    return dataset


def has_split(path: Path, split: str) -> bool:
    """A set that is one whole has no splits, whatever its file is called."""
    if not path.exists():
        return False
    if not (parts := _parts(path)):
        return split in mask_splits(path)
    return len(parts) > 1 and len(_fitting(parts, split)) == 1


def _parts(path: Path) -> Parts:
    """Empty for a folder of masks, whose table says which picture is of which part."""
    if parts := yolo_parts(path):
        return parts
    if path.is_file():
        return {path.stem: partial(load_coco, path)}
    if subfolder(path, "masks"):
        return {}
    files = {one.stem: one for one in _json_files(path)}
    if not files:
        # Roboflow has a folder for each split.
        folders = (one for one in sorted(path.iterdir()) if plain_split(one.name) in SPLITS)
        files = {folder.name: one for folder in folders for one in _json_files(folder)[:1]}
    return {name: partial(load_coco, file) for name, file in files.items()}


def _json_files(folder: Path) -> list[Path]:
    files = sorted([*folder.glob("*.json"), *folder.glob("annotations/*.json")])
    return [file for file in files if not file.name.startswith(".")]


def _fitting(parts: Parts, split: str) -> list[str]:
    fitting = [name for name in parts if names_split(name, split)]
    # `train` means `instances_train`, and not `instances_train_2`.
    last = [name for name in fitting if plain_split(name).endswith(plain_split(split))]
    return last or fitting


def _chosen(path: Path, parts: Parts, split: str | None) -> str:
    fitting = _fitting(parts, split) if split else list(parts)
    if len(fitting) == 1:
        return fitting[0]
    names = ", ".join(parts)
    if not fitting:
        raise InputError(f"{path} has no split '{split}'; it has {names}")
    raise InputError(f"{path} holds {names}; name one of them, or choose it with --split")


def _without_held_back(train: Dataset, root: Path) -> Dataset:
    """A set that was augmented before it was split has copies of one picture on both sides."""
    if not any(sample.is_copy for sample in train.samples):
        return train
    others = [load_dataset(root, split) for split in SPLITS[1:] if has_split(root, split)]
    held_back = {sample.original for other in others for sample in other.samples}
    kept = tuple(sample for sample in train.samples if sample.original not in held_back)
    if not kept:
        raise InputError(f"every training picture of {root} is a copy of one in val or test")
    if dropped := len(train.samples) - len(kept):
        log.warning(f"Left out {dropped} training pictures that are copies of ones in val or test.")
    return replace(train, samples=kept)
