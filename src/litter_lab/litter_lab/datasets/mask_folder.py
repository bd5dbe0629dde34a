"""A folder of pictures beside a folder of class-index masks, such as the `fls` sonar set."""

import logging
import unicodedata
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import cv2
import numpy as np
from PIL import Image

from litter_lab.datasets.dataset import Dataset, Sample, scene_of
from litter_lab.datasets.litter_classes import is_litter
from litter_lab.datasets.split_names import meant_split, plain_split
from litter_lab.datasets.tables import read_json, read_records
from litter_lab.recordings.images import list_images
from litter_perception.arrays import Pixels
from litter_perception.errors import InputError
from litter_perception.segmentation import BACKGROUND, Box, Region, Segmentation

log = logging.getLogger(__name__)

SPLITS_FILE = "splits.csv"
FLS_PREFIX = "marine-debris-aris3k"
FLS_CLASSES = (
    *(BACKGROUND, "bottle", "can", "chain", "drink-carton", "hook", "propeller"),
    *("shampoo-bottle", "standing-bottle", "tire", "valve", "wall"),
)


@dataclass(frozen=True, eq=False)
class MaskSample(Sample):
    mask_path: Path

    def class_mask(self) -> Pixels:
        mask = self._stored_indices()
        if len(self.classes) == 2:
            # Painting tools store a single class as white.
            return (mask > 0).astype(np.uint8)
        if mask.max() >= len(self.classes):
            raise InputError(
                f"{self.mask_path} holds the index {mask.max()}, "
                f"but labels.json lists only {len(self.classes)} classes"
            )
        return mask.astype(np.uint8)

    def truth(self) -> Segmentation:
        """Each connected patch of one class is an instance."""
        mask = self.class_mask()
        instances = []
        for index in np.flatnonzero(np.bincount(mask.ravel())[1:]) + 1:
            count, patches, stats, _ = cv2.connectedComponentsWithStats(
                (mask == index).view(np.uint8)
            )
            for patch in range(1, count):
                box = Box(*stats[patch, :4].tolist())
                region = Region(box, patches[box.slices] == patch)
                instances.append(self._instance(region, int(index)))
        height, width = mask.shape
        return Segmentation(width, height, self.classes, tuple(instances), self.not_litter)

    def _stored_indices(self) -> Pixels:
        # Pillow keeps a palette's indices, where OpenCV would look up their colours.
        try:
            with Image.open(self.mask_path) as picture:
                mask = np.asarray(picture)
        except OSError as error:
            raise InputError(f"cannot read the mask {self.mask_path}: {error}") from None
        if mask.ndim == 2:
            return mask
        if mask.shape[2] >= 3 and np.ptp(mask[..., :3], axis=2).any():
            raise InputError(f"{self.mask_path} is in colour; expected class indices or a palette")
        return mask[..., 0]


def subfolder(folder: Path, name: str) -> Path | None:
    return next((one for one in folder.iterdir() if one.name.lower() == name), None)


def load_mask_folder(folder: Path, split: str | None = None) -> Dataset:
    """Reads `images/`, `masks/`, `labels.json` and, if there is one, `splits.csv`."""
    images, masks_folder = subfolder(folder, "images"), subfolder(folder, "masks")
    masks = _by_stem(masks_folder) if masks_folder else {}
    if not masks:
        raise InputError(f"{folder} holds no COCO file, data.yaml or masks folder")
    # Masks of a recording's frames come with no pictures; reading one then names the lack.
    pictures = {stem: folder / "images" / path.name for stem, path in masks.items()}
    if images:
        pictures = _by_stem(images)
    if unmatched := sorted(masks.keys() - pictures.keys()):
        raise InputError(f"{masks[unmatched[0]]} has no picture of that name in {images}")
    classes = _read_classes(folder, next(iter(masks)))
    not_litter = frozenset(name for name in classes[1:] if not is_litter(name))
    samples = (
        MaskSample(
            stem + pictures[stem].suffix, pictures[stem], group, classes, not_litter, masks[stem]
        )
        for stem, group in _select(folder / SPLITS_FILE, list(masks), split).items()
    )
    return Dataset(classes, not_litter, tuple(samples))


def mask_splits(folder: Path) -> set[str]:
    """Such as `test`, or `paper_split/test` for the column `paper_split`."""
    table = folder / SPLITS_FILE
    return {
        f"{column}/{plain_split(value)}".removeprefix("split/")
        for row in (read_records(table, ("file",)) if table.exists() else ())
        for column, value in row.items()
        if column.endswith("split") and value
    }


def _by_stem(folder: Path) -> dict[str, Path]:
    paths = list_images(folder, subfolders=True)
    return {str(path.relative_to(folder).with_suffix("")): path for path in paths}


def _read_classes(folder: Path, some_stem: str) -> tuple[str, ...]:
    path = folder / "labels.json"
    if not path.exists() and some_stem.startswith(FLS_PREFIX):
        return FLS_CLASSES
    names = read_json(path) if path.exists() else None
    if not isinstance(names, list) or not 2 <= len(names) <= 256:
        raise InputError(
            f'{path} must list 2 to 256 names by index, such as ["background", "bottle", "tire"]'
        )
    return (BACKGROUND, *map(str, names[1:]))


def _select(table: Path, stems: list[str], split: str | None) -> dict[str, str]:
    """The split's stems, each with its scene. `paper_split/test` names a column and its value."""
    if not table.exists():
        if split:
            raise InputError(f"the split '{split}' needs {table}, with the columns file and split")
        return {stem: scene_of(f"{stem}.png") for stem in stems}
    records = read_records(table, ("file",))
    by_file = {_composed(PureWindowsPath(row["file"]).stem): row for row in records}
    by_file |= {_composed(_without_suffix(row["file"])): row for row in records}
    rows = {
        stem: by_file.get(_composed(stem)) or by_file.get(_composed(Path(stem).name), {})
        for stem in stems
    }
    if split:
        column, _, part = split.lower().rpartition("/")
        parts = {stem: plain_split(row.get(column or "split", "")) for stem, row in rows.items()}
        if plain_split(part) not in parts.values():
            known = ", ".join(sorted(mask_splits(table.parent)))
            raise InputError(f"{table} has no split '{split}'; it has {known}")
        _check_parts(table, parts)
        rows = {stem: row for stem, row in rows.items() if parts[stem] == plain_split(part)}
    return {stem: row.get("scene") or scene_of(f"{stem}.png") for stem, row in rows.items()}


def _check_parts(table: Path, parts: dict[str, str]) -> None:
    """A slip in the table must not take a picture out of every split unnoticed."""
    for part, stem in {part: stem for stem, part in parts.items()}.items():
        if meant := meant_split(part):
            raise InputError(f"{table} puts {stem} in the split '{part}'; did you mean '{meant}'?")
    if unlisted := [stem for stem, part in parts.items() if not part]:
        log.warning(f"{table} gives no split for {len(unlisted)} pictures, such as {unlisted[0]}.")


def _without_suffix(file: str) -> str:
    path = PureWindowsPath(file)
    return (path.parent / path.stem).as_posix()


def _composed(stem: str) -> str:
    """macOS stores the accents of a file's name apart from their letters."""
    return unicodedata.normalize("NFC", stem)
