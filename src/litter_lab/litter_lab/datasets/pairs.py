"""Raw and reference pictures of the same view, grouped by scene and by the water's colour."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

from litter_lab.datasets.water import Water
from litter_lab.recordings.images import list_images, read_image
from litter_perception.arrays import Array, Pixels
from litter_perception.errors import InputError

SAME_SCENE_CORRELATION = 0.45


@dataclass(frozen=True)
class Pair:
    raw: Path
    reference: Path

    def read(self) -> tuple[Pixels, Pixels]:
        raw_bgr, reference_bgr = read_image(self.raw), read_image(self.reference)
        if raw_bgr.shape != reference_bgr.shape:
            raise InputError(
                f"{self.raw} is {raw_bgr.shape[1]}x{raw_bgr.shape[0]} but its reference is "
                f"{reference_bgr.shape[1]}x{reference_bgr.shape[0]}; a pair must be aligned"
            )
        return raw_bgr, reference_bgr


def holds_pairs(folder: Path, split: str | None = None) -> bool:
    return (_split_folder(folder, split) / "raw").is_dir()


def list_pairs(folder: Path, split: str | None = None) -> list[Pair]:
    """Matches the pictures of `raw/` and `reference/` by name, whatever their formats."""
    folder = _split_folder(folder, split)
    if not holds_pairs(folder):
        raise InputError(f"{folder} needs the folders raw/ and reference/, with matching names")
    references = {path.stem: path for path in list_images(folder / "reference")}
    raws = list_images(folder / "raw")
    for raw in raws:
        if raw.stem not in references:
            raise InputError(f"{raw} has no picture of the same name in {folder / 'reference'}")
    return [Pair(raw, references[raw.stem]) for raw in raws]


def water_of(raw_bgr: Pixels) -> Water:
    """Names a water by the hue of the picture's mean colour."""
    mean_bgr = np.array([[cv2.mean(raw_bgr)[:3]]], np.float32)
    hue_deg = cv2.cvtColor(mean_bgr, cv2.COLOR_BGR2HSV)[0, 0, 0]
    return Water.GREEN if hue_deg < 150 else Water.TEAL if hue_deg < 170 else Water.BLUE


def scenes_of(pictures_bgr: Sequence[Pixels]) -> Array:
    """A scene number for each picture; chains of a similar layout share one."""
    distances = squareform(pdist([_layout(picture) for picture in pictures_bgr], "correlation"))
    return connected_components(distances < 1 - SAME_SCENE_CORRELATION)[1]


def _split_folder(folder: Path, split: str | None) -> Path:
    """A folder of pairs that is not divided into splits stands for any."""
    return folder / split if split and not (folder / "raw").is_dir() else folder


def _layout(picture_bgr: Pixels) -> Array:
    """Coarse detail, without the fall of light from top to bottom that most scenes share."""
    cells = cv2.resize(picture_bgr, (16, 16), interpolation=cv2.INTER_AREA).astype(np.float32)
    return (cells - cv2.GaussianBlur(cells, (0, 0), 2)).ravel()
