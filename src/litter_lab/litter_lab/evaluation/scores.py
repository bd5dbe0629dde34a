"""Scores segmentations against labels."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from litter_lab.datasets.dataset import Dataset, Sample
from litter_lab.datasets.litter_classes import is_living
from litter_lab.evaluation.average_precision import MaskAP
from litter_lab.evaluation.class_map import OTHER_LITTER, dataset_class
from litter_lab.evaluation.failures import Case, ScoredFrame
from litter_lab.evaluation.matching import match_by_score
from litter_lab.evaluation.tally import Tally
from litter_perception.arrays import Array, Floats, Mask
from litter_perception.errors import InputError
from litter_perception.segmentation import Instance, Segmentation

RESAMPLES = 1000
HARMED_SHARE = 0.5


class Scorer:
    """Takes one frame at a time. A metric with nothing to count is NaN."""

    def __init__(self, dataset: Dataset, class_map: Mapping[str, str] | None = None) -> None:
        self.classes = (*dataset.classes, OTHER_LITTER)
        """The confusion matrix's axes. The last is for litter that the data set has no name for."""
        self.frames: list[ScoredFrame] = []
        self._dataset = dataset
        self._class_map = class_map or {}
        self._group_counts: dict[str, Floats] = {}
        self._litter_ap, self._class_ap = MaskAP(), MaskAP()
        self._litter_classes = np.array(
            [
                index and name not in dataset.not_litter
                for index, name in enumerate(dataset.classes)
            ],
            dtype=bool,
        )

    def add(self, sample: Sample, result: Segmentation) -> None:
        truth = sample.truth()
        if (truth.width, truth.height) != (result.width, result.height):
            raise InputError(
                f"{sample.name} is {result.width}x{result.height}, "
                f"but its labels are {truth.width}x{truth.height}"
            )
        matches = match_by_score(result.litter, truth.litter)
        scored_as = self._scored_as(result)
        tally = self._tally(truth, result, scored_as, len(matches))
        cases = tuple(self._cases(truth, result, scored_as, matches))
        # A ping's coarse echoes would be most of what is kept.
        kept = replace(result, sonar=None)
        self.frames.append(ScoredFrame(sample, kept, cases, int(tally.harmed)))
        counts = tally.vector()
        self._group_counts[sample.group] = self._group_counts.get(sample.group, 0) + counts
        self._litter_ap.add(
            truth.width,
            truth.height,
            [(one.region, 1) for one in truth.litter],
            [(one.region, 1, one.score) for one in result.litter],
        )
        self._class_ap.add(
            truth.width,
            truth.height,
            [(one.region, one.class_index) for one in truth.litter],
            [(one.region, int(scored_as[one.class_index]), one.score) for one in result.litter],
        )

    def total(self) -> Tally:
        return Tally.from_vector(np.sum(list(self._group_counts.values()), axis=0))

    def summary(self) -> dict[str, float]:
        return self._metrics(self.total(), np.ones(len(self.frames)))

    def intervals(self, resamples: int = RESAMPLES) -> dict[str, tuple[float, float]]:
        """95% bootstrap intervals over videos or scenes; none can be given from a single one."""
        groups = {name: index for index, name in enumerate(self._group_counts)}
        if len(groups) < 2:
            return {}
        counts = np.stack(list(self._group_counts.values()))
        frame_groups = [groups[frame.sample.group] for frame in self.frames]
        chances = np.full(len(groups), 1 / len(groups))
        draws = [
            self._metrics(Tally.from_vector(weights @ counts), weights[frame_groups])
            for weights in np.random.default_rng(0).multinomial(len(groups), chances, resamples)
        ]
        intervals = {}
        for name in draws[0]:
            values = [draw[name] for draw in draws if not np.isnan(draw[name])]
            if values:
                low, high = np.percentile(values, [2.5, 97.5])
                intervals[name] = float(low), float(high)
        return intervals

    def _metrics(self, tally: Tally, frame_weights: Array) -> dict[str, float]:
        ious = tally.class_scores()["iou"][:-1]
        return {
            "miou": _mean_of_known(ious),
            "litter_class_miou": _mean_of_known(ious[self._litter_classes]),
            **tally.litter_scores(),
            "mask_ap": self._litter_ap.value(frame_weights),
            "class_mask_ap": self._class_ap.value(frame_weights),
        }

    def _scored_as(self, result: Segmentation) -> Array:
        """For each of the model's classes, its index in `self.classes`."""
        indices = [0]
        for name in result.classes[1:]:
            unnamed = self.classes[0] if name in result.not_litter else OTHER_LITTER
            known = dataset_class(name, self._dataset.classes, self._class_map)
            indices.append(self.classes.index(known or unnamed))
        return np.array(indices)

    def _cases(
        self,
        truth: Segmentation,
        result: Segmentation,
        scored_as: Array,
        matches: Mapping[Instance, Instance],
    ) -> Iterator[Case]:
        for detection in result.litter:
            index = scored_as[detection.class_index]
            if (label := matches.get(detection)) is None:
                yield Case("false_find", self.classes[index], None, detection)
            else:
                # A class that the model has no name for cannot be named wrongly.
                is_wrong = index != label.class_index and label.class_index in scored_as
                yield Case(
                    "wrong_class" if is_wrong else "found", truth.label(label), label, detection
                )
        for label in truth.litter:
            if label not in matches.values():
                yield Case("missed", truth.label(label), label, None)

    def _tally(
        self, truth: Segmentation, result: Segmentation, scored_as: Array, matches: int
    ) -> Tally:
        # To a model that only looks for litter, a fish is background.
        true_as = np.array(
            [
                0 if name in truth.not_litter and index not in scored_as else index
                for index, name in enumerate(truth.classes)
            ]
        )
        side = len(self.classes)
        cells = (true_as * side)[truth.class_mask()] + scored_as[result.class_mask()]
        true_litter, marked = _litter_pixels(truth), _litter_pixels(result)
        living = [one.region for one in truth.instances if is_living(truth.label(one))]
        return Tally(
            confusion=np.bincount(cells.ravel(), minlength=side * side).reshape(side, side),
            shared_litter_px=int(np.count_nonzero(true_litter & marked)),
            true_litter_px=int(np.count_nonzero(true_litter)),
            marked_litter_px=int(np.count_nonzero(marked)),
            matches=matches,
            truths=len(truth.litter),
            detections=len(result.litter),
            clean_frames=not truth.litter,
            alarmed_frames=not truth.litter and bool(result.litter),
            living=len(living),
            harmed=sum(marked[one.box.slices][one.mask].mean() >= HARMED_SHARE for one in living),
        )


def _litter_pixels(segmentation: Segmentation) -> Mask:
    pixels = np.zeros((segmentation.height, segmentation.width), bool)
    for instance in segmentation.litter:
        pixels[instance.region.box.slices] |= instance.region.mask
    return pixels


def _mean_of_known(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if known.size else float("nan")
