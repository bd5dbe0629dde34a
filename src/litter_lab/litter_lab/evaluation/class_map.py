"""Which of a data set's classes each of a model's classes is scored as."""

import logging
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from litter_lab.datasets.tables import read_rows
from litter_perception.errors import InputError

log = logging.getLogger(__name__)

OTHER_LITTER = "other litter"

# TrashCan labels litter by material, and has its own names for these classes of the vocabulary.
TRASHCAN_MATERIALS = {
    "net": "trash_fishing_gear",
    "trap": "trash_fishing_gear",
    "rope": "trash_fishing_gear",
    "chain": "trash_metal",
    "other": "trash_etc",
    "vehicle": "rov",
}


def dataset_class(name: str, classes: tuple[str, ...], class_map: Mapping[str, str]) -> str | None:
    """The user's map first, then the same name, then TrashCan's name for that material."""
    by_plain_name = {_plain(one): one for one in classes}
    mapped = {_plain(key): value for key, value in class_map.items()}.get(_plain(name), name)
    for candidate in (mapped, TRASHCAN_MATERIALS.get(name, f"trash_{name}")):
        if _plain(candidate) in by_plain_name:
            return by_plain_name[_plain(candidate)]
    return None


def read_class_map(path: Path, classes: tuple[str, ...]) -> dict[str, str]:
    """Rows of `model class,data set class`."""
    rows = [cells for row in read_rows(path) if len(cells := [cell for cell in row if cell]) > 1]
    known = {_plain(name) for name in classes}
    if rows and _plain(rows[0][1]) not in known:
        log.info("%s: '%s' is taken for a header.", path, ",".join(rows.pop(0)))
    for row in rows:
        if _plain(row[1]) not in known:
            raise InputError(f"{path}: '{row[1]}' is not among {', '.join(classes)}")
    if not rows:
        raise InputError(f"{path} needs rows of a model's class and one of {', '.join(classes)}")
    return {row[0]: row[1] for row in rows}


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().replace("_", " ").replace("-", " ")
