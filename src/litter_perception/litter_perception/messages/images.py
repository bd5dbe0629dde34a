"""`sensor_msgs/Image` and `CompressedImage` to pixels and back, as cv_bridge converts them."""

import re
from typing import NamedTuple

import cv2
import numpy as np

from litter_perception.arrays import Array, Pixels
from litter_perception.errors import InputError
from litter_perception.frame import Frame
from litter_perception.image_codec import decode_image, encode_image
from litter_perception.limits import check_image_size
from litter_perception.messages.factory import Message, MessageFactory, read_time
from litter_perception.messages.video import VideoPicture

IMAGE_TYPE = "sensor_msgs/msg/Image"
COMPRESSED_TYPE = "sensor_msgs/msg/CompressedImage"


class Layout(NamedTuple):
    dtype: str
    channels: int
    to_bgr: int | None = None
    """OpenCV's conversion code; None if the pixels are BGR already."""


_COLOURS = {
    "mono": (1, cv2.COLOR_GRAY2BGR),
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    # OpenCV names a Bayer pattern by its second row and column, ROS by its first.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR),
}
PICTURE_LAYOUTS = {
    **{
        f"{name}{bits}": Layout(f"u{bits // 8}", channels, to_bgr)
        for name, (channels, to_bgr) in _COLOURS.items()
        for bits in (8, 16)
    },
    **dict.fromkeys(("yuv422", "uyvy"), Layout("u1", 2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), Layout("u1", 2, cv2.COLOR_YUV2BGR_YUY2)),
    "nv12": Layout("u1", 1, cv2.COLOR_YUV2BGR_NV12),
    "nv21": Layout("u1", 1, cv2.COLOR_YUV2BGR_NV21),
    # What cv_bridge calls OpenCV's own pictures when it is given no encoding.
    "8UC1": Layout("u1", 1, cv2.COLOR_GRAY2BGR),
    "8UC3": Layout("u1", 3),
    "8UC4": Layout("u1", 4, cv2.COLOR_BGRA2BGR),
}
_TWO_PLANES = ("nv12", "nv21")
_DTYPES = {"8U": "u1", "8S": "i1", "16U": "u2", "16S": "i2", "32S": "i4", "32F": "f4", "64F": "f8"}
_NUMBERS_ENCODING = re.compile(rf"({'|'.join(_DTYPES)})C([1-4]?)")


def read_frame(message: Message) -> Frame:
    """The picture of a camera's Image, CompressedImage or `VideoPicture`, whatever its encoding."""
    pixels, encoding = _read(message)
    header = message.header
    return Frame(_to_bgr(pixels, encoding), read_time(header.stamp), header.frame_id)


def read_pixels(message: Message) -> Array:
    """The values of an Image or CompressedImage, in their own depth and channels.

    One channel gives a 2D array. The result may share the message's memory.
    """
    return _read(message)[0]


def write_image(make: MessageFactory, array: Array, encoding: str, header: Message) -> Message:
    """An Image of an array that is already in `encoding`."""
    layout = _layout(encoding)
    channels = array.shape[2] if array.ndim == 3 else 1
    if (array.dtype, channels) != (np.dtype(layout.dtype), layout.channels):
        raise ValueError(f"{array.dtype} of shape {array.shape} is not {encoding}")
    height, width = array.shape[:2]
    return make(
        IMAGE_TYPE,
        header=header,
        height=height,
        width=width,
        encoding=encoding,
        step=width * channels * array.itemsize,
        data=np.ascontiguousarray(array, f"<{layout.dtype}").view(np.uint8).reshape(-1),
    )


def write_compressed(
    make: MessageFactory,
    array: Array,
    encoding: str,
    header: Message,
    jpeg_quality: int | None = 80,
) -> Message:
    """A CompressedImage of a `bgr8` or `mono` array. Masks need `jpeg_quality=None`, for PNG."""
    if jpeg_quality is None:
        codec, encoded = "png", encode_image(array, ".png")
    else:
        codec, encoded = (
            "jpeg",
            encode_image(array, ".jpg", (cv2.IMWRITE_JPEG_QUALITY, jpeg_quality)),
        )
    return make(
        COMPRESSED_TYPE,
        header=header,
        format=f"{encoding}; {codec} compressed {encoding}",
        data=np.frombuffer(encoded, np.uint8),
    )


def _read(message: Message) -> tuple[Array, str]:
    if isinstance(message, VideoPicture):
        return message.to_bgr(), "bgr8"
    if hasattr(message, "format"):
        return _read_compressed(message)
    return _read_raw(message), message.encoding


def _layout(encoding: str) -> Layout:
    if encoding in PICTURE_LAYOUTS:
        return PICTURE_LAYOUTS[encoding]
    if match := _NUMBERS_ENCODING.fullmatch(encoding):
        return Layout(_DTYPES[match[1]], int(match[2] or 1))
    raise InputError(
        f"the image's encoding {encoding!r} is unknown; expected such as bgr8, mono16, "
        "bayer_rggb8, yuyv or nv12"
    )


def _read_raw(message: Message) -> Array:
    width, height, step = int(message.width), int(message.height), int(message.step)
    check_image_size(width, height)
    layout = _layout(message.encoding)
    dtype = np.dtype((">" if message.is_bigendian else "<") + layout.dtype)
    rows = height + (height + 1) // 2 if message.encoding in _TWO_PLANES else height
    row_bytes = width * layout.channels * dtype.itemsize
    described = f"the {width}x{height} {message.encoding} image"
    if step < row_bytes:
        raise InputError(f"{described} has a step of {step}, but a row takes {row_bytes} bytes")
    data = np.frombuffer(message.data, np.uint8)
    if data.size < (needed := (rows - 1) * step + row_bytes):
        raise InputError(f"{described} has {data.size:,} bytes of data, but needs {needed:,}")
    # A few bytes may pad the end. With one for each row, the rows may not be where step says.
    if data.size >= rows * step + min(rows, step):
        raise InputError(
            f"{described} has {data.size:,} bytes of data, but its step of {step} and its height "
            f"make {rows * step:,}; its driver must state the true step and height"
        )
    unpadded = np.ascontiguousarray(np.ndarray((rows, row_bytes), np.uint8, data, 0, (step, 1)))
    values = np.require(unpadded.view(dtype), dtype.newbyteorder("="), "A")
    return values.reshape(rows, width, layout.channels) if layout.channels > 1 else values


def _read_compressed(message: Message) -> tuple[Array, str]:
    """`format` is `ORIGINAL; CODEC compressed STORED`, where STORED or all but CODEC may lack."""
    if "compressedDepth" in message.format:
        raise InputError(f"the image is a depth map ({message.format!r}); expected a picture")
    pixels = decode_image(bytes(memoryview(message.data)))
    original, described, codec_and_stored = message.format.partition(";")
    if pixels.dtype not in (np.uint8, np.uint16):
        return pixels, f"{pixels.dtype} TIFF"
    bits = pixels.itemsize * 8
    if pixels.ndim == 3:
        order = "rgb" if "compressed rgb" in codec_and_stored else "bgr"
        return pixels, f"{order}{'a' * (pixels.shape[2] == 4)}{bits}"
    if described and original.startswith("bayer_"):
        return pixels, f"{original.rstrip('0123456789 ')}{bits}"
    if described and original == "16UC1":
        return pixels, original
    return pixels, f"mono{bits}"


def _to_bgr(pixels: Array, encoding: str) -> Pixels:
    if encoding not in PICTURE_LAYOUTS:
        raise InputError(
            f"the image is {encoding}, which holds depth or other numbers and no picture; "
            "check that this is the camera's topic"
        )
    if (conversion := PICTURE_LAYOUTS[encoding].to_bgr) is not None:
        try:
            pixels = cv2.cvtColor(pixels, conversion)
        except cv2.error:
            raise InputError(f"a {encoding} image needs an even width and height") from None
    return pixels if pixels.dtype == np.uint8 else cv2.convertScaleAbs(pixels, alpha=255 / 65535)
