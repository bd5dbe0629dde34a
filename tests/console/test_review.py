"""`litter review` in real browsers."""

import csv
import json

import numpy as np
import pytest

from console.serving import MARKUP, Server, fits_its_width
from litter_lab.recordings.video import VideoWriter
from litter_lab.reports.crops import as_jpeg
from litter_lab.survey import layout
from litter_lab.survey.folder import SurveyFolder, save_survey
from litter_lab.survey.model import Georeference, Item, Picture, Survey
from painted_site import seabed

expect = pytest.importorskip("playwright.sync_api").expect

FINDS = 12


@pytest.fixture
def result(tmp_path):
    seen = {"label": "plastic", "model_label": "plastic", "handling": "collect", "score": 0.8}
    seen["sigma_m"] = seen["extent_m"] = (0.1, 0.1, 0.1)
    items = [
        Item(
            id=n, position_m=(n, 0, 0), time_s=n, video_s=n, pictures={"camera": Picture()}, **seen
        )
        for n in range(1, FINDS + 1)
    ]
    tie = dict.fromkeys(Georeference.model_fields, 0) | {"anchor_m": (0, 0), "latitude_deg": 43}
    survey = Survey(
        name=MARKUP,
        frame_id="odom",
        items=items,
        classes=("plastic", "rope"),
        handlings={"plastic": "collect", "rope": "hazard"},
        georeference=tie,
    )
    crops = {
        layout.picture_file(one.id, "camera"): as_jpeg(seabed(one.id, 64, 64)) for one in items
    }
    save_survey(tmp_path, survey, crops)
    SurveyFolder(tmp_path).write_outputs()
    with VideoWriter(tmp_path / layout.VIDEO_FILE, 1) as video:
        for _ in range(FINDS + 1):
            video.write(np.zeros((36, 64, 3), np.uint8))
    return tmp_path


def rows(result):
    with (result / layout.TARGETS_FILE).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_finds_are_judged_by_keyboard_and_the_exports_follow_even_after_a_kill(result, open_page):
    with Server("review", result, "--port", 0) as server:
        page, phone = open_page(server.url), open_page(server.url, 360, 740)
        expect(page.get_by_role("heading", name="#1 plastic")).to_be_visible()
        # No key waits for the server. The fourth is a slip, and is taken back.
        page.keyboard.type("cx2xucl")
        page.get_by_label("New label for #5").fill(MARKUP)
        page.keyboard.press("Enter")
        expect(phone.get_by_text(f"{FINDS - 5} of {FINDS} to judge")).to_be_visible()
        expect(phone.get_by_role("listitem").nth(4)).to_contain_text(MARKUP)
        assert fits_its_width(phone)
        page.reload()
        expect(page.get_by_role("heading", name="#6 plastic")).to_be_visible()
        page.wait_for_function("() => video.readyState > 1 && video.currentTime === 6")
        page.wait_for_function("() => crops.querySelector('img').naturalWidth === 64")
        page.keyboard.press("x")
        expect(page.get_by_text("#6 rejected")).to_be_visible()

    expect(page.get_by_role("alert")).to_contain_text("No link")
    page.keyboard.press("x")
    expect(page.get_by_text("#7 was not rejected")).to_be_visible()
    with Server("review", result, "--port", server.port) as server:
        expect(page.get_by_role("alert")).to_be_hidden()
        expect(page.get_by_text("Exports up to date")).to_be_visible()
        assert rows(result)[5]["review"] == "rejected"
        page.keyboard.type("c" * (FINDS - 6))
        expect(page.get_by_text(f"0 of {FINDS} to judge")).to_be_visible()
        assert server.ctrl_c() == 0

    assert [(one["label"], one["handling"], one["review"]) for one in rows(result)] == [
        ("plastic", "collect", "confirmed"),
        ("plastic", "collect", "rejected"),
        ("rope", "hazard", "relabelled"),
        ("plastic", "collect", "confirmed"),
        (MARKUP, "inspect", "relabelled"),
        ("plastic", "collect", "rejected"),
        *[("plastic", "collect", "confirmed")] * (FINDS - 6),
    ]
    assert {one["model_label"] for one in rows(result)} == {"plastic"}
    features = json.loads((result / layout.GEOJSON_FILE).read_text())["features"]
    assert "rope" in [one["properties"].get("label") for one in features]
    assert "rope" in (result / layout.REPORT_FILE).read_text()
