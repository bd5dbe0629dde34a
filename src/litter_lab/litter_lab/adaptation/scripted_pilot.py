"""Measures the site memory with a pilot who answers from the labels.

python -m litter_lab.adaptation.scripted_pilot DATA --split test
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np
import typer

from litter_lab.datasets.dataset import Dataset, Sample
from litter_lab.datasets.load import load_dataset
from litter_lab.evaluation.matching import match_by_score
from litter_lab.evaluation.scores import Scorer
from litter_lab.progress import progress
from litter_perception.camera.class_names import UNNAMED
from litter_perception.camera.lookalikes import revise
from litter_perception.camera.memory.teacher import make_example
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.site_examples import Example
from litter_perception.frame import Frame
from litter_perception.segmentation import Instance, Region

JUDGED_FRAMES = 2
MEMORIES = ("none", "of this video", "of all other videos")


def score_memories(
    dataset: Dataset, segmenter: CameraSegmenter, look: Callable[[Sample], Sequence[Instance]]
) -> dict[str, Scorer]:
    """The first frames of each video are judged, and the rest scored with each of `MEMORIES`."""
    ordered = sorted(dataset.samples, key=lambda sample: (sample.group, sample.name))
    videos = {name: list(frames) for name, frames in groupby(ordered, lambda one: one.group)}
    taught = {
        name: [one for sample in frames[:JUDGED_FRAMES] for one in _judge(segmenter, sample, look)]
        for name, frames in progress(videos.items(), "Judging", len(videos))
    }
    scorers = {memory: Scorer(dataset) for memory in MEMORIES}
    for name, frames in progress(videos.items(), "Scoring", len(videos)):
        others = [one for video, examples in taught.items() if video != name for one in examples]
        for sample in frames[JUDGED_FRAMES:]:
            frame, candidates = Frame(sample.image()), look(sample)
            descriptors = segmenter.describer(frame.image_bgr, [one.region for one in candidates])
            for memory, examples in zip(MEMORIES, ([], taught[name], others), strict=True):
                setup = replace(segmenter.setup, examples=tuple(examples)).with_classes([UNNAMED])
                revised = revise(candidates, descriptors, setup) if examples else candidates
                scorers[memory].add(sample, setup.report(frame, revised))
    return scorers


def _judge(
    segmenter: CameraSegmenter, sample: Sample, look: Callable[[Sample], Sequence[Instance]]
) -> list[Example]:
    """Confirms or rejects each find, and clicks on each labelled object that was missed."""
    image, truth = sample.image(), sample.truth()
    shown = segmenter.setup.report(Frame(image), look(sample))
    matches = match_by_score(shown.litter, truth.litter)
    verdicts = [(one.region, one in matches, shown.label(one)) for one in shown.litter]
    for missed in (one for one in truth.litter if one not in matches.values()):
        if region := segmenter.outliner.at_point(image, *_middle(missed.region)):
            verdicts.append((region, True, UNNAMED))
    return [make_example(segmenter.describer, image, *verdict) for verdict in verdicts]


def _middle(region: Region) -> tuple[int, int]:
    """The pixel farthest from the outline."""
    depths = cv2.distanceTransform(np.pad(region.mask, 1).view(np.uint8), cv2.DIST_L2, 3)
    _, _, _, (x, y) = cv2.minMaxLoc(depths)
    return region.box.x + x - 1, region.box.y + y - 1


def describe_scores(scorers: dict[str, Scorer]) -> str:
    lines = []
    for memory, scorer in scorers.items():
        scores = scorer.total().litter_scores()
        false_finds = sum(one.count("false_find") for one in scorer.frames)
        lines.append(
            f"Memory {memory}: object F1 {scores['object_f1']:.3f}, {false_finds} false finds, "
            f"harm {scores['harm_rate']:.3f}, on {len(scorer.frames)} frames"
        )
    return "\n".join(lines)


def main(data: Path, split: str | None = None, model: str = "zero_shot") -> None:
    segmenter = CameraSegmenter(CameraSettings(model=model), prepare=True)
    scorers = score_memories(
        load_dataset(data, split),
        segmenter,
        lambda sample: segmenter.candidates(Frame(sample.image()), segmenter.setup),
    )
    print(describe_scores(scorers))


if __name__ == "__main__":
    typer.run(main)
