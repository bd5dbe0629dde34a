"""How often the camera names the kind of item rightly, among the labelled litter that it finds.

`python -m litter_lab.evaluation.kinds DATA` takes a set whose category names hold kinds, as TACO's.
"""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import typer

from litter_lab.datasets.load import load_dataset
from litter_lab.evaluation.matching import match_by_score
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.vocabulary import shipped_vocabulary
from litter_perception.frame import Frame
from litter_perception.segmentation import Segmentation


def count_kinds(frames: Iterable[tuple[Segmentation, Segmentation]]) -> Counter[tuple[str, str]]:
    """Of results and their truths: how often each true kind was given each kind."""
    return Counter(
        (true_kind, found.kind)
        for result, truth in frames
        for found, labelled in match_by_score(result.litter, truth.litter).items()
        if (true_kind := shipped_vocabulary().kind_of(truth.label(labelled)))
    )


def print_kind_accuracy(data: Path, split: str = "test") -> None:
    segmenter = CameraSegmenter(CameraSettings(), prepare=True)
    samples = load_dataset(data, split).samples
    counts = count_kinds((segmenter(Frame(one.image())), one.truth()) for one in samples)
    totals = Counter(true for true, _ in counts.elements())
    for kind, total in totals.most_common():
        print(f"{kind}: {counts[kind, kind]} of {total}")
    print(f"all: {sum(counts[kind, kind] for kind in totals)} of {totals.total()}")


if __name__ == "__main__":
    typer.run(print_kind_accuracy)
