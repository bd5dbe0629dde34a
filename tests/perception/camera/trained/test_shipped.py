import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest

from litter_lab.datasets.load import load_dataset
from litter_lab.evaluation.scores import Scorer
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.trained.config import SHIPPED, open_camera_model
from litter_perception.errors import ModelError
from litter_perception.frame import Frame


@pytest.fixture(scope="module")
def segmenter():
    return CameraSegmenter(CameraSettings(model="trained"), prepare=True)


def test_it_finds_real_litter(segmenter, data):
    dataset = load_dataset(data / "trashcan", "val")
    scorer = Scorer(dataset)
    for sample in dataset.samples[::6]:
        scorer.add(sample, segmenter(Frame(sample.image())))
    scores = scorer.total().litter_scores()
    assert scores["litter_iou"] > 0.35
    assert scores["object_f1"] > 0.5


def test_it_knows_what_is_not_litter_and_its_card_carries_the_terms(segmenter):
    assert segmenter.not_litter == {"animal", "plant", "vehicle"}
    folder = open_camera_model("trained")
    assert "research" in folder.terms
    assert folder.terms in (folder.path / "README.md").read_text(encoding="utf-8")


def test_an_upright_frame_gives_the_transposed_masks(segmenter, data):
    samples = load_dataset(data / "trashcan", "val").samples[::10]
    image = max(samples, key=lambda sample: np.count_nonzero(sample.class_mask())).image()
    lying, upright = (segmenter(Frame(one)).class_mask() for one in (image, cv2.transpose(image)))
    assert lying.any()
    assert np.mean(lying == upright.T) > 0.99


def test_a_prepared_model_runs_without_pytorch(segmenter):
    script = """
import sys
from litter_perception.camera.segmenter import CameraSegmenter, CameraSettings
CameraSegmenter(CameraSettings(model="trained"))
sys.exit("torch" in sys.modules)
"""
    if segmenter.device != "cpu":
        pytest.skip("only the OpenVINO path does without PyTorch")
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_misspelt_or_damaged_model_is_named(tmp_path):
    with pytest.raises(ModelError, match=", ".join(SHIPPED)):
        CameraSegmenter(CameraSettings(model="trianed"))
    copy = shutil.copytree(open_camera_model("trained").path, tmp_path / "model")
    (copy / "encoder.safetensors").write_bytes(b"cut off")
    with pytest.raises(ModelError, match=r"encoder\.safetensors is damaged"):
        CameraSegmenter(CameraSettings(model=str(copy), device="torch"), prepare=True)
