"""Video files, through FFmpeg's libraries."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np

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


def count_video_frames(path: Path) -> int | None:
    """None if the file does not say."""
    with _open(path) as container:
        return container.streams.video[0].frames or None


def read_video(path: Path) -> Iterator[Frame]:
    """Upright frames, stamped from zero. A video that is cut off gives those that are whole."""
    with _open(path) as container:
        stream = container.streams.video[0]
        period_s = 1 / (stream.guessed_rate or Fraction(25))
        count = 0
        try:
            for frame in container.decode(stream):
                time_s = count * period_s
                if frame.pts is not None:
                    time_s = (frame.pts - (stream.start_time or 0)) * stream.time_base
                upright = np.rot90(frame.to_ndarray(format="bgr24"), round(frame.rotation / 90))
                count += 1
                yield Frame(np.ascontiguousarray(upright), round(time_s * NS_PER_S))
        except av.FFmpegError as error:
            log.warning(f"{path} is cut off or damaged after {count} frames: {error.strerror}")


class VideoWriter(AbstractContextManager["VideoWriter"]):
    """H.264 in MP4, as browsers play it. Frames are scaled to the size of the first."""

    def __init__(self, path: Path, rate_hz: float) -> None:
        self._container = av.open(str(path.resolve()), "w", options={"movflags": "faststart"})
        self._stream: Any = self._container.add_stream(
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


def _open(path: Path) -> Any:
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
