"""Scores an adaptation by cross-validation, beside the model that would run without it."""

from collections.abc import Sequence
from dataclasses import replace

from litter_lab.adaptation.outcome import Outcome
from litter_lab.adaptation.site import Site
from litter_lab.datasets.clean import CleanSample
from litter_lab.datasets.dataset import Dataset, Sample
from litter_lab.datasets.litter_classes import is_living
from litter_lab.training.camera.threshold import SHOWN, choose_threshold, predict, scores_at
from litter_perception.camera.model import CameraModel
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.frame import Frame
from litter_perception.segmentation import Segmentation

FEW_FRAMES = 20


class Trial:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._folds: dict[Sample, int] = {}
        self._before: dict[Sample, Segmentation] = {}
        self._after: dict[Sample, Segmentation] = {}

    def add(self, fold: int, sample: Sample, rival: CameraSegmenter) -> None:
        self._folds[sample] = fold
        self._before[sample] = self._judged(sample, rival(Frame(sample.image())))

    def score_fold(self, fold: int, model: CameraModel) -> None:
        """`model` must have been fitted without that fold."""
        samples = [one for one, number in self._folds.items() if number == fold]
        for sample, result in zip(samples, predict(model, self._dataset(samples)), strict=True):
            self._after[sample] = self._judged(sample, result)

    def choose_threshold(self) -> tuple[float, dict[str, float]]:
        return choose_threshold(self._dataset(list(self._after)), list(self._after.values()))

    def outcome(self, rival: str, threshold: float, notes: Sequence[str]) -> Outcome:
        before, after = (
            scores_at(self._dataset(list(results)), list(results.values()), least)
            for results, least in ((self._before, 0), (self._after, threshold))
        )
        truths = [sample.truth() for sample in self._folds]
        objects = sum(len(truth.litter) for truth in truths)
        empty = sum(not truth.litter for truth in truths)
        living = sum(is_living(truth.label(one)) for truth in truths for one in truth.instances)
        littered = f"{objects} objects in {len(truths) - empty} frames"
        bases = littered, littered, f"{empty} frames without litter", f"{living} animals and plants"
        advice = []
        if empty < FEW_FRAMES:
            advice.append("Too few frames show no litter to judge false alarms; add --clean.")
        if after["object_f1"] <= before["object_f1"]:
            advice.append(f"On these frames it does no better than '{rival}'.")
        return Outcome(
            len(truths),
            rival,
            {text: (before[name], after[name]) for name, text in SHOWN.items()},
            threshold,
            dict(zip(SHOWN.values(), bases, strict=True)),
            (*notes, *advice),
        )

    def _dataset(self, samples: Sequence[Sample]) -> Dataset:
        return replace(self._site.labelled, samples=tuple(samples))

    def _judged(self, sample: Sample, result: Segmentation) -> Segmentation:
        """A find that lies mostly where nobody looked is neither right nor wrong."""
        if not self._site.is_partly_judged or isinstance(sample, CleanSample):
            return result
        known = [one.region for one in sample.truth().instances]
        judged = (
            one
            for one in result.instances
            if 2 * sum(map(one.region.overlap, known)) >= one.region.area
        )
        return replace(result, instances=tuple(judged))
