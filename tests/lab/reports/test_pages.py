import html
import os
import shutil
import subprocess
from dataclasses import replace

import cv2
import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve

from litter_lab.datasets.load import load_dataset
from litter_lab.evaluation.scores import Outcome, Scorer
from litter_lab.recordings.images import save_image
from litter_lab.reports.evaluation import object_curves, write_evaluation_report
from litter_perception.segmentation import Box, Instance, Region

MARKUP = '=1+1,"><img src=x onerror=alert(1)><script>document.title="run"</script> & garrafão'
MAGENTA = np.full((64, 64, 3), (255, 0, 255), np.uint8)


@pytest.fixture
def browse(tmp_path):
    """Gives a page's DOM and screenshot, and fails if the browser had to block anything."""
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on the PATH")

    def browse(page):
        options = [
            *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
            *("--disable-background-networking", "--disable-component-update"),
            *("--enable-logging=stderr", "--window-size=1280,2600", "--dump-dom"),
            f"--user-data-dir={tmp_path / 'profile'}",
            f"--screenshot={tmp_path / 'page.png'}",
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
        ]
        shown = subprocess.run([chromium, *options, page.as_uri()], capture_output=True, check=True)
        assert b":CONSOLE" not in shown.stderr
        return shown.stdout.decode(), cv2.imread(str(tmp_path / "page.png"))

    return browse


def magenta_pixels(screenshot):
    return np.count_nonzero(np.abs(screenshot - MAGENTA[0, 0].astype(int)).sum(axis=2) < 20)


def detection(score):
    return Instance(Region(Box(0, 0, 4, 4), np.ones((4, 4), bool)), 1, score, np.array([0, 1.0]))


def test_precision_and_recall_by_threshold_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    scores, hit = rng.random(60).round(1), rng.random(60) < 0.6
    found, false = (tuple(map(detection, scores[which])) for which in (hit, ~hit))
    curves = object_curves([Outcome(None, found, false, missed=found, labels=())])
    precision, recall, thresholds = precision_recall_curve(hit, scores)
    np.testing.assert_allclose(curves.thresholds, thresholds)
    np.testing.assert_allclose(curves.precision, precision[:-1])
    np.testing.assert_allclose(curves.recall, recall[:-1] / 2)


def test_evaluation_report_shows_a_miss_and_a_false_alarm_under_their_file_name(tmp_path, browse):
    name, mask = "<b>dive & co.png", np.zeros((64, 64), np.uint8)
    mask[30:50, 30:50] = 1
    save_image(tmp_path / "set/images" / name, MAGENTA)
    save_image(tmp_path / "set/masks" / name, mask)
    (tmp_path / "set/labels.json").write_text('["background", "can"]')
    dataset = load_dataset(tmp_path / "set")
    scorer, (sample,) = Scorer(dataset), dataset.samples
    scorer.add(sample, replace(sample.truth(), instances=(detection(0.8),)))
    page = tmp_path / "report.html"
    write_evaluation_report(page, MARKUP, scorer, scorer.summary(), scorer.intervals())
    dom, screenshot = browse(page)
    assert dom.count(html.escape(name)) == 2
    assert "can 0.80" in dom
    assert "<script" not in dom
    assert magenta_pixels(screenshot) > 2 * 150 * 150
