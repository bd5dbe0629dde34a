import json

import numpy as np
import pytest

from litter_cli.commands import suggest
from litter_cli.options import SensorChoice
from litter_lab.adaptation.suggest import Impression, pick
from litter_lab.datasets.coco_writer import LABELS_FILE
from litter_lab.datasets.load import load_dataset
from litter_lab.recordings.images import save_image
from litter_perception.errors import InputError
from painted_site import scene, seabed


def impression(kind, doubt):
    return Impression(doubt, np.eye(3)[kind], np.eye(3)[kind])


def test_each_kind_of_scene_is_picked_before_any_is_repeated():
    impressions = [impression(0, 0.9)] * 20 + [impression(1, 0.1)] * 3 + [impression(2, 0.1)] * 3
    assert {impressions[index].scene.argmax() for index in pick(impressions, 3)} == {0, 1, 2}


def test_of_equally_common_scenes_the_doubtful_one_comes_first():
    impressions = [impression(kind, doubt) for kind, doubt in enumerate([0.1, 0.9, 0.2])] * 4
    assert pick(impressions, 1) == [1]


def test_identical_frames_are_each_picked_once_at_most():
    assert sorted(pick([impression(0, 0.5)] * 3, 10)) == [0, 1, 2]


def test_picks_are_varied_unblind_and_marked_as_model_labelled(tmp_path):
    frames = {f"sand{n}": seabed(n) for n in range(4)} | {
        f"crate{n}": scene(n)[0] for n in range(2)
    }
    for name, image in (frames | {"dark": np.zeros((240, 320, 3), np.uint8)}).items():
        save_image(tmp_path / "dive" / f"{name}.png", image)
    suggest.command(tmp_path / "dive", tmp_path / "out", count=2, model="taco")

    document = json.loads((tmp_path / "out" / LABELS_FILE).read_text())
    assert document["info"]["description"].startswith("Model-labelled by 'taco'")
    crate, sand = load_dataset(tmp_path / "out").samples
    assert (crate.name[:5], sand.name[:4]) == ("crate", "sand")
    assert np.array_equal(crate.image(), frames[crate.path.stem])


def test_a_pick_comes_with_the_models_outline_of_its_litter(data, tmp_path):
    samples = load_dataset(data / "taco", "val").samples[:20]
    largest = max(samples, key=lambda sample: np.count_nonzero(sample.class_mask()))
    suggest.command(largest.path, tmp_path / "out", model="taco")
    (picked,) = load_dataset(tmp_path / "out").samples
    exported, true = picked.class_mask() > 0, largest.class_mask() > 0
    assert (exported & true).sum() / (exported | true).sum() > 0.7


def test_a_recording_in_the_dark_is_refused(tmp_path):
    save_image(tmp_path / "dive" / "0.png", np.zeros((240, 320, 3), np.uint8))
    with pytest.raises(InputError, match="blank"):
        suggest.command(tmp_path / "dive", tmp_path / "out", model="taco")


def test_pings_are_exported_as_the_model_sees_them(data, tmp_path):
    recording = data / "recordings" / "sample.aris"
    suggest.command(recording, tmp_path / "out", count=2, sensor=SensorChoice.SONAR)
    samples = load_dataset(tmp_path / "out").samples
    assert [sample.image().shape for sample in samples] == [(480, 320, 3)] * 2
