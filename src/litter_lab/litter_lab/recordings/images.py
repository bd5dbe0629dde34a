"""Image files and folders of them, as cameras, phones and labelling tools save them."""

from collections.abc import Iterator
from pathlib import Path

import cv2
from natsort import natsorted

from litter_lab.results import MARKER_FILE
from litter_perception.arrays import Array, Pixels
from litter_perception.errors import InputError
from litter_perception.image_codec import decode_image, encode_image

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
    for below in natsorted(path for path in folder.iterdir() if path.is_dir()):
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
