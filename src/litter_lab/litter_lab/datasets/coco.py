"""COCO files, as TrashCan, TACO, CVAT and Label Studio write them, and their run-length masks."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from pycocotools import mask as rle

from litter_lab.datasets.dataset import Dataset, Sample, is_litter
from litter_lab.datasets.tables import read_json
from litter_perception.errors import InputError
from litter_perception.limits import check_image_size
from litter_perception.segmentation import BACKGROUND, Region, Segmentation

Json = dict[str, Any]


@dataclass(frozen=True, eq=False)
class CocoSample(Sample):
    width: int
    height: int
    annotations: tuple[tuple[int, Json], ...]
    """Each with its class index. One with no `segmentation` counts as its filled `bbox`."""

    def truth(self) -> Segmentation:
        regions = [(self._region(annotation), index) for index, annotation in self.annotations]
        instances = tuple(self._instance(region, index) for region, index in regions if region)
        return Segmentation(self.width, self.height, self.classes, instances, self.not_litter)

    def _region(self, annotation: Json) -> Region | None:
        try:
            shape = annotation.get("segmentation")
            if not shape:
                x, y, width, height = annotation["bbox"]
                shape = [[x, y, x + width, y, x + width, y + height, x, y + height]]
            return decode_region(shape, self.width, self.height)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"annotation {annotation.get('id')} of {self.name} has no usable outline: {error}"
            ) from None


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
    categories = [one for one in document["categories"] if one["name"] != BACKGROUND]
    classes = (BACKGROUND, *dict.fromkeys(str(one["name"]) for one in categories))
    if len(classes) > 256:
        raise InputError(f"{path} has {len(classes) - 1} categories; the limit is 255")
    not_litter = frozenset(
        str(one["name"])
        for one in categories
        if one.get("supercategory") == "not_litter" or not is_litter(str(one["name"]))
    )
    index_of = {str(one["id"]): classes.index(str(one["name"])) for one in document["categories"]}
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
        width, height = int(image["width"]), int(image["height"])
        check_image_size(width, height)
        samples.append(
            CocoSample(
                name=name,
                path=_find_picture(path, name),
                group=_group(image, name),
                classes=classes,
                not_litter=not_litter,
                width=width,
                height=height,
                annotations=tuple(by_image.pop(str(image["id"]), ())),
            )
        )
    if by_image:
        raise InputError(f"{path} has annotations of the unlisted image {next(iter(by_image))}")
    return Dataset(classes, not_litter, tuple(samples))


def _find_picture(labels: Path, name: str) -> Path:
    """Each tool has its own place for the pictures; `instances_val_trashcan.json` means `val/`."""
    folder, subsets = labels.parent, labels.stem.split("_")
    roots = [folder, folder / "images", folder.parent / "images", folder.parent]
    roots += [root / subset for root in roots[:3] for subset in subsets]
    candidates = (root / tail for tail in (name, Path(name).name) for root in roots)
    return next((one for one in candidates if one.is_file()), folder / name)


def _group(image: Json, name: str) -> str:
    if "video" in image:
        return str(image["video"])
    video = re.match(r"(vid_\d+)_frame", Path(name).name)
    return video[1] if video else name
