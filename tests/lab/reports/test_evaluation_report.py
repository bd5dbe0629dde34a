import csv
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve

from litter_lab.datasets.load import load_dataset
from litter_lab.evaluation.failures import Case, ScoredFrame
from litter_lab.evaluation.scores import Scorer
from litter_lab.recordings.images import save_image
from litter_lab.reports.evaluation import object_curves, write_evaluation_report
from litter_perception.segmentation import Box, Instance, Region

MARKUP = '"><img src=x onerror=alert(1)><script>document.title="run"</script> & garrafão'
NAME = "=<b>dive & co.png"
CAN, TIRE, FISH = 1, 2, 3


def detection(score, x=0, class_index=CAN):
    region = Region(Box(x, 0, 10, 10), np.ones((10, 10), bool))
    return Instance(region, class_index, score, np.eye(4)[class_index])


def test_precision_and_recall_by_threshold_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    scores, hit = rng.random(60).round(1), rng.random(60) < 0.6
    label = detection(1)
    cases = [Case("found", "can", label, detection(score)) for score in scores[hit]]
    cases += [Case("missed", "can", label, None)] * len(cases)
    cases += [Case("false_find", "can", None, detection(score)) for score in scores[~hit]]
    curves = object_curves([ScoredFrame(None, None, cases)])
    precision, recall, thresholds = precision_recall_curve(hit, scores)
    np.testing.assert_allclose(curves.thresholds, thresholds)
    np.testing.assert_allclose(curves.precision, precision[:-1])
    np.testing.assert_allclose(curves.recall, recall[:-1] / 2)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """A can is found, one tire is called a can and one missed, and a lone fish is called a can."""
    folder = tmp_path_factory.mktemp("report")
    labelled = {NAME: (CAN, TIRE, TIRE), "fish.png": (FISH,)}
    detected = {NAME: (detection(0.9), detection(0.8, 20)), "fish.png": (detection(0.7),)}
    for name, classes in labelled.items():
        mask = np.zeros((64, 64), np.uint8)
        for place, index in enumerate(classes):
            mask[:10, 20 * place : 20 * place + 10] = index
        save_image(folder / "images" / name, mask * 60)
        save_image(folder / "masks" / name, mask)
    (folder / "labels.json").write_text('["background", "can", "tire", "fish"]')
    scorer = Scorer(dataset := load_dataset(folder))
    for sample in dataset.samples:
        scorer.add(sample, replace(sample.truth(), instances=detected[sample.name]))
    write_evaluation_report(folder / "report.html", MARKUP, scorer, scorer.summary(), {})
    return folder / "report.html"


def test_every_frame_is_listed_with_its_name_as_text(report):
    with report.with_name("frames.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
        assert header[2:7] == ["found", "wrong_class", "missed", "false_find", "harmed"]
        assert rows == [
            [f"'{NAME}", f"'{NAME[:-4]}", *"11100", "can; tire; tire", "can 0.90; can 0.80"],
            ["fish.png", "fish", *"00011", "", "can 0.70"],
        ]


@pytest.mark.parametrize("width", [1280, 390])
def test_the_worst_class_leads_to_its_failures(browser, report, width):
    page, complaints = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(report.as_uri())
    assert page.inner_text("h1") == MARKUP
    assert "Clean frames with a false find\n1 of 1" in page.inner_text(".tiles")
    worst = page.locator("#objects tr", has_text="worst")
    assert worst.inner_text().split() == ["tire", "worst", *"20110"]
    worst.get_by_role("link").click()
    assert page.locator("section:target figcaption").all_inner_texts() == [
        f"Wrong class\ntire\ncan 0.80\n{NAME}",
        f"Missed\ntire\nno match\n{NAME}",
    ]
    assert "False find\nfish\ncan 0.70" in page.inner_text("#class-2")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    assert page.evaluate("document.querySelector('#objects').scrollWidth") <= width
    assert not complaints
