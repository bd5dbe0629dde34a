import json

import numpy as np
import pytest

from litter_cli.commands import suggest
from litter_cli.options import SensorChoice
from litter_lab.datasets.coco_writer import LABELS_FILE
from litter_lab.datasets.load import load_dataset
from litter_lab.recordings.images import save_image
from litter_perception.errors import InputError
from painted_site import seabed


def test_picks_are_evenly_spaced_unblind_and_marked_as_model_labelled(tmp_path):
    frames = [np.zeros((240, 320, 3), np.uint8)] * 3 + [seabed(n) for n in range(6)]
    for number, image in enumerate(frames):
        save_image(tmp_path / "dive" / f"{number}.png", image)
    suggest.command(tmp_path / "dive", tmp_path / "out", count=3, model="taco")

    document = json.loads((tmp_path / "out" / LABELS_FILE).read_text())
    assert document["info"]["description"].startswith("Model-labelled by 'taco'")
    picks = load_dataset(tmp_path / "out").samples
    assert [one.path.stem for one in picks] == ["3", "5", "7"]
    assert np.array_equal(picks[1].image(), frames[5])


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
