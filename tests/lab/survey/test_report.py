"""The dive's report in a real browser."""

import re

import numpy as np
import pytest

from litter_lab.recordings.video import VideoWriter
from litter_lab.survey.model import Dropout, SensorSummary, TruthScores
from surveys import MARKUP, item, write_folder

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 667}
SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll(".chart > *:not(svg, .crowded)")]
    .map((one) => one.getBoundingClientRect().height))"""


@pytest.fixture
def show(browser):
    """The page may not fail, be blocked, or ask for anything."""
    pages, faults = [], []

    def show(folder, viewport=LAPTOP):
        url, page = (folder.path / "report.html").as_uri(), browser.new_page(viewport=viewport)
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda one: one.url.startswith((url, "data:")) or page.asked.append(one))
        page.asked = []
        page.goto(url)
        assert not page.asked
        return page

    yield show
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture(scope="module")
def dive(tmp_path_factory):
    path = tmp_path_factory.mktemp("dive")
    with VideoWriter(path / "dive.mp4", 10) as video:
        for _ in range(30):
            video.write(np.zeros((48, 64, 3), np.uint8))
    items = [
        item(1, (4, 1, 2), MARKUP, status="collected", outcome_s=75, first_video_s=0.4),
        item(2, (6, -1, 2), "net", handling="hazard"),
        item(3, (8, 0, 2), status="collected"),
        item(4, (9, 0, 2), status="rejected"),
    ]
    settings = {
        "fusion": {"label_table": "/home/someone/table.yaml", "altitude_topic": "/dvl/range"}
    }
    run = {
        "settings": settings,
        "input": {"bag": "/home/someone/dive7", "topics": {"sonar": "/a/b"}},
    }
    return write_folder(
        path,
        items,
        run | {"models": {"/home/someone/model": "0"}},
        name=MARKUP,
        z_down=True,
        end_s=90,
        track_m=[(0, 0), (10, 0)],
        sensors={"camera": SensorSummary(detections=[(0, 1), (80, 2)]), "sonar": SensorSummary()},
        dropouts=[
            Dropout(sensor="sonar", cause="nothing came from it", spans_s=[(0, 90)]),
            Dropout(sensor="camera", cause="it was dark", spans_s=[(0, 12)]),
        ],
    )


@pytest.mark.parametrize("viewport", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_page_is_legible_and_leads_from_a_target_to_its_moment(dive, show, viewport):
    page = show(dive, viewport)
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
    assert page.evaluate(SMALLEST_TEXT) >= 11
    assert page.locator("#target-1 .label").inner_text() == MARKUP
    handling = page.locator("#target-2 .handling")
    assert "keep clear" in handling.inner_text()
    box = handling.bounding_box()
    assert 0 <= box["x"] < box["x"] + box["width"] <= viewport["width"]

    # X is north and Y east, and the vehicle goes north: starboard is on the right.
    starboard, port = (page.locator(f'.pin[href="#target-{id}"]').bounding_box() for id in (1, 2))
    assert (starboard["x"] > port["x"], starboard["y"] > port["y"]) == (True, True)

    for link, moment_s in (("#target-1 img", 1.25), ('#target-1 [data-name="First seen"] a', 0.45)):
        page.locator(link).click()
        page.wait_for_function("() => document.querySelector('video').readyState >= 2")
        assert page.locator("video").evaluate("one => one.currentTime") == pytest.approx(moment_s)
        page.get_by_role("button", name="Close").click()
    assert {one.url.rpartition("/")[2] for one in page.asked} <= {"dive.mp4"}


def test_outcomes_and_dropouts_are_stated_at_the_top_and_no_folder_is(dive, show):
    page = show(dive)
    tiles = " ".join(page.locator(".tiles").inner_text().split())
    assert re.match(r"Found 3 .*Collected 2 Left behind 1 Rejected 1 Hazards 1", tiles)
    assert page.locator("#target-1 .outcome").inner_text().split() == ["collected", "at", "1:15.0"]
    assert page.locator("#notices li").all_inner_texts() == [
        "The sonar, for the whole dive: nothing came from it.",
        "The camera, from 0.0 to 12.0 s: it was dark.",
    ]
    source = page.content()
    assert "someone" not in source
    assert all(kept in source for kept in ("table.yaml", "dive7", "/dvl/range", "/a/b"))


def test_three_thousand_targets_can_be_filtered_paged_and_reached_from_the_map(tmp_path, show):
    places_m = np.random.default_rng(0).uniform(0, 300, (3000, 3)).tolist()
    items = [item(id, at, "metal" if id % 100 else "glass") for id, at in enumerate(places_m, 1)]
    page = show(write_folder(tmp_path, items))
    shown = page.locator("#targets tbody tr:not([hidden])")
    assert shown.count() == 100
    page.locator("#more").click()
    assert shown.count() == 200
    assert page.locator("#targets th").first.bounding_box()["y"] == pytest.approx(0, abs=1)
    page.locator(".filter input").fill("glass")
    assert shown.count() == 30

    numbered = page.locator(".pin:not(.crowded)")
    assert 50 < numbered.count() < 400
    for _ in range(6):
        page.locator('[data-zoom="2"]').click()
    assert numbered.count() > 2950
    for viewport, id in ((LAPTOP, 2777), (PHONE, 2888)):
        page.set_viewport_size(viewport)
        page.locator(f'.pin[href="#target-{id}"]').click()
        page.locator(f"#target-{id}").wait_for()
        assert 0 <= page.locator(f"#target-{id}").bounding_box()["y"] < viewport["height"]


def test_report_of_a_dive_that_saw_nothing_says_so(tmp_path):
    truth = TruthScores(objects=[], recall=None, precision=None, median_error_m=None)
    write_folder(tmp_path, [], sensors={"sonar": SensorSummary()}, truth=truth, end_s=0)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "None was confirmed." in page
    assert not re.search(r"\b(nan|inf)\b", page)
