from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from sklearn.metrics import jaccard_score

from litter_lab.datasets.coco import encode_region
from litter_lab.datasets.dataset import Dataset, Sample
from litter_lab.evaluation.average_precision import MaskAP
from litter_lab.evaluation.scores import Scorer
from litter_perception.segmentation import Box, Instance, Region, Segmentation

CLASSES = ("background", "trash_metal", "trash_fishing_gear", "animal")
NOT_LITTER = frozenset({"animal"})
SIDE = 40


@dataclass(frozen=True, eq=False)
class Labelled(Sample):
    labels: Segmentation

    def truth(self):
        return self.labels


def frame(*objects, classes=CLASSES):
    """Objects are (box, class index, score)."""
    instances = tuple(
        Instance(Region(Box(*box), np.ones(box[:1:-1], bool)), index, score, np.zeros(len(classes)))
        for box, index, score in objects
    )
    return Segmentation(SIDE, SIDE, classes, instances, NOT_LITTER)


def score(pairs, groups=None):
    scorer = Scorer(Dataset(CLASSES, NOT_LITTER, ()))
    for number, (truth, result) in enumerate(pairs):
        group = str(groups[number] if groups else number)
        scorer.add(Labelled(str(number), Path(), group, CLASSES, NOT_LITTER, truth), result)
    return scorer


def random_pairs(count):
    random = np.random.default_rng(3)
    pairs = []
    for _ in range(count):
        boxes = random.integers([0, 0, 8, 8], [20, 20, 18, 18], (random.integers(0, 4), 4))
        truths = [(tuple(box.tolist()), int(random.integers(1, 3)), 1.0) for box in boxes]
        guesses = [
            (tuple((box + random.integers(0, 3, 4)).tolist()), index, random.random())
            for box, index, _ in truths
            for _ in range(random.integers(0, 3))
        ]
        pairs.append((frame(*truths), frame(*guesses)))
    return pairs


def test_hand_worked_frames():
    can, crab = ((0, 0, 10, 10), 1, 1.0), ((20, 20, 10, 10), 3, 1.0)
    summary = score(
        [
            # A match at IoU 0.5, and a duplicate that may not match again.
            (frame(can), frame(((0, 0, 10, 5), 2, 0.9), ((0, 0, 10, 4), 1, 0.8))),
            # IoU 0.2 is a miss and a false detection.
            (frame(can), frame(((0, 0, 10, 2), 1, 0.9))),
            # Exactly half of the crab is marked.
            (frame(crab), frame(((20, 20, 10, 5), 1, 0.9))),
            (frame(crab), frame(crab)),
        ]
    ).summary()
    assert summary["litter_iou"] == pytest.approx((50 + 20) / (200 + 50))
    assert summary["object_f1"] == pytest.approx(2 * 1 / (2 + 4))
    assert summary["false_alarm_rate"] == 0.5
    assert summary["harm_rate"] == 0.5


def test_miou_agrees_with_scikit_learn():
    pairs = random_pairs(20)
    true, marked = (
        np.concatenate([one.class_mask().ravel() for one in side])
        for side in zip(*pairs, strict=True)
    )
    expected = jaccard_score(true, marked, average="macro")
    assert score(pairs).summary()["miou"] == pytest.approx(expected)


def test_mask_ap_agrees_with_pycocotools():
    pairs = random_pairs(30)
    truths, detections = (
        [
            {
                **encode_region(one.region, SIDE, SIDE),
                **{"id": 100 * number + place + 1, "image_id": number},
                **{"category_id": one.class_index, "score": one.score},
            }
            for number, segmentation in enumerate(side)
            for place, one in enumerate(segmentation.instances)
        ]
        for side in zip(*pairs, strict=True)
    )
    labels = COCO()
    labels.dataset = {
        "info": {},
        "images": [{"id": number, "width": SIDE, "height": SIDE} for number in range(30)],
        "categories": [{"id": 1}, {"id": 2}],
        "annotations": truths,
    }
    labels.createIndex()
    oracle = COCOeval(labels, labels.loadRes(detections), "segm")
    oracle.evaluate()
    oracle.accumulate()
    oracle.summarize()
    assert 0.1 < oracle.stats[0] < 0.9
    assert score(pairs).summary()["class_mask_ap"] == pytest.approx(oracle.stats[0])


def test_weighting_a_frame_equals_repeating_it():
    pairs, weights = random_pairs(8), np.array([2, 0, 1, 3, 0, 1, 1, 2])
    weighted, repeated = MaskAP(), MaskAP()
    for (truth, result), weight in zip(pairs, weights, strict=True):
        for ap in [weighted] + [repeated] * weight:
            ap.add(
                SIDE,
                SIDE,
                [(one.region, 1) for one in truth.instances],
                [(one.region, 1, one.score) for one in result.instances],
            )
    assert weighted.value(weights) == pytest.approx(repeated.value())


def test_zero_shot_classes_are_scored_as_trashcan_materials():
    box, other = (0, 0, 10, 10), (20, 0, 10, 10)
    truth = frame((box, 2, 1.0), (other, 1, 1.0), ((0, 20, 5, 5), 3, 1.0))
    result = frame((box, 1, 0.9), (other, 2, 0.9), classes=("background", "rope", "metal"))
    assert score([(truth, result)]).summary()["miou"] == 1


def test_intervals_resample_videos_not_frames():
    can = frame(((0, 0, 10, 10), 1, 1.0))
    pairs = [(can, can)] * 20 + [(can, frame())] * 20
    by_video = score(pairs, ["found"] * 20 + ["missed"] * 20).intervals()["object_recall"]
    by_frame = score(pairs).intervals()["object_recall"]
    assert by_video == (0, 1)
    # The binomial interval of 20 in 40.
    assert by_frame == pytest.approx((0.35, 0.65), abs=0.03)
