from dataclasses import replace

import numpy as np
import pytest

from litter_lab.datasets.load import load_dataset
from litter_lab.datasets.relabel import relabel
from litter_lab.research.taco_scores import TacoScores, paper_score
from litter_perception.segmentation import Segmentation
from painted_site import instance, write_site

CLASSES = ("background", "crate", "star")
CORNER = np.pad(np.ones((5, 5)), ((0, 235), (0, 315)))


@pytest.fixture
def dataset(tmp_path):
    site = replace(load_dataset(write_site(tmp_path, 1)), not_litter=frozenset())
    return relabel([site], {"animal": "star"})[0]


def scored(dataset, *detections):
    instances = tuple(
        instance(mask, 1 + int(np.argmax(scores[1:])), class_scores=scores)
        for mask, scores in detections
    )
    return TacoScores(dataset, [Segmentation(320, 240, CLASSES, instances)])


def test_scores_follow_equation_1_and_count_animals_as_background():
    found = instance(CORNER, 1, class_scores=[0.1, 0.5, 0.3, 0.1])
    result = Segmentation(320, 240, (*CLASSES, "animal"), (found,), frozenset({"animal"}))
    scores = [paper_score(name, found, result) for name in ("class", "litter", "ratio")]
    assert scores == pytest.approx([0.5, 0.8, 2.5], rel=1e-3)


def test_the_class_score_ranks_sure_litter_of_unsure_class_below_a_false_alarm(dataset):
    truth = dataset.samples[0].class_mask()
    hits = (truth == 1, [0, 0.55, 0.45]), (truth == 2, [0, 0.45, 0.55])
    table = scored(dataset, *hits, (CORNER, [0.3, 0.7, 0])).table()
    assert table["TACO-1"] == pytest.approx({"class": 200 / 3, "litter": 100, "ratio": 100})
    assert table["TACO-2"]["class"] == pytest.approx((50 + 100) / 2)


def test_confusion_has_false_alarms_in_the_first_column_and_misses_in_the_first_row(dataset):
    truth = dataset.samples[0].class_mask()
    misnamed, unsure = (truth == 1, [0.01, 0, 0.99]), (truth == 2, [0.2, 0, 0.8])
    counts, _ = scored(dataset, misnamed, unsure, (CORNER, [0.01, 0.99, 0])).confusion(10)
    assert counts.tolist() == [[0, 0, 1], [1, 0, 0], [0, 1, 0]]
