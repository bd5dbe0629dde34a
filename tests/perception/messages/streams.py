"""A sliding picture as H.264 or H.265, in each message that carries video."""

from fractions import Fraction

import av
import cv2
import numpy as np

from litter_perception.messages.factory import write_header
from litter_perception.messages.images import COMPRESSED_TYPE
from litter_perception.messages.video import VIDEO_TYPES

PACKET_TYPE, FOXGLOVE_TYPE = VIDEO_TYPES
KEY_PERIOD = 10
START_NS, PERIOD_NS = 1_700_000_000 * 10**9, 10**8
_SCENE = cv2.resize(np.random.default_rng(0).integers(0, 255, (6, 24, 3), np.uint8), (384, 96))


def picture(index):
    return _SCENE[:, 4 * index : 4 * index + 128].copy()


def encode(pictures, encoder="libx264", options="bframes=0"):
    """Each packet, with the index of its picture."""
    context = av.CodecContext.create(encoder, "w")
    context.height, context.width = pictures[0].shape[:2]
    context.pix_fmt, context.time_base, context.thread_count = "yuv420p", Fraction(1, 10), 1
    settings = f"keyint={KEY_PERIOD}:scenecut=0:open-gop=0:repeat-headers=1:qp=15:{options}"
    quiet = ":log-level=none:pools=none" * (encoder == "libx265")
    context.options = {f"{encoder.removeprefix('lib')}-params": settings + quiet}
    packets = []
    for index, pixels in enumerate(pictures):
        frame = av.VideoFrame.from_ndarray(pixels, format="bgr24")
        frame.pts = index
        packets += context.encode(frame)
    return [(packet.pts, bytes(packet)) for packet in packets + context.encode(None)]


def video_message(make, typename, codec, header, data):
    data = np.frombuffer(data, np.uint8)
    if typename == PACKET_TYPE:
        return make(typename, header=header, encoding=codec, data=data)
    if typename == COMPRESSED_TYPE:
        return make(typename, header=header, format=codec, data=data)
    return make(typename, timestamp=header.stamp, frame_id=header.frame_id, format=codec, data=data)


def stream(make, typename=PACKET_TYPE, codec="h264", count=40, options="bframes=0"):
    encoder = "libx264" if "264" in codec else "libx265"
    return [
        video_message(
            make, typename, codec, write_header(make, START_NS + index * PERIOD_NS, "eye"), data
        )
        for index, data in encode([picture(index) for index in range(count)], encoder, options)
    ]
