"""The TACO paper's results: mask AP under its three scores, and its confusion matrices."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from litter_lab.datasets.dataset import Dataset
from litter_lab.datasets.seen import picture_key, read_seen
from litter_lab.evaluation.average_precision import MaskAP
from litter_lab.evaluation.matching import match_by_score
from litter_lab.progress import progress
from litter_lab.research.paper.settings import PaperSettings
from litter_perception.arrays import Array, Floats
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.trained.config import open_camera_model
from litter_perception.errors import InputError
from litter_perception.frame import Frame
from litter_perception.segmentation import Instance, Segmentation

LOWEST_SCORE = 0.01
EPSILON = 1e-4
CONFUSION_IOU = 0.5

# Equation 1, from the probabilities of the litter classes and that of all else.
SCORES: dict[str, Callable[[Floats, float], float]] = {
    "class": lambda litter, background: float(litter.max()),
    "litter": lambda litter, background: 1 - background,
    "ratio": lambda litter, background: float(litter.max()) / (background + EPSILON),
}


def paper_score(name: str, instance: Instance, result: Segmentation) -> float:
    """Animals, plants and the vehicle count as background."""
    is_litter = np.array([one not in result.not_litter for one in result.classes[1:]])
    chances = instance.class_scores.astype(float)
    return SCORES[name](chances[1:][is_litter], chances[0] + chances[1:][~is_litter].sum())


@dataclass(frozen=True)
class TacoScores:
    dataset: Dataset
    results: Sequence[Segmentation]
    """One for each sample, with low scorers too."""

    @classmethod
    def of_model(cls, dataset: Dataset, settings: CameraSettings) -> "TacoScores":
        if PaperSettings.of_model(settings.model):
            raise InputError("the model 'paper' has no background probability to score with")
        if settings.model != "zero_shot" and not settings.model.lower().endswith(".onnx"):
            seen = read_seen(open_camera_model(settings.model).path)
            if shared := sum(picture_key(sample) in seen for sample in dataset.samples):
                raise InputError(
                    f"'{settings.model}' was fitted or tuned on {shared} of these "
                    f"{len(dataset.samples)} pictures; score it on the test part of its own split"
                )
        everything = settings.model_copy(update={"threshold": LOWEST_SCORE})
        segmenter = CameraSegmenter(everything, prepare=True)
        samples = progress(dataset.samples, "Segmenting", leave=False)
        return cls(dataset, [segmenter(Frame(sample.image())) for sample in samples])

    @property
    def shares_classes(self) -> bool:
        """Whether the model names litter as the data set does, which TACO-10 needs."""
        model = self.results[0]
        return set(model.classes) - model.not_litter <= set(self.dataset.classes)

    def average_precision(self, score: str, *, by_class: bool) -> float:
        precision = MaskAP()
        for truth, result in self._pairs():
            precision.add(
                truth.width,
                truth.height,
                [(one.region, one.class_index if by_class else 1) for one in truth.litter],
                [
                    (
                        one.region,
                        self._index(one, result) if by_class else 1,
                        paper_score(score, one, result),
                    )
                    for one in result.litter
                ],
            )
        return precision.value()

    def table(self) -> dict[str, dict[str, float]]:
        """Table I, in per cent."""
        tasks = {"TACO-1": False}
        if self.shares_classes and len(self.dataset.classes) > 2:
            tasks[f"TACO-{len(self.dataset.classes) - 1}"] = True
        return {
            task: {one: 100 * self.average_precision(one, by_class=by_class) for one in SCORES}
            for task, by_class in tasks.items()
        }

    def confusion(self, min_ratio: float) -> tuple[Array, tuple[str, ...]]:
        """Objects as `[predicted][true]`, as in Figure 9, and the names of the rows."""
        names = self.dataset.classes if self.shares_classes else self.results[0].classes
        counts = np.zeros((len(names), len(self.dataset.classes)), int)
        for truth, result in self._pairs():
            sure = [one for one in result.litter if paper_score("ratio", one, result) > min_ratio]
            matches = match_by_score(sure, truth.litter, CONFUSION_IOU)
            for one in sure:
                true_index = matches[one].class_index if one in matches else 0
                counts[names.index(result.label(one)), true_index] += 1
            for one in set(truth.litter) - set(matches.values()):
                counts[0, one.class_index] += 1
        return counts, names

    def _index(self, instance: Instance, result: Segmentation) -> int:
        return self.dataset.classes.index(result.label(instance))

    def _pairs(self) -> Iterator[tuple[Segmentation, Segmentation]]:
        return zip((one.truth() for one in self.dataset.samples), self.results, strict=True)
