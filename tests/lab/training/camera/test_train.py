from dataclasses import replace

import numpy as np
import pytest
import torch

from litter_cli.commands import taco, train_camera, train_maskrcnn
from litter_lab.datasets.load import load_dataset
from litter_lab.training.camera.recipes import MASK_RCNN_PRESETS
from litter_lab.training.camera.threshold import choose_threshold
from litter_lab.training.camera.train import hold_back
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.trained.config import MaskRcnnConfig
from litter_perception.camera.trained.mask_rcnn import build_mask_rcnn
from litter_perception.errors import InputError, ModelError
from litter_perception.frame import Frame
from painted_site import instance, scene, write_site

TINY_MASK_RCNN = ["side=128", "epochs=0.2", "batch=1", "transplants=1", "learning_rate=1e-6"]


def segmenter_of(folder):
    return CameraSegmenter(CameraSettings(model=str(folder), device="torch", threshold=0.01))


def test_training_learns_to_find_the_litter_and_its_folder_runs(tmp_path):
    changes = ["epochs=3", "batch=1", "learning_rate=0.002", "rank=2", "transplants=0"]
    site = write_site(tmp_path / "site", 5)
    train_camera.command([site], tmp_path / "model", changes=changes, device="torch")
    image, truth = scene(50)
    best = segmenter_of(tmp_path / "model")(Frame(image)).litter[0]
    assert best.region.iou(truth.litter[0].region) > 0.5
    with pytest.raises(InputError, match="fitted or tuned on 5 of these 5"):
        taco.score(site, tmp_path / "out", str(tmp_path / "model"), split="default", class_map="")


def test_mask_rcnn_starts_from_other_classes_weights_and_runs_as_a_camera_model(tmp_path):
    classes = tuple(map(str, range(91)))
    start = build_mask_rcnn(MaskRcnnConfig(classes=classes, backbone="resnet18")).state_dict()
    torch.save(start, tmp_path / "coco.pth")
    options = {"start": tmp_path / "coco.pth", "changes": TINY_MASK_RCNN, "device": "torch"}
    site, quick = write_site(tmp_path / "site", 2), train_maskrcnn.Preset.quick
    with pytest.raises(ModelError, match="cannot start from"):
        train_maskrcnn.command([site], tmp_path / "model", **options)
    train_maskrcnn.command([site], tmp_path / "model", quick, **options)
    result = segmenter_of(tmp_path / "model")(Frame(scene(0)[0]))
    assert result.classes == ("background", "crate", "animal")
    assert result.instances
    for one in result.instances:
        assert one.class_scores.sum() == pytest.approx(1, abs=1e-4)
        assert one.score == pytest.approx(1 - one.class_scores[0], abs=1e-4)


def test_the_paper_preset_is_section_3a():
    paper = MASK_RCNN_PRESETS["paper"]
    assert (paper.backbone, paper.side, paper.optimiser) == ("resnet50", 1024, "sgd")
    assert (paper.epochs, paper.batch, paper.learning_rate) == (100, 2, 0.001)
    assert (paper.transplants, paper.augmentation.rotation_deg) == (320, 45)


def test_whole_videos_are_held_back(tmp_path):
    dataset = load_dataset(write_site(tmp_path, 20))
    videos = tuple(replace(one, group=str(n % 10)) for n, one in enumerate(dataset.samples))
    kept, held = hold_back(replace(dataset, samples=videos))
    assert (len(kept.samples), len(held.samples)) == (16, 4)
    assert not {one.group for one in kept.samples} & {one.group for one in held.samples}


def test_the_threshold_falls_between_false_alarms_and_true_litter(tmp_path):
    dataset = load_dataset(write_site(tmp_path, 6))
    alarm = instance(np.pad(np.ones((9, 300)), ((0, 231), (0, 20))), 1, score=0.45)
    truths = [sample.truth() for sample in dataset.samples]
    results = [
        replace(one, instances=(replace(one.litter[0], score=0.55), alarm)) for one in truths
    ]
    threshold, scores = choose_threshold(dataset, results)
    assert (threshold, scores["litter_iou"]) == (0.5, 1)
