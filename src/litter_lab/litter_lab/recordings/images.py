"""Image files and folders of them, as cameras, phones and labelling tools save them."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
from natsort import natsorted
from PIL import ExifTags, Image

from litter_lab.results import MARKER_FILE
from litter_perception.arrays import Array, Pixels
from litter_perception.errors import InputError
from litter_perception.image_codec import FORMATS, decode_image, encode_image
from litter_perception.limits import check_image_size

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp")


def is_image(path: Path) -> bool:
    """Hidden files are not, since macOS leaves a `._name.jpg` beside each picture."""
    return path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")


def list_images(folder: Path, *, subfolders: bool = False) -> list[Path]:
    """The images in a folder, `2.png` before `10.png`. There is at least one."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    paths = list(find_images(folder) if subfolders else _images_in(folder))
    if not paths:
        raise InputError(f"{folder} holds no images ({', '.join(IMAGE_SUFFIXES)})")
    return paths


def find_images(folder: Path) -> Iterator[Path]:
    """Also those below it, but not in hidden or linked folders, nor among litter's results."""
    yield from _images_in(folder)
    readable = (path for path in folder.iterdir() if path.is_dir() and os.access(path, os.X_OK))
    for below in natsorted(readable):
        if not (below.name.startswith(".") or below.is_symlink() or (below / MARKER_FILE).exists()):
            yield from find_images(below)


def _images_in(folder: Path) -> list[Path]:
    paths = [path for path in sorted(folder.iterdir()) if is_image(path) and not path.is_dir()]
    return natsorted(paths, key=lambda path: path.stem)


def read_image(path: Path) -> Pixels:
    """BGR in 8 bits, upright as its EXIF says, whether stored grey, with alpha or in 16 bits."""
    return _read(path, cv2.IMREAD_COLOR)


def read_grey_image(path: Path) -> Array:
    """One channel in the file's own depth, upright as its EXIF says."""
    return _read(path, cv2.IMREAD_GRAYSCALE | cv2.IMREAD_ANYDEPTH)


def read_sonar_image(path: Path) -> Array:
    """In the file's own depth, and BGR if it has colours, which may stand for echo strengths."""
    return _read(path, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)


class ImageSize(NamedTuple):
    stored: tuple[int, int]
    upright: tuple[int, int]
    """The width and height once it is turned as its EXIF says."""


def read_image_size(path: Path) -> ImageSize:
    """From the file's header alone."""
    try:
        with Image.open(path, formats=FORMATS) as picture:
            (width, height), exif = picture.size, Image.Image.getexif(picture)
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"cannot read {path}: {error}") from None
    check_image_size(width, height)
    is_on_its_side = exif.get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    # Pillow has already turned the size of a TIFF.
    is_on_its_side &= picture.format != "TIFF"
    return ImageSize((width, height), (height, width) if is_on_its_side else (width, height))


def save_image(path: Path, pixels: Array) -> None:
    """Unlike `cv2.imwrite`, raises on a full disk and makes the folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode_image(pixels, path.suffix))


def _read(path: Path, flags: int) -> Array:
    try:
        return decode_image(path.read_bytes(), flags)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from None
