"""Measures the camera's errors on labelled video frames, for the figures in `flaws.py`.

python -m litter_lab.trials.real_errors DATASET SPLIT
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import typer
from scipy.optimize import linear_sum_assignment

from litter_lab.datasets.load import load_dataset
from litter_lab.progress import progress
from litter_lab.trials.flaws import QUANTILES
from litter_perception.arrays import Floats
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.frame import Frame
from litter_perception.segmentation import Instance, Region, Segmentation

SIZES = (0, 0.0005, 0.001, 0.005, 0.05, 1)
"""As shares of the frame."""
LINK_COST = 0.35
"""Objects of two frames are the same within this share of the width, less for unlike sizes."""


@dataclass(frozen=True, eq=False)
class Labelled:
    """A labelled object in one frame, and the litter that the model found on it."""

    group: str
    """`litter`, or the class of anything else."""
    label: str
    region: Region
    size: float
    place: Floats
    """Of its centre, in frame widths."""
    find: Instance | None
    called: str
    """The class of that find."""
    objection: Instance | None
    """Without a find, an instance on it that is no litter."""


def compare(truth: Segmentation, result: Segmentation) -> list[Labelled]:
    objects = []
    for one in truth.instances:
        label, find = truth.label(one), _best(one.region, result.litter)
        x, y, width, height = one.region.box
        objects.append(
            Labelled(
                group=label if label in truth.not_litter else "litter",
                label=label,
                region=one.region,
                size=one.region.area / (truth.width * truth.height),
                place=np.array([x + width / 2, y + height / 2]) / truth.width,
                find=find,
                called=result.label(find) if find else "",
                objection=None if find else _best(one.region, result.instances),
            )
        )
    return objects


def _best(region: Region, finds: Sequence[Instance]) -> Instance | None:
    """A loose mask counts, since fusion takes it for the object too."""
    return max(
        (
            one
            for one in finds
            if region.iou(one.region) > 0.1 or 2 * region.overlap(one.region) > one.region.area
        ),
        key=lambda one: region.iou(one.region),
        default=None,
    )


def link(first: list[Labelled], second: list[Labelled]) -> Iterator[tuple[Labelled, Labelled]]:
    """The labels have no ids, so objects are paired by class, place and size."""
    costs = np.zeros((len(first), len(second)))
    for (row, column), _ in np.ndenumerate(costs):
        a, b = first[row], second[column]
        unlike = 0.1 * abs(np.log(a.region.area / b.region.area)) + (a.label != b.label)
        costs[row, column] = np.linalg.norm(a.place - b.place) + unlike
    for row, column in zip(*linear_sum_assignment(costs), strict=True):
        if costs[row, column] < LINK_COST:
            yield from ((first[row], second[column]), (second[column], first[row]))


def describe(objects: list[Labelled], pairs: list[tuple[Labelled, Labelled]]) -> Iterator[str]:
    found = [(one.region, one.find) for one in objects if one.find]
    yield f"found as litter: {_share([bool(one.find) for one in objects])}"
    for low, high in pairwise(SIZES):
        sized = [bool(one.find) for one in objects if low <= one.size < high]
        yield f"  from {low:.2%} of the frame: {_share(sized)}"
    yield f"  after a find: {_share([bool(b.find) for a, b in pairs if a.find])}"
    yield f"  after a miss: {_share([bool(b.find) for a, b in pairs if not a.find])}"
    yield f"reported as no litter: {_share([bool(one.objection) for one in objects])}"
    yield f"  again: {_share([bool(b.objection) for a, b in pairs if a.objection])}"
    yield f"  scores: {_quantiles([one.objection.score for one in objects if one.objection])}"
    alike = [a.called == b.called for a, b in pairs if a.find and b.find]
    yield f"named alike twice: {_share(alike)}"
    for label in sorted({one.label for one in objects if one.find}):
        names = [one.called in label for one in objects if one.find and one.label == label]
        yield f"  named as {label}: {_share(names)}"
    yield f"scores: {_quantiles([find.score for _, find in found])}"
    yield f"IoU: {_quantiles([region.iou(find.region) for region, find in found])}"
    loose = [(region.iou(f.region) < 0.5, f.region.area < region.area) for region, f in found]
    yield f"only a part: {_share([is_loose and smaller for is_loose, smaller in loose])}"
    yield f"too large: {_share([is_loose and not smaller for is_loose, smaller in loose])}"


def _share(passes: Sequence[bool]) -> str:
    return f"{np.mean(passes):.2f} of {len(passes)}" if passes else "-"


def _quantiles(values: Sequence[float]) -> str:
    return str(np.quantile(values, QUANTILES).round(2)) if values else "-"


def main(dataset: Path, split: str, threads: int = 0) -> None:
    segmenter = CameraSegmenter(CameraSettings(threads=threads), prepare=True)
    samples = load_dataset(dataset, split).samples
    videos, on_seabed = defaultdict[str, list[list[Labelled]]](list), []
    for sample in progress(samples, "Segmenting"):
        truth, result = sample.truth(), segmenter(Frame(sample.image()))
        videos[sample.group].append(compare(truth, result))
        on_seabed += [
            find.score
            for find in result.litter
            if not any(_best(one.region, [find]) for one in truth.instances)
        ]
    objects = [one for frames in videos.values() for frame in frames for one in frame]
    pairs = [
        pair for video in videos.values() for two in combinations(video, 2) for pair in link(*two)
    ]
    for group in sorted({one.group for one in objects}):
        chosen = [one for one in objects if one.group == group]
        lines = describe(chosen, [pair for pair in pairs if pair[0].group == group])
        print(group, *lines, sep="\n  ")
    print(f"on nothing: {len(on_seabed) / len(samples):.3f} a frame; {_quantiles(on_seabed)}")


if __name__ == "__main__":
    typer.run(main)
