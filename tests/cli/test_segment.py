import json
import subprocess
import sys

import numpy as np
import pytest
from pycocotools.coco import COCO

from command_line import litter
from litter_lab.datasets.mask_folder import FLS_CLASSES
from litter_lab.recordings.images import read_grey_image, save_image
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.settings import DiveSettings
from litter_lab.simulator.true_masks import camera_masks
from litter_perception.errors import InputError, SettingsError


def test_pings_give_masks_that_pycocotools_agrees_with(short_dive, tmp_path):
    litter("segment", short_dive, "--sensor", "sonar", "--out", tmp_path / "out")
    assert tuple(json.loads((tmp_path / "out/labels.json").read_text())) == (
        *FLS_CLASSES,
        "unknown",
    )
    coco = COCO(tmp_path / "out/detections.json")
    assert [image["file_name"] for image in coco.imgs.values()] == [
        f"{number:06d}.png" for number in range(42)
    ]
    assert len(coco.anns) > 42
    for annotation in coco.anns.values():
        name = coco.imgs[annotation["image_id"]]["file_name"]
        marked = read_grey_image(tmp_path / "out/masks" / name)[coco.annToMask(annotation) > 0]
        assert np.mean(marked == annotation["category_id"]) > 0.9
        assert 0.7 <= annotation["measurement"]["range_m"] <= 5


def test_prompts_become_the_classes_and_empty_frames_are_listed(tmp_path):
    dive = Dive(DiveSettings(approach="tire", duration_s=10, width=480, height=270))
    save_image(tmp_path / "in/pneu é.JPG", dive.image(4))
    save_image(tmp_path / "in/dark.png", np.zeros((27, 48, 3), np.uint8))
    out = tmp_path / "out"
    litter("segment", tmp_path / "in", "--prompt", "a tire", "a shoe, old", "--out", out)
    labels = json.loads((out / "labels.json").read_text())
    assert labels[:3] == ["background", "a tire", "a shoe, old"]
    names = {image["file_name"] for image in COCO(out / "detections.json").imgs.values()}
    assert names == {"dark.png", "pneu é.JPG"}
    marked = read_grey_image(out / "masks/pneu é.png") == 1
    true = camera_masks(dive, 4).class_mask() > 0
    assert (marked & true).sum() / (marked | true).sum() > 0.6


def test_an_excerpt_of_a_bag_is_written_as_yolo_that_scores_as_found(short_dive, tmp_path):
    excerpt = ["--start", 1, "--end", 3, "--stride", 2, "--format", "yolo"]
    litter("segment", short_dive, "--sensor", "sonar", *excerpt, "--out", tmp_path / "out")
    numbers = sorted(int(path.stem) for path in tmp_path.glob("out/labels/*.txt"))
    assert 0 < numbers[0] < numbers[-1] < 41
    assert set(np.diff(numbers)) == {2}
    scoring = ["--labels", tmp_path / "out/data.yaml", "--require", "litter_iou>=0.85"]
    litter("eval", short_dive, "--sensor", "sonar", *scoring)


def test_sonar_takes_no_prompts(short_dive, tmp_path):
    with pytest.raises(SettingsError, match="--prompt is for the camera"):
        litter("segment", short_dive, "--sensor", "sonar", "--prompt", "can", "--out", tmp_path)


def test_results_do_not_replace_their_input(short_dive):
    with pytest.raises(InputError, match="holds the input"):
        litter("segment", short_dive / "bag", "--out", short_dive, "--overwrite")


@pytest.mark.parametrize(
    ("words", "line"),
    [
        ("segment absent.png --out out", "absent.png does not exist"),
        ("eval . --against absent", "absent: No such file or directory"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, words, line):
    command = [sys.executable, "-m", "litter_cli", *words.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, f"litter: {line}\n")
