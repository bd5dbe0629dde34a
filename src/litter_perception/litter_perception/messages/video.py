"""H.264 and H.265 on a camera's topic: `FFMPEGPacket`, `CompressedVideo` or `CompressedImage`."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np

from litter_perception.arrays import Pixels
from litter_perception.errors import InputError
from litter_perception.h264 import FrameCounter
from litter_perception.limits import MAX_IMAGE_PIXELS
from litter_perception.messages.factory import Message, MessageFactory

if TYPE_CHECKING:
    import av

VIDEO_TYPES = ("ffmpeg_image_transport_msgs/msg/FFMPEGPacket", "foxglove_msgs/msg/CompressedVideo")

# Publishers name the codec or their encoder: `h264`, `libx265`, `hevc_nvenc;nv12;bgr8;rgb8`.
_CODECS = {"h264": re.compile(r"264|\bavc"), "hevc": re.compile(r"265|hevc")}
_SLICES = {
    "h264": re.compile(rb"\0\0\x01[\x01\x21\x41\x61\x25\x45\x65]"),
    "hevc": re.compile(rb"\0\0\x01[\0-\x3f]"),
}
"""The start of a unit that holds picture data."""
_MAX_PREAMBLE_BYTES = 2**16
_REORDERED_PICTURES = 16
"""The most that either codec holds back."""
AWAITS_KEY_FRAME = (
    "the video was joined late or has lost a packet, and waits for a key frame; have the encoder "
    "send one every second or so"
)


@dataclass(frozen=True, eq=False)
class VideoPicture:
    """Stands in for an `Image`. Only a picture that is used costs its conversion."""

    header: Message
    decoded: "av.VideoFrame"

    @property
    def size_bytes(self) -> int:
        return sum(plane.buffer_size for plane in self.decoded.planes)

    def to_bgr(self) -> Pixels:
        return np.asarray(self.decoded.to_ndarray(format="bgr24"), np.uint8)


class PictureStream:
    """Turns one topic's messages into pictures. Give it all of them, in order."""

    def __init__(self, make: MessageFactory) -> None:
        self._make = make
        self._decoder: _Decoder | None = None

    def push(self, message: Message) -> list[Message]:
        """The pictures that this message completes, for `read_frame`. A still is its own."""
        codec = _codec_of(message)
        if codec is None:
            return [message]
        if self._decoder is None or self._decoder.codec != codec:
            self._decoder = _Decoder(codec)
        return self._decoder.decode(bytes(memoryview(message.data)), self._header(message))

    def finish(self) -> list[Message]:
        """The pictures that were held back to be put in order."""
        decoder, self._decoder = self._decoder, None
        return decoder.drain() if decoder else []

    def _header(self, message: Message) -> Message:
        if hasattr(message, "header"):
            return message.header
        return self._make("std_msgs/msg/Header", stamp=message.timestamp, frame_id=message.frame_id)


def _codec_of(message: Message) -> str | None:
    is_packet = hasattr(message, "pts")
    stated = message.encoding if is_packet else getattr(message, "format", "")
    codec = next(
        (name for name, pattern in _CODECS.items() if pattern.search(stated.lower())), None
    )
    if codec is None and (is_packet or hasattr(message, "timestamp")):
        raise InputError(f"the video is {stated!r}; expected H.264 or H.265")
    return codec


class _Decoder:
    """Gives no picture that builds on a lost or damaged packet."""

    def __init__(self, codec: str) -> None:
        import av  # Only a node that reads video pays for FFmpeg's libraries.

        self.codec = codec
        self._context = cast("av.VideoCodecContext", av.CodecContext.create(codec, "r"))
        self._context.options = {"max_pixels": str(MAX_IMAGE_PIXELS), "err_detect": "explode"}
        self._context.thread_count = 1
        self._counter = FrameCounter()
        self._headers: dict[int, Message] = {}
        self._preamble = b""
        self._packets = 0
        self._broken_since: int | None = 1
        """The first packet that has given no picture, while the stream is not whole."""

    def decode(self, data: bytes, header: Message) -> list[Message]:
        import av

        if not data.startswith((b"\0\0\1", b"\0\0\0\1")):
            raise InputError(f"the {self.codec} packet has no start code; expected Annex B")
        if not _SLICES[self.codec].search(data):
            # Some publishers send parameter sets on their own, which FFmpeg takes for damage.
            self._preamble = (self._preamble + data)[-_MAX_PREAMBLE_BYTES:]
            return []
        data, self._preamble = self._preamble + data, b""
        packet = av.Packet(data)
        packet.pts = self._packets = self._packets + 1
        self._headers[packet.pts] = header
        self._headers.pop(packet.pts - 4 * _REORDERED_PICTURES, None)
        try:
            if self.codec == "h264" and not self._counter.follows(data):
                self._restart()
            decoded = self._context.decode(packet)
        except (av.FFmpegError, ValueError):
            self._restart()
            decoded = []
        pictures = self._pictures(decoded)
        held_back = _REORDERED_PICTURES * self._context.has_b_frames
        if self._broken_since and self._packets - self._broken_since >= held_back:
            raise InputError(AWAITS_KEY_FRAME)
        return pictures

    def drain(self) -> list[Message]:
        return self._pictures(self._context.decode(None))

    def _restart(self) -> None:
        """Without its earlier pictures, FFmpeg gives none until the stream is whole again."""
        self._context.flush_buffers()
        self._broken_since = self._broken_since or self._packets

    def _pictures(self, decoded: list["av.VideoFrame"]) -> list[Message]:
        whole = [one for one in decoded if one.pts in self._headers and not one.is_corrupt]
        if whole:
            self._broken_since = None
        return [VideoPicture(self._headers[one.pts or 0], one) for one in whole]
