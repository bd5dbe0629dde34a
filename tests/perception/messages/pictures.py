"""One picture as camera drivers send it, and messages that hold no picture."""

import cv2
import numpy as np

from litter_lab.recordings.message_types import make_message
from litter_perception.messages.factory import write_header

HEADER = write_header(make_message, 1_500_000_000, "camera_optical")
ROWS, COLUMNS = np.mgrid[:48, :64]
PICTURE = np.dstack([40 + COLUMNS, 90 + ROWS, 220 - COLUMNS - ROWS]).astype(np.uint8)


def raw(pixels, encoding, *, padding=0, big_endian=False, **overrides):
    stored = pixels.astype(pixels.dtype.newbyteorder(">" if big_endian else "<"), order="C")
    rows = np.pad(stored.view(np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding)))
    fields = {
        "height": pixels.shape[0],
        "width": pixels.shape[1],
        "encoding": encoding,
        "is_bigendian": int(big_endian),
        "step": rows.shape[1],
        "data": rows.ravel(),
    }
    return make_message("sensor_msgs/msg/Image", header=HEADER, **fields | overrides)


def compressed(data, described):
    data = np.frombuffer(data, np.uint8)
    return make_message(
        "sensor_msgs/msg/CompressedImage", header=HEADER, format=described, data=data
    )


def encoded(pixels, suffix):
    options = [cv2.IMWRITE_JPEG_QUALITY, 100] if suffix == ".jpg" else []
    return cv2.imencode(suffix, pixels, options)[1].tobytes()


def mosaic(pattern):
    channel = np.array(["bgr".index(colour) for colour in pattern]).reshape(2, 2)
    return PICTURE[ROWS, COLUMNS, channel[ROWS % 2, COLUMNS % 2]]


DEPTH_MM = np.full((4, 4), 1500, np.uint16)
REJECTED = {
    "16UC1, which holds depth": raw(DEPTH_MM, "16UC1"),
    "32FC1, which holds depth": raw(DEPTH_MM.astype(np.float32), "32FC1"),
    "is 16UC1": compressed(encoded(DEPTH_MM, ".png"), "16UC1; png compressed "),
    "depth map": compressed(bytes(12) + encoded(DEPTH_MM, ".png"), "16UC1; compressedDepth png"),
    "100 bytes of data, but needs 9,216": raw(PICTURE, "bgr8", data=np.zeros(100, np.uint8)),
    "step of 64, but a row takes 192": raw(PICTURE, "bgr8", step=64),
    "is 0x48": raw(PICTURE, "bgr8", width=0),
    "'h264' is unknown": raw(PICTURE, "h264"),
    "even width": raw(PICTURE[:, :63, :2], "yuyv"),
    "JPEG is cut off": compressed(encoded(PICTURE, ".jpg")[:-200], "jpeg"),
    "PNG is damaged or cut off": compressed(encoded(PICTURE, ".png")[:-60], "png"),
    "0 bytes do not start a picture": compressed(b"", "jpeg"),
}
