"""Opens labelled data in whichever supported layout it has."""

from pathlib import Path

from litter_lab.datasets.coco import load_coco
from litter_lab.datasets.dataset import Dataset
from litter_lab.datasets.mask_folder import load_mask_folder, subfolder
from litter_perception.errors import InputError


def load_dataset(path: Path, split: str | None = None) -> Dataset:
    """Takes a COCO file, a folder of COCO files (one a split), or `images/` beside `masks/`."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.is_file():
        dataset = load_coco(path)
    elif subfolder(path, "masks"):
        dataset = load_mask_folder(path, split)
    else:
        dataset = load_coco(_coco_file(path, split))
    if not dataset.samples:
        raise InputError(f"{path} lists no pictures")
    return dataset


def _coco_file(folder: Path, split: str | None) -> Path:
    files = sorted([*folder.glob("*.json"), *folder.glob("annotations/*.json")])
    files = [file for file in files if not file.name.startswith(".")]
    if not files:
        raise InputError(f"{folder} holds neither a COCO file nor a masks folder")
    fitting = [file for file in files if not split or split in file.stem.split("_")]
    if len(fitting) != 1:
        names = ", ".join(file.name for file in files)
        raise InputError(f"{folder} holds {names}; name one of them, or choose it with --split")
    return fitting[0]
