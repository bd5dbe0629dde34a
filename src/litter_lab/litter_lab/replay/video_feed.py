"""The frames of one video, or of several that follow each other, as a camera's messages."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from litter_lab.recordings.video import decode_video, read_video, video_duration_s
from litter_lab.replay.feed import Excerpt
from litter_lab.replay.order import Arrival
from litter_perception.errors import InputError
from litter_perception.stamps import NS_PER_S

MAX_HZ = 12.5
"""Masks and the seabed's motion are followed well at this rate, and more frames only cost time."""


class VideoFeed:
    """Stamps count from the first frame of the first file."""

    origin_ns = 0

    def __init__(self, paths: Sequence[Path], excerpt: Excerpt) -> None:
        self.sensors = ["camera"]
        self.damage: list[str] = []
        self._parts = [(path, _length_ns(path)) for path in paths]
        self._stride, self._is_cut = excerpt.stride, excerpt.end_s is not None
        length_s = sum(length_ns for _, length_ns in self._parts) / NS_PER_S
        if not 0 <= excerpt.start_s < length_s:
            raise InputError(
                f"--start is {excerpt.start_s:g} s, but the video lasts {length_s:.1f} s"
            )
        self.start_ns = round(excerpt.start_s * NS_PER_S)
        self.end_ns = round(min(length_s, excerpt.end_s or length_s) * NS_PER_S)

    def __iter__(self) -> Iterator[Arrival]:
        offset_ns = count = 0
        for path, length_ns in self._parts:
            if self.start_ns < offset_ns + length_ns:
                start_s = (self.start_ns - offset_ns) / NS_PER_S
                note = self.damage.append
                for frame in read_video(path, max_hz=MAX_HZ, start_s=start_s, on_damage=note):
                    stamp_ns = frame.stamp_ns + offset_ns
                    # Some containers only estimate their length.
                    length_ns = max(length_ns, frame.stamp_ns + 1)
                    if self._is_cut and stamp_ns >= self.end_ns:
                        return
                    if count % self._stride == 0:
                        frame = replace(frame, stamp_ns=stamp_ns, frame_id="camera")
                        yield Arrival("camera", frame, stamp_ns, stamp_ns)
                    count += 1
            offset_ns += length_ns


def _length_ns(path: Path) -> int:
    """A raw stream does not say, and is decoded to find out."""
    if duration_s := video_duration_s(path):
        return round(duration_s * NS_PER_S)
    return 1 + max((stamp_ns for stamp_ns, _ in decode_video(path)), default=0)
