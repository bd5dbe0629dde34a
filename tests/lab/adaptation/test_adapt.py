import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from litter_cli.commands import adapt
from litter_cli.options import SensorChoice
from litter_lab.adaptation.boxes import outline_boxes
from litter_lab.adaptation.site import Site
from litter_lab.datasets.coco_writer import CocoWriter
from litter_lab.datasets.load import load_dataset
from litter_lab.simulator.random_pings import random_pings
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.trained.config import open_camera_model
from litter_perception.errors import InputError
from litter_perception.frame import Frame
from litter_perception.inference.runtime import Runtime
from litter_perception.segmentation import Instance, Region, Segmentation
from litter_perception.sonar.model import SonarModel
from painted_site import CLASSES, scene, seabed, write_clean, write_site

SHORT = ["views=12", "transplants=6", "epochs=6", "batch=4"]


@pytest.fixture(scope="module")
def runtime():
    return Runtime(CameraSettings(), prepare=True)


def node_of(folder):
    """Unprepared, as a live node is: `adapt` must leave its model ready to run."""
    return CameraSegmenter(CameraSettings(model=str(folder)))


def test_a_few_frames_teach_the_sites_own_classes(tmp_path, capsys):
    adapt.command(tmp_path / "model", write_site(tmp_path / "site", 3), changes=SHORT)
    printed = capsys.readouterr().out
    assert "On 3 held-back frames, against 'zero_shot'" in printed
    (after,) = re.search(r"litter IoU +\S+ +(\S+) +3 objects in 3 frames", printed).groups()
    assert float(after) > 0.8

    image, truth = scene(50)
    result = node_of(tmp_path / "model")(Frame(image))
    assert [result.label(one) for one in result.litter] == ["crate"]
    assert result.litter[0].region.iou(truth.litter[0].region) > 0.8


def test_clean_footage_and_borrowed_litter_are_enough(tmp_path):
    clean, litter = write_clean(tmp_path / "clean", 2), write_site(tmp_path / "litter", 2)
    adapt.command(tmp_path / "model", clean=[clean], litter=litter, compare="taco", changes=SHORT)
    segmenter = node_of(tmp_path / "model")
    image, truth = scene(50)
    assert (
        max(one.region.iou(truth.litter[0].region) for one in segmenter(Frame(image)).litter) > 0.7
    )
    assert not segmenter(Frame(seabed(51))).instances


def test_with_no_minutes_to_spare_it_still_ends_with_a_model_and_says_what_it_left_out(
    tmp_path, capsys
):
    site = write_site(tmp_path / "site", 36, width=200, height=120)
    changes = ["minutes=0.0001", "views=10000", "epochs=10000"]
    adapt.command(tmp_path / "model", site, compare="taco", changes=changes)
    printed = capsys.readouterr().out
    assert "On 4 held-back frames" in printed and "only 32 of 36 frames" in printed
    assert node_of(tmp_path / "model").classes == CLASSES


def test_each_frame_is_in_one_fold_with_its_video_and_each_fold_has_litter(tmp_path, runtime):
    labelled = load_dataset(write_site(tmp_path / "site", 10))
    paired = (replace(one, group=str(n // 2)) for n, one in enumerate(labelled.samples))
    clean = [write_clean(tmp_path / "clean", 6)]
    folds = Site.load(replace(labelled, samples=tuple(paired)), clean, None, runtime).folds(0)
    groups = [{one.group for one in fold} for fold in folds]
    assert sum(map(len, folds)) == 16 and sum(map(len, groups)) == len(set().union(*groups))
    assert all(any(one.truth().litter for one in fold) for fold in folds)


def test_sam_finds_the_star_in_its_box(tmp_path, runtime):
    boxed = load_dataset(write_site(tmp_path, 1, boxes_only=True))
    star = scene(0)[1].instances[1].region
    assert boxed.samples[0].truth().instances[1].region.iou(star) < 0.55
    assert outline_boxes(boxed, runtime).samples[0].truth().instances[1].region.iou(star) > 0.7


def test_too_little_to_learn_from_is_refused_by_name(tmp_path, runtime):
    with pytest.raises(InputError, match="both --clean and --litter"):
        Site.load(None, [write_clean(tmp_path / "clean", 2)], None, runtime)
    with pytest.raises(InputError, match="one frame is too few"):
        Site.load(load_dataset(write_site(tmp_path / "one", 1)), [], None, runtime).folds(0)


def test_the_labels_are_never_overwritten_by_the_model(tmp_path):
    site = write_site(tmp_path, 2)
    with pytest.raises(InputError, match="holds the input"):
        adapt.command(site, site, overwrite=True)


def test_the_starting_model_is_never_overwritten(tmp_path):
    model = shutil.copytree(open_camera_model("taco").path, tmp_path / "model")
    with pytest.raises(InputError, match="holds the input"):
        adapt.command(model, write_site(tmp_path / "site", 2), start=str(model), overwrite=True)


def test_sonar_keeps_the_classes_it_knows_beside_a_new_one(tmp_path, capsys):
    writer = CocoWriter(tmp_path / "pings", "simulated")
    for number, ping in zip(range(3), random_pings(0, kinds=("bottle",)), strict=False):
        region = Region.from_mask(ping.ids > 0)
        instances = (Instance(region, 1, 1.0, np.array([0, 1.0])),) if region else ()
        labels = Segmentation(*ping.echoes.shape[::-1], ("background", "flask"), instances)
        writer.add(f"{number}.png", ping.echoes, labels)
    writer.save()
    changes = ["steps=2", "batch=2", "rounds=1", "simulated_pings=0"]
    model, pings = tmp_path / "model", tmp_path / "pings"
    adapt.command(model, pings, SensorChoice.SONAR, changes=changes, device="torch")
    known = SonarModel.open("debris").config.classes
    assert SonarModel.open(str(model)).config.classes == (*known, "flask")
    assert "mIoU" in capsys.readouterr().out
