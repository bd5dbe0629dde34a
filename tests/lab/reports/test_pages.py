import csv
import html
import os
import re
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
from litter_lab.replay.targets_csv import write_targets_csv
from litter_lab.reports.crops import as_jpeg
from litter_lab.reports.dive import Dive, Story, write_dive_report
from litter_lab.reports.evaluation import object_curves, write_evaluation_report
from litter_lab.reports.timeline import SensorTimeline
from litter_perception.fusion.target import Target
from litter_perception.segmentation import Box, Instance, Region

MARKUP = '=1+1,"><img src=x onerror=alert(1)><script>document.title="run"</script> & garrafão'
MAGENTA = np.full((64, 64, 3), (255, 0, 255), np.uint8)


def target(number, label, position_m):
    zero = np.zeros(3)
    return Target(
        id=number,
        label=label,
        label_scores={label: 1.0},
        score=0.9,
        handling="collect",
        position_m=np.array(position_m, float),
        covariance_m2=np.diag([0.01, 0.04, 0.09]),
        extent_m=np.array([0.3, 0.1, 0.05]),
        axis=zero,
        bearing_origin_m=zero,
        bearing=zero,
        position_in_vehicle_m=zero,
        seen_by_camera=True,
        seen_by_sonar=False,
        first_seen_ns=1_700_000_000_050_000_000,
        last_seen_ns=1_700_000_001_000_000_000,
    )


TARGETS = (target(2, MARKUP, [1, -2, 3]), target(1, "can", [np.nan] * 3))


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


def test_dive_report_shows_its_crops_and_keeps_labels_as_text(tmp_path, browse):
    story = Story({"camera": SensorTimeline()}, {(2, "camera"): as_jpeg(MAGENTA)}, False, MARKUP, 0)
    dive = Dive(MARKUP, TARGETS, story, [MARKUP], {"models": {MARKUP: "0"}})
    write_dive_report(tmp_path / "report.html", dive)
    dom, screenshot = browse(tmp_path / "report.html")
    assert [html.unescape(one) for one in re.findall('class="label">(.*?)<', dom)] == [
        MARKUP,
        "can",
    ]
    assert "<script" not in dom
    assert all(source.startswith("data:") for source in re.findall('<img [^>]*src="(.*?)"', dom))
    assert "range unknown" in dom
    assert magenta_pixels(screenshot) == pytest.approx(72 * 72, rel=0.05)


def test_report_of_a_dive_that_saw_nothing_says_so(tmp_path):
    story = Story({"sonar": SensorTimeline()}, {}, has_video=False)
    write_dive_report(tmp_path / "report.html", Dive("empty", (), story, [], {}, truth=[]))
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "None was confirmed." in page
    assert not re.search(r"\b(nan|inf)\b", page)


def test_targets_csv_keeps_labels_as_text_and_leaves_an_unknown_range_empty(tmp_path):
    write_targets_csv(tmp_path / "targets.csv", TARGETS, "odom")
    with (tmp_path / "targets.csv").open(encoding="utf-8", newline="") as file:
        unranged, placed = csv.DictReader(file)
    assert list(placed)[:7] == ["id", "label", "handling", "score", "x", "y", "z"]
    assert (placed["label"], placed["y"], placed["sigma_z"]) == (f"'{MARKUP}", "-2.000", "0.300")
    assert placed["first_seen"] == "1700000000.050000000"
    assert (unranged["id"], unranged["x"], unranged["sigma_x"]) == ("1", "", "")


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
