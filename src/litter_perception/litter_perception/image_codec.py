"""JPEG, PNG and TIFF bytes to pixels and back, for messages and files alike."""

import io
import warnings
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from litter_perception.arrays import Array
from litter_perception.errors import InputError
from litter_perception.limits import MAX_IMAGE_PIXELS, check_image_size

FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP")
JPEG_END_MARKER = b"\xff\xd9"


def decode_image(encoded: bytes, flags: int = cv2.IMREAD_UNCHANGED) -> Array:
    """Decodes a whole picture of an accepted size. `flags` are those of `cv2.imdecode`."""
    kind = _check_header(encoded)
    try:
        pixels = cv2.imdecode(np.frombuffer(encoded, np.uint8), flags)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise InputError(f"the {kind} is damaged or cut off after {len(encoded):,} bytes")
    return pixels


def encode_image(pixels: Array, suffix: str, options: Sequence[int] = ()) -> bytes:
    """`suffix` is such as `.png`, and `options` are those of `cv2.imencode`."""
    _, encoded = cv2.imencode(suffix, pixels, list(options))
    return encoded.tobytes()


def _check_header(encoded: bytes) -> str:
    """Names the format. OpenCV cannot read a size without first allocating the picture."""
    stream = io.BytesIO(encoded)
    try:
        with warnings.catch_warnings(record=True):
            header = Image.open(stream, formats=FORMATS)
    except Image.DecompressionBombError:
        raise InputError(f"the image is past the limit of {MAX_IMAGE_PIXELS:,} pixels") from None
    except (OSError, ValueError):
        raise InputError(
            f"its {len(encoded):,} bytes do not start a picture; expected {', '.join(FORMATS)}"
        ) from None
    check_image_size(*header.size)
    # libjpeg would fill the missing rows with grey and report success.
    if header.format in ("JPEG", "MPO") and encoded.find(JPEG_END_MARKER, stream.tell()) < 0:
        raise InputError(f"the JPEG is cut off after {len(encoded):,} bytes")
    return str(header.format)
