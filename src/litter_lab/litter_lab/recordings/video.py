"""Video files, through FFmpeg's libraries."""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from litter_perception.arrays import Pixels
from litter_perception.errors import InputError
from litter_perception.frame import Frame
from litter_perception.limits import check_image_size
from litter_perception.stamps import NS_PER_S

log = logging.getLogger(__name__)

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".asf"),
    *(".mpg", ".mpeg", ".ts", ".mts", ".m2ts", ".h264", ".h265"),
)
RATE_TOLERANCE = 0.98
"""Lets every third frame of 30 Hz pass for 10 Hz, though stamps are rounded."""


def is_video(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in VIDEO_SUFFIXES


def count_video_frames(path: Path) -> int | None:
    """None if the file does not say."""
    with _open(path) as container:
        return container.streams.video[0].frames or None


def video_duration_s(path: Path) -> float | None:
    """None if the file does not say."""
    with _open(path) as container:
        stream = container.streams.video[0]
        if stream.duration and stream.time_base:
            return float(stream.duration * stream.time_base)
        return container.duration / av.time_base if container.duration else None


def read_video(
    path: Path,
    *,
    max_hz: float | None = None,
    start_s: float = 0.0,
    on_damage: Callable[[str], None] = log.warning,
) -> Iterator[Frame]:
    """Upright frames, stamped from zero. A video that is cut off gives those that are whole."""
    due_ns = start_s * NS_PER_S
    for stamp_ns, convert in decode_video(path, on_damage):
        if stamp_ns >= due_ns:
            due_ns = stamp_ns + RATE_TOLERANCE * NS_PER_S / max_hz if max_hz else -math.inf
            yield convert()


def decode_video(
    path: Path, on_damage: Callable[[str], None] = log.warning
) -> Iterator[tuple[int, Callable[[], Frame]]]:
    """Each frame's stamp, and what converts it to BGR, which costs more than decoding it."""
    with _open(path) as container:
        stream = container.streams.video[0]
        period_s = 1 / (stream.guessed_rate or Fraction(25))
        count = 0
        try:
            for frame in container.decode(stream):
                time_s = count * period_s
                if frame.pts is not None and stream.time_base:
                    time_s = (frame.pts - (stream.start_time or 0)) * stream.time_base
                count += 1
                stamp_ns = max(0, round(time_s * NS_PER_S))
                yield stamp_ns, partial(_upright, frame, stamp_ns)
        except av.FFmpegError as error:
            on_damage(f"{path} is cut off or damaged after {count} frames: {error.strerror}")


def _upright(frame: av.VideoFrame, stamp_ns: int) -> Frame:
    turned = np.rot90(frame.to_ndarray(format="bgr24"), round(frame.rotation / 90))
    return Frame(np.ascontiguousarray(turned), stamp_ns)


class VideoWriter(AbstractContextManager["VideoWriter"]):
    """H.264 in MP4, as browsers play it. Frames are scaled to the size of the first."""

    def __init__(self, path: Path, rate_hz: float) -> None:
        self._container = av.open(str(path.resolve()), "w", options={"movflags": "faststart"})
        self._stream = self._container.add_stream(
            "libx264",
            Fraction(rate_hz).limit_denominator(1001),
            options={"preset": "superfast", "crf": "26"},
        )
        self._stream.pix_fmt = "yuv420p"
        self._count = 0

    def write(self, image_bgr: Pixels) -> None:
        if self._count == 0:
            # 4:2:0 needs even sides.
            self._stream.height, self._stream.width = (n + n % 2 for n in image_bgr.shape[:2])
        frame = av.VideoFrame.from_ndarray(image_bgr, format="bgr24")
        frame.pts = self._count
        self._container.mux(self._stream.encode(frame))
        self._count += 1

    def __exit__(self, *_: object) -> None:
        if self._count:
            self._container.mux(self._stream.encode())
        self._container.close()


def _open(path: Path) -> InputContainer:
    try:
        # A playlist under a video's name must not make FFmpeg fetch anything.
        container = av.open(
            str(path.resolve()), options={"protocol_whitelist": "file"}, metadata_errors="ignore"
        )
    except av.FFmpegError as error:
        raise InputError(f"cannot read {path} as a video: {error.strerror}") from None
    try:
        if not container.streams.video:
            raise InputError(f"{path} holds no video")
        check_image_size(container.streams.video[0].width, container.streams.video[0].height)
    except InputError:
        container.close()
        raise
    return container
