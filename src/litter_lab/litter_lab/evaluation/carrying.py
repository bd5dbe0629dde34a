"""How well carried masks agree with a fresh look at the same frame.

`python -m litter_lab.evaluation.carrying RECORDING` measures it for the default camera model.
"""

import itertools
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import typer

from litter_lab.evaluation.matching import match_by_score
from litter_lab.recordings.sources import open_frames
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.video import VideoSegmenter
from litter_perception.frame import Frame


def carried_agreement(
    segmenter: CameraSegmenter, frames: Iterable[Frame], stride: int = 1
) -> dict[str, float]:
    """Compares every `stride`th carried frame.

    `pixel_iou` pools all litter, so it also counts what only one of the two looks reported.
    `object_iou` is the mean over the objects that both did, and so measures the carrying alone.
    """
    video, carried_frames = VideoSegmenter(segmenter, background=False), itertools.count()
    compared, shared_px, either_px, ious = 0, 0, 0, []
    for frame in frames:
        ((_, carried),) = video.push(frame)
        if not carried.carried or next(carried_frames) % stride:
            continue
        fresh = segmenter(frame)
        first, second = carried.class_mask() > 0, fresh.class_mask() > 0
        compared += 1
        shared_px += int((first & second).sum())
        either_px += int((first | second).sum())
        pairs = match_by_score(carried.litter, fresh.litter)
        ious += [one.region.iou(other.region) for one, other in pairs.items()]
    return {
        "frames": compared,
        "pixel_iou": shared_px / either_px if either_px else np.nan,
        "objects": len(ious),
        "object_iou": float(np.mean(ious)) if ious else np.nan,
    }


def main(recording: Path, stride: int = 1, frames: int | None = None, threads: int = 0) -> None:
    segmenter = CameraSegmenter(CameraSettings(threads=threads), prepare=True)
    source = itertools.islice(open_frames(recording, sequence=True), frames)
    agreement = carried_agreement(segmenter, (frame for _, _, frame in source), stride)
    for name, value in agreement.items():
        print(f"{name:12}{value:.3g}")


if __name__ == "__main__":
    typer.run(main)
