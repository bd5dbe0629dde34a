"""The report of a model's scores against labels."""

import heapq
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from litter_lab.evaluation.scores import Outcome, Scorer
from litter_lab.reports.crops import as_jpeg, crop_around
from litter_lab.reports.page import write_page
from litter_lab.reports.plot import Plot
from litter_perception.arrays import Floats
from litter_perception.segmentation import Instance

MISTAKES_SHOWN = 12
CROP_SIDE_PX = 220
CURVE_POINTS = 200
MISSED_BGR, FALSE_BGR = (60, 220, 255), (90, 80, 255)

METRICS = {
    "litter_iou": ("Litter IoU", "litter against everything else, pixels pooled"),
    "object_f1": ("Object F1", "one-to-one at mask IoU 0.25, whatever the class"),
    "false_alarm_rate": ("False-alarm rate", "frames without litter that have a detection"),
    "harm_rate": ("Harm rate", "animals and plants that are half or more marked as litter"),
    "miou": ("mIoU", "mean pixel IoU over all classes, background included"),
    "litter_class_miou": ("Litter-class mIoU", "mean pixel IoU over the classes of litter"),
    "mask_ap": ("Mask AP", "COCO's, whatever the class"),
    "class_mask_ap": ("Mask AP by class", "COCO's, mean over classes"),
    "object_precision": ("Object precision", "detections that match labelled litter"),
    "object_recall": ("Object recall", "labelled litter that is detected"),
    "pixel_precision": ("Pixel precision", "marked pixels that are litter"),
    "pixel_recall": ("Pixel recall", "litter pixels that are marked"),
}


class Metric(NamedTuple):
    name: str
    meaning: str
    value: float
    interval: tuple[float, float] | None


class Curves(NamedTuple):
    """What the object scores would be at each higher threshold."""

    thresholds: Floats
    precision: Floats
    recall: Floats
    f1: Floats


class Mistake(NamedTuple):
    jpeg: bytes
    caption: str
    file_name: str


def write_evaluation_report(
    path: Path,
    title: str,
    scorer: Scorer,
    summary: Mapping[str, float],
    intervals: Mapping[str, tuple[float, float]],
) -> None:
    order = [key for key in METRICS if key in summary] + [k for k in summary if k not in METRICS]
    tally, outcomes = scorer.total(), scorer.outcomes
    true_px, marked_px = tally.confusion.sum(axis=1), tally.confusion.sum(axis=0)
    curves = object_curves(outcomes)
    plot = Plot.of(520, 330, (0, 1), (0, 1))
    write_page(
        path,
        "evaluation.html",
        title=title,
        frames=len(outcomes),
        groups=len({outcome.sample.group for outcome in outcomes}),
        tally=tally,
        metrics=[
            Metric(*METRICS.get(key, (key.replace("_", " "), "")), summary[key], intervals.get(key))
            for key in order
        ],
        classes=scorer.classes,
        shown=np.flatnonzero(true_px + marked_px),
        true_px=true_px,
        class_scores=tally.class_scores(),
        plot=plot,
        precision_by_recall=plot.line(np.c_[curves.recall, curves.precision]),
        by_threshold={
            name: plot.line(np.c_[curves.thresholds, getattr(curves, name.lower())])
            for name in ("Precision", "Recall", "F1")
        },
        misses=[
            _mistake(outcome, one, outcome.sample.classes[one.class_index], MISSED_BGR)
            for outcome, one in _worst(outcomes, lambda o: o.missed, lambda one: one.region.area)
        ],
        false_alarms=[
            _mistake(outcome, one, f"{outcome.labels[one.class_index]} {one.score:.2f}", FALSE_BGR)
            for outcome, one in _worst(outcomes, lambda o: o.false_alarms, lambda one: one.score)
        ],
    )


def object_curves(outcomes: Sequence[Outcome]) -> Curves:
    """Matching is greedy by score, so dropping the lowest scorers changes no other match."""
    found = np.sort([one.score for outcome in outcomes for one in outcome.found])
    false = np.sort([one.score for outcome in outcomes for one in outcome.false_alarms])
    truths = len(found) + sum(len(outcome.missed) for outcome in outcomes)
    thresholds = np.unique(np.concatenate([found, false]))
    thresholds = thresholds[:: len(thresholds) // CURVE_POINTS + 1]
    hits = len(found) - np.searchsorted(found, thresholds)
    detections = hits + len(false) - np.searchsorted(false, thresholds)
    return Curves(
        thresholds, hits / detections, hits / (truths or np.nan), 2 * hits / (truths + detections)
    )


def _worst(
    outcomes: Sequence[Outcome],
    mistakes: Callable[[Outcome], Sequence[Instance]],
    gravity: Callable[[Instance], float],
) -> list[tuple[Outcome, Instance]]:
    """At most one of a frame."""
    each = [(one, max(mistakes(one), key=gravity)) for one in outcomes if mistakes(one)]
    return heapq.nlargest(MISTAKES_SHOWN, each, key=lambda pair: gravity(pair[1]))


def _mistake(
    outcome: Outcome, instance: Instance, caption: str, colour_bgr: tuple[int, int, int]
) -> Mistake:
    region = instance.region
    crop = crop_around(outcome.sample.image(), region.box, CROP_SIDE_PX, (region, colour_bgr))
    return Mistake(as_jpeg(crop), caption, outcome.sample.name)
