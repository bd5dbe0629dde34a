"""The folder of pictures that were placed by hand, which no command may replace."""

from collections.abc import Sequence
from pathlib import Path

from litter_lab.datasets.coco_writer import LABELS_FILE
from litter_lab.datasets.tables import read_json
from litter_lab.results import MARKER_FILE, results_folder

BY_HAND_FILE = ".litter-by-hand"
TRANSPLANTED = "transplanted onto"


def describe_transplants(litter: Path, backgrounds: Path) -> str:
    return f"Litter from {litter.name}, {TRANSPLANTED} {backgrounds.name}"


def is_by_hand(folder: Path) -> bool:
    return (folder / BY_HAND_FILE).exists()


def open_by_hand(folder: Path, *, overwrite: bool, reading: Sequence[Path]) -> None:
    """Makes the folder, unless it has transplants to add to, whatever `overwrite` says."""
    if not (is_by_hand(folder) or _holds_transplants(folder)):
        with results_folder(folder, overwrite=overwrite, reading=reading):
            pass
    (folder / BY_HAND_FILE).touch()
    # `--overwrite` replaces only folders that have this marker.
    (folder / MARKER_FILE).unlink(missing_ok=True)


def _holds_transplants(folder: Path) -> bool:
    labels = folder / LABELS_FILE
    document = read_json(labels) if labels.exists() else None
    return isinstance(document, dict) and TRANSPLANTED in str(document.get("info"))
