"""`litter transplant` as users run it: in batch, and by hand in a real browser."""

import json
import re
import shutil
import signal
import subprocess
import sys
from functools import partial
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from litter_cli.commands import transplant
from litter_lab.datasets.coco_writer import LABELS_FILE
from litter_lab.datasets.load import load_dataset
from painted_site import write_clean, write_site

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def served(tmp_path):
    labels = write_site(tmp_path / "litter", 2) / LABELS_FILE
    labels.write_text(labels.read_text().replace("crate", MARKUP))
    arguments = [labels, write_clean(tmp_path / "clean", 2), "--by-hand", "--out", tmp_path / "out"]
    command = [sys.executable, "-m", "litter_cli", "transplant", *arguments]
    # A shell starts background jobs with Ctrl-C ignored, and their children inherit that.
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c
    ) as process:
        yield process, re.search(r"http://\S+", process.stdout.readline())[0]
        process.kill()


@pytest.fixture
def page():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("no Chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET).new_page()


def test_an_object_is_picked_dragged_rotated_scaled_and_saved(served, page, tmp_path):
    process, url = served
    page.goto(url)
    page.get_by_role("button", name=MARKUP).first.click()
    canvas = page.locator("canvas").bounding_box()
    page.mouse.move(canvas["x"] + 160, canvas["y"] + 120)
    page.mouse.down()
    page.mouse.move(canvas["x"] + 90, canvas["y"] + 150, steps=5)
    page.mouse.up()
    page.get_by_label("Rotate").fill("90")
    page.get_by_label("Size").fill("120")
    page.get_by_label("Match the water").uncheck()
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Saved 000000.jpg").wait_for()
    page.wait_for_function("() => scene.getContext('2d').getImageData(90, 195, 1, 1).data[0] > 200")
    assert page.locator("#label option").all_inner_texts() == ["all", MARKUP]

    process.send_signal(signal.SIGINT)
    assert process.wait(10) == 0
    (sample,) = load_dataset(tmp_path / "out").samples
    (crate,) = sample.truth().instances
    # The 60 x 44 crate, doubled and stood on end around (90, 150).
    assert crate.region.box == pytest.approx((46, 90, 88, 120), abs=1.5)
    assert sample.image()[195, 90] == pytest.approx((30, 30, 220), abs=10)


def test_a_wrong_address_or_scene_is_refused_and_nothing_is_saved(served, tmp_path):
    _, url = served
    opener = build_opener(ProxyHandler({}))
    scene = {"background": 0, "objects": [], "match_water": True}
    for address, body, status in [
        (url.rsplit("/", 2)[0] + "/save", scene, 404),
        (url + "save", scene | {"background": 7}, 404),
        (url + "save", scene | {"objects": [{"cutout": 0}]}, 400),
    ]:
        with pytest.raises(HTTPError) as refusal:
            opener.open(address, json.dumps(body).encode())
        assert refusal.value.code == status
    assert not (tmp_path / "out" / "images").exists()


def test_a_batch_is_coco_whose_masks_lie_on_the_pasted_litter(tmp_path):
    litter, clean = write_site(tmp_path / "litter", 2), write_clean(tmp_path / "clean", 2)
    transplant.command(litter, clean, tmp_path / "out", count=5)
    samples = load_dataset(tmp_path / "out").samples
    assert len(samples) == 5
    for sample in samples:
        truth, image = sample.truth(), sample.image().astype(int)
        assert {truth.label(one) for one in truth.instances} == {"crate"}
        red, labelled = image[..., 2] > image[..., 1], sample.class_mask() > 0
        assert (red & labelled).sum() / (red | labelled).sum() > 0.75
