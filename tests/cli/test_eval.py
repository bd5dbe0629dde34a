import json
from itertools import islice

import pytest

from command_line import litter
from litter_lab.recordings.bags import BagReader, BagWriter
from litter_lab.recordings.images import read_grey_image, save_image
from litter_perception.configuration import load_configuration
from litter_perception.errors import InputError


def metrics(folder):
    return json.loads((folder / "scores.json").read_text())["metrics"]


@pytest.fixture
def own_labels(short_dive, tmp_path):
    """The sonar model's own masks for every fourth ping, which it must match exactly."""
    labels = tmp_path / "labels"
    litter("segment", short_dive, "--sensor", "sonar", "--no-overlays", "--out", labels)
    for mask in labels.glob("masks/*.png"):
        if int(mask.stem) % 4:
            mask.unlink()
    return labels


def test_a_bag_is_scored_on_its_labelled_frames(short_dive, own_labels, tmp_path):
    scoring = ["eval", short_dive, "--labels", own_labels, "--sensor", "sonar"]
    litter(*scoring, "--out", tmp_path / "exact", "--require", "miou>=1")
    assert metrics(tmp_path / "exact")["frames"] == 11

    for mask in own_labels.glob("masks/*.png"):
        save_image(mask, read_grey_image(mask)[::-1])
    against = ["--against", tmp_path / "exact"]
    table = litter(*scoring, "--out", tmp_path / "bad", *against, "--require", "miou>=1", status=3)
    assert table.index("exact: debris on") < table.index("bad: debris on")
    assert metrics(tmp_path / "bad")["litter_iou"] < 0.3
    assert (tmp_path / "bad/report.html").is_file()


def test_labels_of_frames_that_the_bag_lacks_are_refused(short_dive, own_labels):
    (own_labels / "masks/000000.png").rename(own_labels / "masks/000999.png")
    with pytest.raises(InputError, match="no frame '000999'"):
        litter("eval", short_dive, "--labels", own_labels, "--sensor", "sonar")


def test_targets_are_scored_against_the_truth_beside_the_bag(short_dive, tmp_path):
    litter("eval", short_dive, "camera:=none", "--out", tmp_path / "out")
    rows = len((short_dive / "truth.csv").read_text().splitlines()) - 1
    scores = metrics(tmp_path / "out")
    # What only the sonar saw is to be inspected, and does not count as found.
    assert (scores["true_objects"], scores["recall"]) == (rows, 0)


def test_misspelt_metric_cannot_pass(tmp_path):
    sheet = {"format_version": 1, "title": "run", "metrics": {"miou": 0.9}}
    (tmp_path / "scores.json").write_text(json.dumps(sheet))
    litter("eval", tmp_path, "--require", "miou>=0.8")
    assert "moiu was not measured" in litter("eval", tmp_path, "--require", "moiu>=0.8", status=3)


def test_newer_scores_are_refused_by_name(tmp_path):
    (tmp_path / "scores.json").write_text('{"format_version": 2}')
    with pytest.raises(InputError, match="has format 2"):
        litter("eval", tmp_path)


def test_shipped_sonar_model_holds_its_figure(data):
    floors = "--require", "miou>=0.735", "--require", "object_f1>=0.93"
    litter("eval", data / "fls", "--split", "paper_split/test", *floors)


def test_scores_never_replace_their_labels(short_dive, own_labels):
    with pytest.raises(InputError, match="holds the input"):
        litter("eval", short_dive, "--labels", own_labels, "--out", own_labels, "--overwrite")


def test_a_recorded_run_is_scored_with_its_dropped_pings(short_dive, own_labels, tmp_path):
    litter("replay", short_dive, "camera:=none", "--no-video", "--out", tmp_path / "replayed")
    for name, last_kept in ("whole", 41), ("dropping", 19):
        with (
            BagReader(short_dive) as inputs,
            BagReader(tmp_path / "replayed") as outputs,
            BagWriter(tmp_path / name) as bag,
        ):
            results = islice(outputs.records(["/litter/sonar/segmentation"]), last_kept + 1)
            for record in [*inputs.records(["/sonar/image"]), *results]:
                # Two sonars, so that only the recorded settings tell which one was in use.
                for topic in {record.topic.replace("/sonar/image", one) for one in ("/a", "/b")}:
                    bag.write_serialized(topic, record.typename, record.data, record.log_ns)
        settings = load_configuration(["sonar:=/b"]).as_params_file()
        (tmp_path / name / "params.yaml").write_text(settings, "utf-8")
        scoring = ["--recorded", "--labels", own_labels, "--sensor", "sonar"]
        litter("eval", tmp_path / name, *scoring, "--out", tmp_path / f"{name}-scores")
    assert metrics(tmp_path / "whole-scores")["litter_iou"] == 1
    dropping = metrics(tmp_path / "dropping-scores")
    assert (dropping["pixel_precision"], dropping["frames"]) == (1, 11)
    assert 0 < dropping["pixel_recall"] < 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("dive --labels labels.json --truth truth.csv", "give one of them"),
        ("dive --labels labels.json --sweep", "not a recording"),
        ("dive --truth truth.csv --stride 3", "without --split, --stride"),
        ("labels.json --split test", "has no split 'test'"),
        ("dive.MP4", "score it with --labels"),
        ("pairs", "choose one with --split"),
    ],
)
def test_an_option_that_is_missing_or_would_be_ignored_is_named(
    tmp_path, monkeypatch, words, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "labels.json").touch()
    (tmp_path / "pairs/test/reference").mkdir(parents=True)
    with pytest.raises(InputError, match=cause):
        litter("eval", *words.split())
