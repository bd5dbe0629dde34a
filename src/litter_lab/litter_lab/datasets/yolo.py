"""YOLO's boxes and polygons, as Ultralytics, Roboflow, CVAT and Label Studio lay them out."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np
import yaml

from litter_lab.datasets.coco import CocoSample, Json
from litter_lab.datasets.dataset import Dataset, scene_of
from litter_lab.datasets.litter_classes import classes_of
from litter_lab.datasets.split_names import SPLITS, plain_split
from litter_lab.datasets.tables import read_text
from litter_lab.recordings.images import find_images, is_image, read_image_size
from litter_perception.errors import InputError

DESCRIPTION_FILE = "data.yaml"
YAML_SUFFIXES = (".yaml", ".yml")
NAME_LISTS = ("classes.txt", "obj.names", "labels/classes.txt")
MAX_OVERHANG = 0.5
"""Outlines may leave the picture a little. Any further, they are in pixels."""


class _Description(NamedTuple):
    root: Path
    names: list[str]
    places: dict[str, list[Path]]
    """For each part, its folders of pictures, or files that list them."""
    not_litter: list[str] | None = None
    has_keypoints: bool = False


def yolo_parts(path: Path) -> dict[str, Callable[[], Dataset]]:
    """What reads each split; empty if `path` is not YOLO's."""
    if described := _describe(path):
        return {name: partial(_load, described, at) for name, at in described.places.items()}
    # One split's folder, such as Roboflow's `valid`, has its names above it.
    if any(path.glob("labels/**/*.txt")) and (described := _describe(path.resolve().parent)):
        return {path.resolve().name: partial(_load, described, [path])}
    return {}


def _describe(path: Path) -> _Description | None:
    if path.is_file():
        if path.suffix.lower() not in YAML_SUFFIXES:
            return None
        if described := _read_description(path):
            return described
        raise InputError(f"{path} is not YOLO's {DESCRIPTION_FILE}: it has no `names`")
    files = [one for one in sorted(path.glob("[!.]*")) if one.suffix.lower() in YAML_SUFFIXES]
    for file in sorted(files, key=lambda one: one.name != DESCRIPTION_FILE):
        if "names" in read_text(file) and (described := _read_description(file)):
            return described
    listing = next((path / name for name in NAME_LISTS if (path / name).is_file()), None)
    if listing and any(_label_file(one).is_file() for one in find_images(path)):
        return _Description(path, _lines(listing), _split_folders(path))
    return None


def _read_description(path: Path) -> _Description | None:
    try:
        # Every value stays text, so that a class named `no` or `007` keeps its name.
        document = yaml.load(read_text(path), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(document, dict) or not document.get("names"):
        return None
    names = document["names"]
    if isinstance(names, dict):
        names = [names.get(str(index)) for index in range(len(names))]
    if not isinstance(names, list) or not all(name and isinstance(name, str) for name in names):
        raise InputError(
            f"the `names` of {path} must name every class, in a list or numbered from 0"
        )
    places: dict[str, list[Path]] = {}
    for key, value in document.items():
        if plain_split(key) in SPLITS and value:
            entries = value if isinstance(value, list) else [value]
            found = [
                _locate(str(one), path.parent, str(document.get("path", ""))) for one in entries
            ]
            # Roboflow lists splits that it left out, and an unsplit set lists one folder twice.
            if any(one.exists() for one in found) and found not in places.values():
                places[key] = found
    places = places or _split_folders(path.parent)
    return _Description(
        path.parent, names, places, document.get("not_litter"), "kpt_shape" in document
    )


def _split_folders(root: Path) -> dict[str, list[Path]]:
    folders = [one for one in sorted([*root.glob("*"), *root.glob("images/*")]) if one.is_dir()]
    named = {one.name.removeprefix("obj_").removesuffix("_data"): [one] for one in folders}
    places = {name: at for name, at in named.items() if plain_split(name) in SPLITS}
    return places or {"all": [root / "images" if (root / "images").is_dir() else root]}


def _locate(entry: str, root: Path, stated_root: str = "") -> Path:
    """Roboflow starts paths with a needless `../`, and others with the author's own folders."""
    path = Path(PureWindowsPath(entry).as_posix())
    parts = [part for part in path.parts if part not in ("..", "/")]
    tails = [root.joinpath(*parts[start:]) for start in range(1, len(parts) - 1)]
    candidates = [root.joinpath(*parts), root / stated_root / path, root / path, *tails]
    return next((one for one in candidates if one.exists()), candidates[0])


def _load(described: _Description, places: Sequence[Path]) -> Dataset:
    classes, not_litter = classes_of(described.names, described.root)
    if described.not_litter is not None:
        not_litter = frozenset(classes[1:]).intersection(described.not_litter)
    pictures = [picture for place in places for picture in _pictures(place)]
    if not any(_label_file(picture).is_file() for picture in pictures):
        raise InputError(
            f"no picture in {places[0]} has a .txt of its name, in labels/ or beside it"
        )
    indices = [classes.index(name) for name in described.names]
    samples = []
    for picture in pictures:
        name = _name(picture, described.root)
        size = read_image_size(picture).upright
        rows = _read_outlines(_label_file(picture), described, size)
        shapes = tuple((indices[number], shape) for number, shape in rows if indices[number])
        samples.append(
            CocoSample(name, picture, scene_of(name), classes, not_litter, *size, shapes)
        )
    return Dataset(classes, not_litter, tuple(samples))


def _pictures(place: Path) -> list[Path]:
    if not place.exists():
        raise InputError(f"{place} does not exist")
    if place.is_dir():
        return list(find_images(place / "images" if (place / "images").is_dir() else place))
    return [place] if is_image(place) else [_locate(one, place.parent) for one in _lines(place)]


def _name(picture: Path, root: Path) -> str:
    is_inside = picture.is_relative_to(root)
    return str(picture.relative_to(root)).removeprefix("images/") if is_inside else picture.name


def _label_file(picture: Path) -> Path:
    """Ultralytics swaps the last `images` of the path for `labels`."""
    beside = picture.absolute().with_suffix(".txt")
    above, found, below = str(beside).rpartition("/images/")
    return Path(above, "labels", below) if found and not beside.is_file() else beside


def _read_outlines(
    path: Path, described: _Description, size: tuple[int, int]
) -> Iterator[tuple[int, Json]]:
    """As COCO has them. A picture without a file shows nothing."""
    for line in _lines(path) if path.is_file() else ():
        try:
            number, *values = map(float, line.split())
        except ValueError:
            values = []
        if len(values) < 4:
            raise InputError(f"{path} has the line '{line}'; expected a class and its outline")
        if number not in range(len(described.names)):
            raise InputError(
                f"{path} has the class {number:g}, but only {len(described.names)} are named"
            )
        is_box = len(values) < 6 or described.has_keypoints
        # An odd number at the end is a score or a track.
        shares = np.reshape(values[: 4 if is_box else len(values) // 2 * 2], (-1, 2))
        if not np.abs(shares - 0.5).max() <= 0.5 + MAX_OVERHANG:
            raise InputError(f"{path} has the line '{line[:60]}'; expected shares from 0 to 1")
        points = shares * size
        if is_box:
            centre, extent = points
            yield int(number), {"bbox": [*(centre - extent / 2), *extent]}
        else:
            yield int(number), {"segmentation": [points.ravel().tolist()]}


def _lines(path: Path) -> list[str]:
    return [line.strip() for line in read_text(path).splitlines() if line.strip()]
