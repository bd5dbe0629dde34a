"""Writes pictures and their labels in the format that the user's labelling tool takes."""

from pathlib import Path

import numpy as np
import yaml

from litter_lab.datasets.coco_writer import CocoWriter, joined, polygons_of
from litter_lab.datasets.yolo import DESCRIPTION_FILE
from litter_lab.recordings.images import save_image
from litter_perception.arrays import Pixels
from litter_perception.segmentation import Segmentation


class YoloWriter:
    """Ultralytics' layout for segmentation, with one polygon for each instance."""

    labels_file = DESCRIPTION_FILE

    def __init__(self, folder: Path, description: str) -> None:
        self._folder, self._count = folder, 0
        self._document: dict[str, object] = {"description": description}
        self._document |= {"train": "images", "val": "images"}

    def __len__(self) -> int:
        return self._count

    def add(self, name: str, image: Pixels, labels: Segmentation) -> None:
        save_image(self._folder / "images" / name, image)
        lines = []
        for instance in labels.instances:
            first, *others = (np.reshape(one, (-1, 2)) for one in polygons_of(instance.region))
            shares = (joined(first, others) / (labels.width, labels.height)).ravel()
            lines.append(f"{instance.class_index - 1} {' '.join(f'{x:.6f}' for x in shares)}\n")
        path = (self._folder / "labels" / name).with_suffix(".txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(lines))
        self._document["names"] = dict(enumerate(labels.classes[1:]))
        self._document["not_litter"] = sorted(labels.not_litter)
        self._count += 1

    def save(self) -> None:
        text = yaml.safe_dump(self._document, sort_keys=False, allow_unicode=True)
        (self._folder / DESCRIPTION_FILE).write_text(text, "utf-8")


def label_writer(label_format: str, folder: Path, description: str) -> CocoWriter | YoloWriter:
    if label_format == "yolo":
        return YoloWriter(folder, description)
    return CocoWriter(folder, description, polygons=True)
