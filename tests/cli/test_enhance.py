import cv2
import numpy as np
import pytest

from command_line import litter
from litter_lab.recordings.images import read_image, save_image
from litter_lab.recordings.video import VideoWriter
from litter_perception.errors import InputError, LitterError


@pytest.fixture
def stills(tmp_path):
    picture = cv2.resize(np.random.default_rng(0).integers(0, 90, (6, 8, 3), np.uint8), (64, 48))
    save_image(tmp_path / "raw/a.jpg", picture)
    save_image(tmp_path / "raw/b.png", picture + np.uint8([8, 14, 2]))
    return tmp_path / "raw"


def test_stills_are_unrelated_unless_called_a_sequence(stills, tmp_path):
    litter("enhance", stills / "b.png", "--out", tmp_path / "one")
    litter("enhance", stills, "--out", tmp_path / "all")
    litter("enhance", stills, "--sequence", "--out", tmp_path / "film")
    one, among, in_film = (read_image(tmp_path / name / "b.png") for name in ("one", "all", "film"))
    assert np.array_equal(one, among)
    assert not np.array_equal(one, in_film)


def test_a_video_gives_numbered_pictures(stills, tmp_path):
    with VideoWriter(tmp_path / "dive.mp4", 10) as video:
        for _ in range(2):
            video.write(read_image(stills / "b.png"))
    litter("enhance", tmp_path / "dive.mp4", "--model", "classical", "--out", tmp_path / "out")
    assert sorted(path.name for path in tmp_path.glob("out/*.png")) == ["000000.png", "000001.png"]


def test_a_broken_picture_is_counted_and_the_rest_written(stills, tmp_path):
    (stills / "a.jpg").write_bytes(b"not a picture")
    assert "skipped 1" in litter("enhance", stills, "enhancer:=none", "--out", tmp_path / "out")
    assert np.array_equal(read_image(tmp_path / "out/b.png"), read_image(stills / "b.png"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--model", "clahe"], "no enhancer 'clahe'"), (["--samples", "900"], "'samples' .*900")],
)
def test_a_bad_option_is_named_and_leaves_nothing(stills, tmp_path, options, cause):
    with pytest.raises(LitterError, match=cause):
        litter("enhance", stills, *options, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("model", ["realtime", "puie"])
def test_a_trained_and_fine_tuned_folder_runs(stills, tmp_path, model):
    for raw in stills.iterdir():
        save_image(tmp_path / "reference" / raw.name, read_image(raw))
    options = ["--model", model, "--width", 4, "--steps", 1, "--photos", stills]
    litter("train", "enhancer", tmp_path, *options, "--out", tmp_path / "first", "--terms", "Mine.")
    tuning = ["--from", tmp_path / "first", "--steps", 2]
    assert "Mine." in litter("train", "enhancer", tmp_path, *tuning, "--out", tmp_path / "model")
    litter(
        "enhance", stills, f"enhancer:={tmp_path}/model", "device:=torch", "--out", tmp_path / "out"
    )
    assert read_image(tmp_path / "out/a.png").std() > read_image(stills / "a.jpg").std()
    in_place = ["--model", tmp_path / "model", "--out", tmp_path / "model", "--overwrite"]
    with pytest.raises(InputError, match="holds the input"):
        litter("enhance", stills, *in_place)


@pytest.mark.parametrize("naming", [["--topic", "/bow"], ["camera:=/bow"]])
def test_a_named_camera_must_be_in_the_bag(short_dive, tmp_path, naming):
    with pytest.raises(InputError, match="on /bow"):
        litter("enhance", short_dive, *naming, "--out", tmp_path / "out")
