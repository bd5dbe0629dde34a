"""TACO (Proença and Simões, 2020): its class maps and the paper's four folds."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from litter_lab.datasets.coco_writer import LABELS_FILE
from litter_lab.datasets.dataset import Dataset
from litter_lab.datasets.load import load_dataset
from litter_lab.datasets.relabel import join, relabel
from litter_lab.datasets.split_names import SPLITS
from litter_lab.datasets.tables import read_rows
from litter_perception.errors import InputError
from litter_perception.segmentation import BACKGROUND

FOLDS = 4

# A category belongs to the first class that one of its words names.
TACO_10 = {
    "Bottle cap": ("bottle cap",),
    "Bottle": ("bottle",),
    "Can": ("can", "aerosol"),
    "Cigarette": ("cigarette",),
    "Cup": ("cup",),
    "Lid": ("lid",),
    "Other": ("paper bag",),
    "Plastic bag + wrapper": ("bag", "film", "wrapper", "packet", "pouch", "six pack"),
    "Pop tab": ("pop tab",),
    "Straw": ("straw",),
}
# The zero-shot vocabulary's materials, for the categories of TACO and TrashCan.
MATERIALS = {
    "animal": ("animal",),
    "plant": ("plant",),
    "vehicle": ("rov",),
    "glass": ("glass",),
    "metal": ("metal", "can", "aerosol", "aluminium", "battery", "pop tab"),
    "paper": ("paper", "carton", "tissues", "box", "toilet tube"),
    "fishing_gear": ("fishing", "rope"),
    "plastic": (
        *("plastic", "foam", "styrofoam", "bag", "packet", "pouch", "tub", "tupperware"),
        *("container", "tube", "pack"),
    ),
    "fabric": ("fabric",),
    "rubber": ("rubber",),
    "wood": ("wood",),
}
NAMED_MAPS: dict[str, tuple[dict[str, tuple[str, ...]], str]] = {
    "taco-1": ({}, "Litter"),
    "taco-10": (TACO_10, "Other"),
    "materials": (MATERIALS, "other"),
}


def load_mapped(
    paths: Sequence[Path], class_map: str = "", split: str | None = None
) -> list[Dataset]:
    """Several labelled sets with one list of classes, renamed by a named map or a CSV file."""
    return mapped([load_dataset(path, split) for path in paths], class_map)


def mapped(datasets: Sequence[Dataset], class_map: str = "") -> list[Dataset]:
    names = sorted({name for dataset in datasets for name in dataset.classes[1:]})
    return relabel(datasets, class_map_for(names, class_map))


def class_map_for(names: Sequence[str], class_map: str) -> dict[str, str]:
    if not class_map:
        return {}
    if class_map.lower() in NAMED_MAPS:
        words, rest = NAMED_MAPS[class_map.lower()]
        return {name: _named_by(name, words) or rest for name in names}
    if not Path(class_map).is_file():
        raise InputError(
            f"no class map '{class_map}'; expected {', '.join(NAMED_MAPS)} or a CSV file"
        )
    return _read_map(Path(class_map), names)


def load_fold(folder: Path, fold: int, class_map: str = "") -> dict[str, Dataset]:
    """One of the paper's random 80/10/10 splits of all pictures. The four tests share none."""
    if not 0 <= fold < FOLDS:
        raise InputError(f"there is no fold {fold}; expected 0 to {FOLDS - 1}")
    whole = load_whole(folder, class_map)
    by_name = sorted(whole.samples, key=lambda sample: sample.name)
    tenth = len(by_name) // 10
    if not tenth:
        raise InputError(f"{folder} has {len(by_name)} pictures; folds need at least 10")
    # Unlike a Generator's, this stream is the same in every release of NumPy.
    order = np.roll(np.random.RandomState(0).permutation(len(by_name)), -2 * tenth * fold)
    test, val, train = np.split(order, [tenth, 2 * tenth])
    return {
        split: replace(whole, samples=tuple(by_name[index] for index in sorted(indices)))
        for split, indices in zip(SPLITS, (train, val, test), strict=True)
    }


def load_whole(path: Path, class_map: str = "") -> Dataset:
    return join(load_mapped(label_files(path) or [path], class_map))


def label_files(path: Path) -> list[Path]:
    """A COCO file itself, or a folder's `annotations.json` as TACO has it, or else its splits."""
    for file in (path, path / "annotations.json", path / LABELS_FILE):
        if file.is_file():
            return [file]
    return [file for split in SPLITS if (file := path / f"{split}.json").is_file()]


def _named_by(name: str, words: dict[str, tuple[str, ...]]) -> str | None:
    padded = f" {name.lower().replace('_', ' ')} "
    return next((key for key in words if any(f" {word} " in padded for word in words[key])), None)


def _read_map(path: Path, names: Sequence[str]) -> dict[str, str]:
    """Rows of `category,class`. Others, such as a header, name no category and are passed over."""
    by_key = {name.casefold(): name for name in names}
    spellings = {BACKGROUND: BACKGROUND}
    targets: dict[str, str] = {}
    for row in read_rows(path):
        source, *rest = [cell for cell in row if cell]
        if name := by_key.get(source.casefold()):
            if not rest:
                raise InputError(f"{path} gives '{source}' no class; `{BACKGROUND}` drops it")
            target = spellings.setdefault(rest[0].casefold(), rest[0])
            if targets.setdefault(name, target) != target:
                raise InputError(f"{path} maps '{source}' to both '{targets[name]}' and '{target}'")
    if missing := [name for name in names if name not in targets]:
        raise InputError(
            f"{path} has no row `category,class` for {', '.join(missing[:5])}"
            + (f" and {len(missing) - 5} more" if len(missing) > 5 else "")
        )
    return targets
