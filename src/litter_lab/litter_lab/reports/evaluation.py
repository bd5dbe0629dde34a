"""The report of a model's scores against labels, and the table of every frame beside it."""

import io
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple, get_args

import cv2
import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from litter_lab.datasets.tables import as_text, write_rows
from litter_lab.evaluation.failures import (
    FAILURES,
    Case,
    ClassCases,
    ScoredFrame,
    Verdict,
    cases_by_class,
)
from litter_lab.evaluation.scores import Scorer
from litter_lab.reports.crops import as_jpeg, crop_around
from litter_lab.reports.page import write_page
from litter_perception.arrays import Floats
from litter_perception.segmentation import Box

FRAMES_FILE = "frames.csv"
FAILURES_SHOWN = 12
CROP_SIDE_PX = 200
CURVE_POINTS = 200
LABEL_BGR, RESULT_BGR = (60, 220, 255), (255, 90, 255)
# A grey that reads on the light page and on the dark one.
CHART_STYLE = {
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), "#7a8b98"),
    **dict.fromkeys(("axes.edgecolor", "grid.color"), "#7a8b9840"),
    **{"axes.grid": True, "legend.frameon": False, "svg.hashsalt": "litter"},
}

METRICS = {
    "object_recall": ("Object recall", "labelled litter that is detected"),
    "object_precision": ("Object precision", "detections that match labelled litter"),
    "object_f1": ("Object F1", "one-to-one at mask IoU 0.25, whatever the class"),
    "false_alarm_rate": ("False-alarm rate", "frames without litter that have a detection"),
    "harm_rate": ("Harm rate", "animals and plants that are half or more marked as litter"),
    "litter_iou": ("Litter IoU", "litter against everything else, pixels pooled"),
    "miou": ("mIoU", "mean pixel IoU over all classes, background included"),
    "litter_class_miou": ("Litter-class mIoU", "mean pixel IoU over the classes of litter"),
    "mask_ap": ("Mask AP", "COCO's, whatever the class"),
    "class_mask_ap": ("Mask AP by class", "COCO's, mean over classes"),
    "pixel_precision": ("Pixel precision", "marked pixels that are litter"),
    "pixel_recall": ("Pixel recall", "litter pixels that are marked"),
    "frames_per_s": ("Frames a second", "of the model alone"),
}


class Curves(NamedTuple):
    """What the object scores would be at each higher threshold."""

    thresholds: Floats
    precision: Floats
    recall: Floats
    f1: Floats


class Failure(NamedTuple):
    verdict: Verdict
    jpeg: bytes
    label: str
    result: str
    file_name: str


def write_evaluation_report(
    path: Path,
    title: str,
    scorer: Scorer,
    summary: Mapping[str, float],
    intervals: Mapping[str, tuple[float, float]],
) -> None:
    tally, frames = scorer.total(), scorer.frames
    true_px, marked_px = tally.confusion.sum(axis=1), tally.confusion.sum(axis=0)
    by_class, curves = cases_by_class(frames), object_curves(frames)
    by_threshold = {"Precision": curves.precision, "Recall": curves.recall, "F1": curves.f1}
    _write_frames(path.with_name(FRAMES_FILE), frames)
    write_page(
        path,
        "evaluation.html",
        title=title,
        frames=len(frames),
        frames_file=FRAMES_FILE,
        groups=len({frame.sample.group for frame in frames}),
        not_litter=sorted(frames[0].sample.not_litter),
        tally=tally,
        counts=tally.counts(),
        metrics={key: METRICS[key] for key in METRICS if key in summary},
        summary=summary,
        intervals=intervals,
        by_class=by_class,
        failures=[[_failure(*pair) for pair in _gravest(one)] for one in by_class],
        classes=scorer.classes,
        shown=np.flatnonzero(true_px + marked_px),
        true_px=true_px,
        class_scores=tally.class_scores(),
        precision_chart=_chart("Recall", curves.recall, {"Precision": curves.precision}),
        threshold_chart=_chart("Threshold", curves.thresholds, by_threshold),
    )


def object_curves(frames: Sequence[ScoredFrame]) -> Curves:
    """Matching is greedy by score, so dropping the lowest scorers changes no other match."""
    cases = [case for frame in frames for case in frame.cases]
    found = np.sort([one.detection.score for one in cases if one.detection and one.label])
    false = np.sort([one.detection.score for one in cases if one.detection and not one.label])
    truths = len(cases) - len(false)
    thresholds = np.unique(np.concatenate([found, false]))
    thresholds = thresholds[:: len(thresholds) // CURVE_POINTS + 1]
    hits = len(found) - np.searchsorted(found, thresholds)
    detections = hits + len(false) - np.searchsorted(false, thresholds)
    return Curves(
        thresholds, hits / detections, hits / (truths or np.nan), 2 * hits / (truths + detections)
    )


def _chart(across: str, x: Floats, lines: Mapping[str, Floats]) -> str:
    """As SVG."""
    with rc_context(CHART_STYLE):
        figure = Figure((4.6, 3), layout="constrained")
        axes = figure.add_subplot(xlabel=across, xlim=(0, 1.02), ylim=(0, 1.02))
        for name, y in lines.items():
            axes.plot(x, y, label=name, marker="." if len(x) < 20 else "")
        axes.legend(loc="lower left")
        figure.savefig(
            svg := io.StringIO(), format="svg", transparent=True, metadata={"Date": None}
        )
    return svg.getvalue()


def _gravest(cases: ClassCases) -> list[tuple[ScoredFrame, Case]]:
    """Of each kind of failure in turn: the surest detections, and the largest missed labels."""

    def gravity(pair: tuple[ScoredFrame, Case]) -> float:
        _, case = pair
        return case.detection.score if case.detection else case.instances[0].region.area

    kinds = (
        sorted((one for one in cases.failures if one[1].verdict == kind), key=gravity, reverse=True)
        for kind in FAILURES
    )
    chosen = list(filter(None, chain.from_iterable(zip_longest(*kinds))))[:FAILURES_SHOWN]
    return sorted(chosen, key=lambda pair: FAILURES.index(pair[1].verdict))


def _failure(frame: ScoredFrame, case: Case) -> Failure:
    """Every label and result in the crop is drawn, since a neighbour often explains a failure."""
    truth, result = frame.sample.truth(), frame.result
    corners = np.array([one.region.box for one in case.instances])
    first, last = corners[:, :2].min(axis=0), (corners[:, :2] + corners[:, 2:]).max(axis=0)
    box = Box(*first.tolist(), *(last - first).tolist())
    crop = crop_around(frame.sample.image(), box, CROP_SIDE_PX)
    for instances, colour_bgr in ((truth.instances, LABEL_BGR), (result.litter, RESULT_BGR)):
        for one in instances:
            mask = one.region.full_mask(truth.width, truth.height).view(np.uint8) * 255
            shown = (crop_around(mask, box, CROP_SIDE_PX) > 127).view(np.uint8)
            contours, _ = cv2.findContours(shown, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
            cv2.polylines(crop, contours, True, colour_bgr, 1, cv2.LINE_AA)
    label, found = case.label, case.detection
    if found and not label:
        # Such as the fish that was taken for litter.
        under = (
            one
            for one in truth.instances
            if 2 * one.region.overlap(found.region) > found.region.area
        )
        label = next(under, None)
    return Failure(
        case.verdict,
        as_jpeg(crop),
        truth.label(label) if label else "",
        f"{result.label(found)} {found.score:.2f}" if found else "",
        frame.sample.name,
    )


def _write_frames(path: Path, frames: Sequence[ScoredFrame]) -> None:
    verdicts = get_args(Verdict)
    rows = (
        [
            as_text(frame.sample.name),
            as_text(frame.sample.group),
            *map(frame.count, verdicts),
            frame.harmed,
            as_text("; ".join(case.class_name for case in frame.cases if case.label)),
            as_text(
                "; ".join(
                    f"{frame.result.label(one)} {one.score:.2f}" for one in frame.result.litter
                )
            ),
        ]
        for frame in frames
    )
    write_rows(path, ["file", "scene", *verdicts, "harmed", "labels", "results"], rows)
