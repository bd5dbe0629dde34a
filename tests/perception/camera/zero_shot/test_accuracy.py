"""Floors for the default model, a find or two under what it reaches. No test frame is used."""

from litter_lab.datasets.load import load_dataset
from litter_lab.evaluation.matching import match_by_score
from litter_lab.evaluation.scores import Scorer
from litter_lab.simulator.true_masks import CAMERA_LABELS, camera_masks
from litter_perception.frame import Frame


def scores_on(segmenter, folder, stride):
    dataset = load_dataset(folder, "val")
    scorer, spared = Scorer(dataset), []
    for sample in dataset.samples[::stride]:
        result = segmenter(Frame(sample.image()))
        scorer.add(sample, result)
        spared += [result.label(one) for one in result.instances if one not in result.litter]
    return scorer.total().litter_scores(), spared


def test_deep_sea_litter(segmenter, data):
    scores, spared = scores_on(segmenter, data / "trashcan", 12)
    assert scores["object_f1"] > 0.32
    assert scores["litter_iou"] > 0.12
    assert scores["harm_rate"] == 0
    assert "vehicle" in spared


def test_litter_on_land(segmenter, data):
    scores, _ = scores_on(segmenter, data / "taco", 10)
    assert scores["object_f1"] > 0.55
    assert scores["litter_iou"] > 0.55


def test_nature_holds_animals_and_no_litter(segmenter, data):
    scores, spared = scores_on(segmenter, data / "nature", 12)
    assert scores["false_alarm_rate"] <= 0.1
    assert spared.count("animal") >= 2


def test_simulated_litter(segmenter, dive):
    matched = found = true = 0
    for time_s in (7, 17, 27, 37):
        truth = camera_masks(dive, time_s, {kind: kind for kind in CAMERA_LABELS}).instances
        litter = segmenter(Frame(dive.image(time_s))).litter
        matched += len(match_by_score(litter, truth))
        found, true = found + len(litter), true + len(truth)
    assert matched / found >= 0.65
    assert matched / true >= 0.45
