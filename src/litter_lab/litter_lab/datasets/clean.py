"""Frames that are only known to hold no litter. Their animals and plants have no outlines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from litter_lab.datasets.dataset import Dataset, Sample
from litter_lab.recordings.sources import open_frames
from litter_perception.arrays import Pixels
from litter_perception.segmentation import Segmentation

MAX_CLEAN_FRAMES = 100
Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class CleanSample(Sample):
    pixels: Pixels

    def image(self) -> Pixels:
        return self.pixels

    def truth(self) -> Segmentation:
        height, width = self.pixels.shape[:2]
        return Segmentation(width, height, self.classes, (), self.not_litter)


def load_clean(
    recordings: Sequence[Path], like: Dataset, topic: str | None = None
) -> list[CleanSample]:
    """Frames from all through each image folder, video or bag, with the classes of `like`."""
    samples = []
    for path in recordings:
        source = open_frames(path, topic=topic)
        chosen = spread(source, MAX_CLEAN_FRAMES)
        for position, (_, name, frame) in enumerate(chosen):
            # Neighbours in a video resemble each other, so they are held back together.
            part = 5 * position // len(chosen) if source.is_sequence else name
            samples.append(
                CleanSample(
                    name, path, f"{path}#{part}", like.classes, like.not_litter, frame.image_bgr
                )
            )
    return samples


def spread(items: Iterable[Item], limit: int) -> list[Item]:
    """Up to `limit` evenly spaced items of a stream of unknown length, in bounded memory."""
    kept: list[Item] = []
    stride = 1
    for position, item in enumerate(items):
        if position % stride == 0:
            kept.append(item)
        if len(kept) > 2 * limit:
            kept, stride = kept[::2], 2 * stride
    count = min(limit, len(kept))
    return [kept[index * len(kept) // count] for index in range(count)]
