"""COCO's mask AP. pycocotools matches; the sum is ours, so that frames can be weighted."""

import contextlib
import io
from collections.abc import Iterable

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from litter_lab.datasets.coco import Json, encode_region
from litter_perception.arrays import Array, Floats
from litter_perception.segmentation import Region

RECALL_STEPS = np.linspace(0, 1, 101)


class MaskAP:
    """Collects frames. Give every object the same category for class-agnostic AP."""

    def __init__(self) -> None:
        self._images: list[Json] = []
        self._truths: list[Json] = []
        self._detections: list[Json] = []
        self._curves: list[_Curve] | None = None

    def add(
        self,
        width: int,
        height: int,
        truths: Iterable[tuple[Region, int]],
        detections: Iterable[tuple[Region, int, float]],
    ) -> None:
        """One frame's regions, each with its category and, if detected, its rank score."""
        frame = len(self._images)
        self._images.append({"id": frame, "width": width, "height": height})
        self._curves = None
        scored_truths = [(region, category, 1.0) for region, category in truths]
        for annotations, objects in (self._truths, scored_truths), (self._detections, detections):
            for region, category, score in objects:
                keys = {"id": len(annotations) + 1, "image_id": frame, "category_id": category}
                annotations.append({**keys, "score": score, **encode_region(region, width, height)})

    def value(self, frame_weights: Array | None = None) -> float:
        """The mean over categories and IoUs 0.5 to 0.95; a weight counts its frame that often."""
        if self._curves is None:
            self._curves = self._match()
        weights = np.ones(len(self._images)) if frame_weights is None else frame_weights
        areas = [area for curve in self._curves if (area := curve.area(weights)) is not None]
        return float(np.mean(areas)) if areas else float("nan")

    def _match(self) -> list["_Curve"]:
        categories = sorted({truth["category_id"] for truth in self._truths})
        with contextlib.redirect_stdout(io.StringIO()):
            evaluation = COCOeval(
                self._coco(self._truths, categories),
                self._coco(self._detections, categories),
                "segm",
            )
            evaluation.params.areaRng = evaluation.params.areaRng[:1]
            evaluation.evaluate()
        frames = [frame for frame in evaluation.evalImgs if frame]
        return [
            _Curve([frame for frame in frames if frame["category_id"] == category])
            for category in categories
        ]

    def _coco(self, annotations: list[Json], categories: list[int]) -> COCO:
        coco = COCO()
        coco.dataset = {
            "images": self._images,
            "annotations": annotations,
            "categories": [{"id": category} for category in categories],
        }
        coco.createIndex()
        return coco


class _Curve:
    """One category's detections in rank order, with their hits at each IoU."""

    def __init__(self, frames: list[Json]) -> None:
        scores = np.concatenate([frame["dtScores"] for frame in frames])
        order = np.argsort(-scores, kind="stable")
        ids = [frame["image_id"] for frame in frames]
        self._hits = np.concatenate([frame["dtMatches"] for frame in frames], axis=1)[:, order] > 0
        self._detection_frames = np.repeat(ids, [len(frame["dtIds"]) for frame in frames])[order]
        self._truth_frames = np.repeat(ids, [len(frame["gtIds"]) for frame in frames])

    def area(self, frame_weights: Floats) -> float | None:
        truths = frame_weights[self._truth_frames].sum()
        if not truths:
            return None
        weights = frame_weights[self._detection_frames]
        found = np.cumsum(self._hits * weights, axis=1)
        precision = found / np.maximum(np.cumsum(weights), 1)
        precision = np.pad(precision, ((0, 0), (0, 1)))
        envelope = np.maximum.accumulate(precision[:, ::-1], axis=1)[:, ::-1]
        sampled = [
            best[np.searchsorted(recall, RECALL_STEPS)]
            for best, recall in zip(envelope, found / truths, strict=True)
        ]
        return float(np.mean(sampled))
