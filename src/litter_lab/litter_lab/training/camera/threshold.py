"""Chooses a model's threshold on frames that it was not fitted on."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from litter_lab.datasets.dataset import Dataset
from litter_lab.evaluation.scores import Scorer
from litter_perception.camera.model import CameraModel, Hints
from litter_perception.segmentation import Segmentation

THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)
USUAL_THRESHOLD = 0.7
MAX_FALSE_ALARM_RATE = 0.2
FALSE_ALARM_COST = 0.25
SHOWN = {
    "litter_iou": "litter IoU",
    "object_f1": "object F1",
    "false_alarm_rate": "false alarms",
    "harm_rate": "harm",
}


def predict(model: CameraModel, dataset: Dataset) -> list[Segmentation]:
    """Every candidate, however low its score."""
    results = []
    for sample in dataset.samples:
        image = sample.image()
        candidates = model.look(image, Hints()).candidates
        height, width = image.shape[:2]
        results.append(Segmentation(width, height, model.classes, candidates, model.not_litter))
    return results


def scorer_at(dataset: Dataset, results: list[Segmentation], threshold: float) -> Scorer:
    scorer = Scorer(dataset)
    for sample, result in zip(dataset.samples, results, strict=True):
        kept = tuple(one for one in result.instances if one.score >= threshold)
        scorer.add(sample, replace(result, instances=kept))
    return scorer


def scores_at(dataset: Dataset, results: list[Segmentation], threshold: float) -> dict[str, float]:
    return scorer_at(dataset, results, threshold).total().litter_scores()


def choose_threshold(
    dataset: Dataset, results: list[Segmentation]
) -> tuple[float, dict[str, float]]:
    """The best for IoU and F1 with few false alarms, and the scores there.

    A few scenes cannot tell thresholds apart, so the fewer there are, the nearer it stays to usual.
    """
    scores = {threshold: scores_at(dataset, results, threshold) for threshold in THRESHOLDS}
    scenes = len({sample.group for sample in dataset.samples})

    def worth(threshold: float) -> float:
        iou, f1, alarms, _ = np.nan_to_num([scores[threshold][name] for name in SHOWN])
        doubt = 4 * (threshold - USUAL_THRESHOLD) ** 2 / scenes**0.5
        return (iou + f1) / 2 - FALSE_ALARM_COST * max(0, alarms - MAX_FALSE_ALARM_RATE) - doubt

    best = max(THRESHOLDS, key=worth)
    return best, scores[best]


def describe_scores(scores: Mapping[str, float]) -> str:
    known = [f"{text} {scores[name]:.2f}" for name, text in SHOWN.items() if scores[name] >= 0]
    return ", ".join(known)
