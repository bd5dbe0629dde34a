"""Writes pictures and their labels as a COCO folder that labelling tools and `adapt` read."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from litter_lab.datasets.coco import Json, encode_region, load_coco
from litter_lab.datasets.tables import read_json
from litter_lab.recordings.images import save_image
from litter_perception.arrays import Array, Pixels
from litter_perception.errors import InputError
from litter_perception.files import staged
from litter_perception.segmentation import Region, Segmentation

LABELS_FILE = "annotations/instances_default.json"


class CocoWriter:
    """Pictures go to `images/` as they come; `save` writes the labels of all so far."""

    labels_file = LABELS_FILE

    def __init__(self, folder: Path, description: str, *, polygons: bool = False) -> None:
        """Polygons are what labelling tools can edit; run lengths are exact."""
        self._folder = folder
        self._polygons = polygons
        self._document: Json = {
            "info": {"description": description, "version": "1"},
            "licenses": [],
            "categories": [],
            "images": [],
            "annotations": [],
        }

    def __len__(self) -> int:
        return len(self._document["images"])

    def resume(self, classes: Sequence[str]) -> None:
        """Carries on from the labels that the folder holds, which must be of these `classes`."""
        path = self._folder / LABELS_FILE
        saved, document = load_coco(path).classes, read_json(path)
        numbered = [one["id"] for one in document["categories"]] == list(range(1, len(saved)))
        if document["images"] and (saved != tuple(classes) or not numbered):
            raise InputError(
                f"{path} has the classes {', '.join(saved[1:])}, "
                f"not {', '.join(classes[1:])}; choose another --out"
            )
        self._document = document

    def add(self, name: str, image: Pixels, labels: Segmentation) -> None:
        save_image(self._folder / "images" / name, image)
        self._document["categories"] = [
            {
                "id": index,
                "name": label,
                "supercategory": "not_litter" if label in labels.not_litter else "litter",
            }
            for index, label in enumerate(labels.classes[1:], start=1)
        ]
        size = {"width": labels.width, "height": labels.height}
        images, annotations = self._document["images"], self._document["annotations"]
        image_id = _next_id(images)
        images.append({"id": image_id, "file_name": name, **size})
        for number, instance in enumerate(labels.instances, _next_id(annotations)):
            shape = encode_region(instance.region, **size)
            if self._polygons:
                shape["segmentation"] = polygons_of(instance.region)
            keys = {"image_id": image_id, "category_id": instance.class_index}
            annotations.append({"id": number, **keys, **shape})

    def save(self) -> None:
        with staged(self._folder / LABELS_FILE) as draft:
            draft.write_text(json.dumps(self._document))


def _next_id(entries: list[Json]) -> int:
    """Users delete entries, so their number says nothing."""
    return max((int(one["id"]) for one in entries), default=0) + 1


def polygons_of(region: Region) -> list[list[float]]:
    """COCO's polygons have no holes, so each hole is joined to its outline by a slit."""
    # Contours run through pixel centres; at twice the size, those lie close to the true edge.
    doubled = region.mask.repeat(2, axis=0).repeat(2, axis=1).view(np.uint8)
    contours, hierarchy = cv2.findContours(doubled, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    rings, parents = [_simplified(one) for one in contours], hierarchy[0, :, 3]
    polygons = []
    for index in np.flatnonzero(parents < 0):
        outline = joined(rings[index], (rings[one] for one in np.flatnonzero(parents == index)))
        polygons.append(((outline + 0.5) / 2 + region.box[:2]).ravel().tolist())
    return polygons


def _simplified(contour: Array) -> Array:
    simple = cv2.approxPolyDP(contour, 1.2, closed=True)
    return (simple if len(simple) >= 4 else contour)[:, 0]


def joined(outline: Array, holes: Iterable[Array]) -> Array:
    """One polygon, with each hole or further part tied to it by a slit of no width."""
    for hole in holes:
        distances = np.linalg.norm(outline[:, None] - hole, axis=2)
        at, start = divmod(int(distances.argmin()), len(hole))
        outline = np.vstack([outline[: at + 1], hole[start:], hole[: start + 1], outline[at:]])
    return outline
