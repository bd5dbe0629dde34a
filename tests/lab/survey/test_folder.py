import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
import shapely

from command_line import litter
from litter_lab.survey.comparison import compare
from litter_lab.survey.folder import SurveyFolder
from litter_lab.survey.model import SensorSummary
from litter_perception.errors import InputError
from surveys import DUBROVNIK, MAGENTA, MARKUP, item, rows, write_folder

RELEASED = Path(__file__).with_name("release_0.1")
KML = {"": "http://www.opengis.net/kml/2.2"}


@pytest.fixture
def folder(tmp_path):
    grasp = {"grasp_m": (1, 2, -3), "grasp_width_m": 0.06}
    items = [
        item(1, (0, 111.1, -3), kind="bottle", **grasp),
        item(2, (1, -2, -3), MARKUP, status="collected", outcome_s=41.5),
        item(3),
        item(4, (5, 5, -3), status="merged"),
    ]
    seen = shapely.box(0, 0, 10, 10).difference(shapely.box(4, 4, 6, 6))
    return write_folder(
        tmp_path / "result",
        items,
        georeference=DUBROVNIK,
        track_m=[(0, 0), (0, 10)],
        sensors={"camera": SensorSummary(seen_wkt=seen.wkt)},
        handlings={"plastic": "collect", "net": "hazard"},
    )


def features(folder):
    return json.loads((folder.path / "targets.geojson").read_text())["features"]


def test_table_keeps_its_first_columns_labels_as_text_and_unknowns_empty(folder):
    bottle, markup, unplaced, _ = rows(folder.path / "targets.csv")
    assert list(bottle)[:22] == list(rows(RELEASED / "targets.csv")[0])
    assert (bottle["kind"], bottle["category"], bottle["depth"]) == (
        "plastic bottle",
        "G6",
        "8.000",
    )
    assert (bottle["first_seen"], bottle["utc"]) == ("1700000000.050000000", "2023-11-14T22:13:20Z")
    assert (markup["label"], markup["y"], markup["sigma_z"]) == (f"'{MARKUP}", "-2.000", "0.100")
    assert (markup["outcome"], markup["outcome_s"]) == ("collected", "41.5")
    assert (unplaced["x"], unplaced["latitude"], unplaced["duration_s"]) == ("", "", "2.0")
    assert (folder.path / unplaced["picture"]).read_bytes() == MAGENTA


def test_geojson_has_each_placed_find_the_track_and_the_area_seen(folder):
    bottle, _, track, seen = features(folder)
    assert bottle["geometry"]["coordinates"] == pytest.approx([18.08, 42.651], abs=1e-6)
    assert bottle["properties"]["sigma_horizontal_m"] == 0.5
    assert track["geometry"]["type"] == "LineString"
    (polygon,) = shapely.geometry.shape(seen["geometry"]).geoms
    assert (polygon.exterior.is_ccw, polygon.interiors[0].is_ccw) == (True, False)
    assert seen["properties"]["area_m2"] == 96


def test_kml_shows_pictures_and_keeps_labels_as_text(folder):
    bottle, markup, *_ = ElementTree.parse(folder.path / "targets.kml").findall(".//Placemark", KML)
    longitude, latitude = bottle.findtext("Point/coordinates", None, KML).split(",")
    assert (float(longitude), float(latitude)) == pytest.approx((18.08, 42.651), abs=1e-6)
    assert '<img src="pictures/1-camera.jpg">' in bottle.findtext("description", None, KML)
    assert markup.findtext("name", None, KML) == f"2 {MARKUP}"
    assert "<script" not in markup.findtext("description", None, KML)


def test_review_changes_every_output_but_never_the_models_answer(folder):
    answer = (folder.path / "survey.json").read_bytes()
    folder.decide(1, "relabel", "net")
    folder.decide(2, "reject")
    SurveyFolder(folder.path).write_outputs()
    net, rejected, *_ = rows(folder.path / "targets.csv")
    assert [
        net[name] for name in ("label", "model_label", "handling", "grasp_width", "review")
    ] == [*("net", "plastic", "hazard", "", "relabelled")]
    assert rejected["outcome"] == "rejected"
    assert [one["properties"].get("label") for one in features(folder)] == ["net", None, None]
    assert "The model said plastic" in (folder.path / "report.html").read_text("utf-8")
    assert (folder.path / "survey.json").read_bytes() == answer


def test_undo_takes_back_one_verdict_at_a_time(folder):
    folder.decide(2, "reject")
    assert folder.decide(2, "confirm").status == "collected"
    assert folder.decide(2, "undo").status == "rejected"
    assert folder.decide(2, "undo") == folder.survey.items[1]


@pytest.mark.parametrize(
    ("verdict", "cause"),
    [
        ((9, "confirm"), "no target 9"),
        ((1, "eat"), "got 'eat'"),
        ((1, "relabel", " "), "needs a label"),
        ((1, "undo"), "no verdict"),
    ],
)
def test_bad_verdict_is_refused_and_not_stored(folder, verdict, cause):
    with pytest.raises(InputError, match=cause):
        folder.decide(*verdict)
    assert not (folder.path / "review.json").exists()


def test_other_folder_or_damaged_survey_is_refused(folder, tmp_path):
    with pytest.raises(InputError, match="is no result"):
        SurveyFolder(tmp_path)
    (folder.path / "survey.json").write_text('{"format_version": 1, "name": "x", "items": [{}]}')
    with pytest.raises(InputError, match=r"damaged at 'items\.0\.id'"):
        SurveyFolder(folder.path)


def test_result_of_the_first_release_opens_whole_and_can_be_reviewed(tmp_path):
    path = shutil.copytree(RELEASED, tmp_path / "old")
    before, folder = rows(path / "targets.csv"), SurveyFolder(path)
    first = folder.items()[0]
    assert folder.picture(first.id, "sonar").startswith(b"\xff\xd8")
    assert first.video_s == pytest.approx(first.time_s - 1)
    folder.decide(first.id, "confirm")
    folder.write_outputs()
    after = rows(path / "targets.csv")
    assert [{name: row[name] for name in before[0]} for row in after] == before
    assert (path / "report-0.1.html").read_bytes() == (RELEASED / "report.html").read_bytes()
    assert SurveyFolder(path).picture(first.id, "sonar") == folder.picture(first.id, "sonar")


def only(comparison):
    return [[one.id for one in run.only] for run in comparison.runs]


def test_comparison_names_the_runs_what_only_one_found_and_the_settings_that_differ(tmp_path):
    for name, threshold, items in (
        ("monday", 0.5, [item(1, (0, 0, 0)), item(2, (4, 0, 0))]),
        ("tuesday", 0.7, [item(5, (9, 0, 0)), item(6, (0.1, 0, 0), "glass")]),
    ):
        settings = {"camera_segmenter": {"threshold": threshold, "tiles": 1}}
        write_folder(tmp_path / name / "result", items, {"settings": settings})
    paths = tmp_path / "monday/result", tmp_path / "tuesday/result"
    assert only(compare(*paths)) == [[2], [5]]
    assert litter("compare", *paths, "--out", tmp_path / "out").splitlines()[:3] == [
        "camera_segmenter.threshold: 0.5 in monday/result, 0.7 in tuesday/result",
        "found by both: 1",
        "only in monday/result: 1",
    ]
    assert (tmp_path / "out/report.html").read_text("utf-8").count("data:image/jpeg") == 4


def test_items_without_positions_are_matched_by_where_and_when_they_were_in_the_picture(tmp_path):
    def sliding(id, start_s, left):
        return item(
            id, trail=[(start_s + t, left, t / 4, left + 0.1, t / 4 + 0.2) for t in range(3)]
        )

    write_folder(tmp_path / "a", [sliding(1, 0, 0.1), sliding(2, 0, 0.6)], frame_id="")
    write_folder(tmp_path / "b", [sliding(1, 0.1, 0.61), sliding(2, 9, 0.1)], frame_id="")
    assert only(compare(tmp_path / "a", tmp_path / "b")) == [[1], [2]]


def test_two_dives_are_matched_on_the_earth_whatever_their_frames(tmp_path):
    write_folder(tmp_path / "a", [item(1, (10, 0, 0)), item(2, (0, 10, 0))], georeference=DUBROVNIK)
    later = {"first_seen_ns": 18 * 10**17, "last_seen_ns": 18 * 10**17}
    turned = DUBROVNIK.model_copy(update={"heading_deg": 0})
    write_folder(tmp_path / "b", [item(7, (10, 0.5, 0), **later)], georeference=turned)
    assert only(compare(tmp_path / "a", tmp_path / "b")) == [[1], []]
