"""COCO files, as public sets and labelling tools write them, and their run-length masks."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from pycocotools import mask as rle

from litter_lab.datasets.dataset import Dataset, Sample, scene_of
from litter_lab.datasets.litter_classes import classes_of
from litter_lab.datasets.tables import read_json
from litter_lab.recordings.images import find_images, read_image_size
from litter_perception.arrays import Floats
from litter_perception.errors import InputError
from litter_perception.limits import check_image_size
from litter_perception.segmentation import BACKGROUND, Region, Segmentation

log = logging.getLogger(__name__)

Json = dict[str, Any]


@dataclass(frozen=True, eq=False)
class CocoSample(Sample):
    width: int
    height: int
    annotations: tuple[tuple[int, Json], ...]
    """Each with its class index. One with no `segmentation` counts as its filled `bbox`."""
    listed_size: tuple[int, int] | None = None
    """As the file has it, which may be before the picture is turned upright."""
    from_label_studio: bool = False

    def truth(self) -> Segmentation:
        regions = [(self._region(annotation), index) for index, annotation in self.annotations]
        instances = tuple(self._instance(region, index) for region, index in regions if region)
        return Segmentation(self.width, self.height, self.classes, instances, self.not_litter)

    @property
    def _is_turned(self) -> bool:
        return self.listed_size not in (None, (self.width, self.height))

    def _region(self, annotation: Json) -> Region | None:
        try:
            shape = annotation.get("segmentation")
            if not isinstance(shape, dict) or not shape:
                shape = [one.ravel().tolist() for one in self._polygons(annotation)]
            return decode_region(shape, self.width, self.height)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            turned = ", which its EXIF turns," if self._is_turned else ""
            raise InputError(
                f"annotation {annotation.get('id')} of {self.name}{turned} "
                f"has no usable outline: {error}"
            ) from None

    def _polygons(self, annotation: Json) -> list[Floats]:
        upright = np.array([self.width, self.height])
        listed = upright[::-1] if self._is_turned else upright
        if polygons := _read_polygons(annotation.get("segmentation") or []):
            # Label Studio scales polygons, but not boxes, by the size that it lists.
            if self.from_label_studio and (np.vstack(polygons) <= listed).all():
                polygons = [points * upright / listed for points in polygons]
        else:
            x, y, width, height = map(float, annotation["bbox"])
            turn_deg = float((annotation.get("attributes") or {}).get("rotation") or 0)
            polygons = [_box_corners(x, y, width, height, turn_deg)]
        if self._is_turned and (np.vstack(polygons) > 1.05 * upright).any():
            raise ValueError("it was not drawn on the upright picture")
        return polygons


def _read_polygons(shape: list[Any]) -> list[Floats]:
    """Some tools leave a lone polygon unnested, or pair its numbers, or quote them."""
    is_lone = all(not isinstance(one, list) or len(one) == 2 for one in shape)
    polygons = (np.array(one, float).reshape(-1, 2) for one in ([shape] if is_lone else shape))
    return [points for points in polygons if len(points) >= 3]


def _box_corners(x: float, y: float, width: float, height: float, turn_deg: float) -> Floats:
    """CVAT turns a box clockwise about its centre."""
    corners = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2
    corners = (corners.real * width + 1j * corners.imag * height) * np.exp(
        1j * np.radians(turn_deg)
    )
    return np.c_[corners.real + x + width / 2, corners.imag + y + height / 2]


def decode_region(shape: Json | list[list[float]], width: int, height: int) -> Region | None:
    """From polygons or run lengths, compressed or not; None if they cover no pixel."""
    if isinstance(shape, list):
        polygons = [[float(value) for value in points] for points in shape if len(points) >= 6]
        if not polygons:
            return None
        # pycocotools walks each edge pixel by pixel, however long it is.
        if not np.abs(np.concatenate(polygons)).max() < 10 * max(width, height):
            raise ValueError(f"its points lie far outside the {width}x{height} picture")
        encoded = rle.merge(rle.frPyObjects(polygons, height, width))
    elif list(shape["size"]) != [height, width]:
        raise ValueError(f"its mask is {shape['size']}, but the picture is {[height, width]}")
    elif isinstance(shape["counts"], list):
        encoded = rle.frPyObjects(shape, height, width)
    else:
        encoded = shape
    return Region.from_mask(rle.decode(encoded).astype(bool))


def encode_region(region: Region, width: int, height: int) -> Json:
    """The `segmentation`, `bbox` and `area` of an annotation."""
    mask = np.zeros((height, width), np.uint8, order="F")
    mask[region.box.slices] = region.mask
    return {
        "segmentation": {"size": [height, width], "counts": rle.encode(mask)["counts"].decode()},
        "bbox": [int(value) for value in region.box],
        "area": region.area,
        "iscrowd": 0,
    }


def load_coco(path: Path) -> Dataset:
    document = read_json(path)
    try:
        return _parse(document, path)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(
            f"{path} is not a COCO file with images, categories and annotations: {error!r}"
        ) from None


def _parse(document: Json, path: Path) -> Dataset:
    annotated = {str(one["category_id"]) for one in document["annotations"]}
    parents = {one.get("supercategory") for one in document["categories"]}
    categories = [
        one
        for one in document["categories"]
        # Roboflow lists the name of the whole group as a category.
        if str(one["id"]) in annotated
        or not (one.get("supercategory") == "none" and one["name"] in parents)
    ]
    classes, not_litter = classes_of((str(one["name"]) for one in categories), path)
    said = {str(one["name"]): one.get("supercategory") for one in categories}
    not_litter |= {name for name in said if said[name] == "not_litter" and name != BACKGROUND}
    index_of = {str(one["id"]): classes.index(str(one["name"])) for one in categories}
    pictures, info = _PictureFinder(path), document.get("info")
    from_label_studio = isinstance(info, dict) and info.get("contributor") == "Label Studio"
    by_image = defaultdict(list)
    for annotation in document["annotations"]:
        category = str(annotation["category_id"])
        if category not in index_of:
            raise InputError(f"{path} has an annotation of the unlisted category {category}")
        if index_of[category]:
            by_image[str(annotation["image_id"])].append((index_of[category], annotation))
    samples = []
    for image in document["images"]:
        name = PureWindowsPath(image["file_name"]).as_posix()
        listed = int(float(image["width"])), int(float(image["height"]))
        picture = pictures.find(name)
        width, height = _upright_size(picture, listed)
        check_image_size(width, height)
        samples.append(
            CocoSample(
                name=name,
                path=picture,
                group=str(image.get("video", scene_of(name))),
                classes=classes,
                not_litter=not_litter,
                width=width,
                height=height,
                annotations=tuple(by_image.pop(str(image["id"]), ())),
                listed_size=listed,
                from_label_studio=from_label_studio,
            )
        )
    if by_image:
        raise InputError(f"{path} has annotations of the unlisted image {next(iter(by_image))}")
    return Dataset(classes, not_litter, tuple(samples))


def _upright_size(picture: Path, listed: tuple[int, int]) -> tuple[int, int]:
    """Tools show a photo upright as its EXIF says, but some export its unturned size."""
    try:
        size = read_image_size(picture)
    except InputError:
        return listed
    return size.upright if size.stored == listed else listed


class _PictureFinder:
    """Each tool has its own place for the pictures; `instances_val_trashcan.json` means `val/`."""

    def __init__(self, labels: Path) -> None:
        self._folder = folder = labels.absolute().parent
        subsets = [labels.stem.partition("_")[2], *labels.stem.split("_")]
        roots = [folder, folder / "images", folder.parent / "images", folder.parent]
        roots += [root / subset for root in roots[:3] for subset in subsets if subset]
        self._roots = [root for root in roots if root.is_dir()]

    def find(self, name: str) -> Path:
        """Where it should be, if it is nowhere: labels of a recording come without pictures."""
        base = Path(name).name
        candidates = (root / tail for tail in (name, base) for root in self._roots)
        if found := next((one for one in candidates if one.is_file()), None):
            return found
        alike = self._below[base]
        fitting = [one for one in alike if str(one).endswith(f"/{name}")] or alike
        if len(fitting) > 1:
            log.warning(f"'{name}' could be {fitting[0]} or {fitting[1]}; name its folder too.")
        return fitting[0] if len(fitting) == 1 else self._folder / name

    @cached_property
    def _below(self) -> dict[str, list[Path]]:
        """SeaClear gives bare names, and keeps the pictures by site and camera."""
        by_name = defaultdict(list)
        top = self._folder.parent if self._folder.name == "annotations" else self._folder
        for path in find_images(top):
            by_name[path.name].append(path)
        return by_name
