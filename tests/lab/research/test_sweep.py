import json

import cv2

from litter_lab.datasets.load import load_dataset
from litter_lab.research.paper.loading import load_camera
from litter_lab.research.paper.sweep import sweep_paper
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.settings import DiveSettings
from litter_lab.simulator.true_masks import camera_masks
from litter_perception.camera.settings import CameraSettings


def test_each_cell_of_the_sweep_applies_its_own_thresholds(tmp_path):
    dive = Dive(DiveSettings(seed=0, width=480, height=270))
    truth = camera_masks(dive, 47)
    (tmp_path / "labels.json").write_text(json.dumps(truth.classes))
    pictures = {"images": dive.image(47), "masks": truth.class_mask()}
    for folder, pixels in pictures.items():
        (tmp_path / folder).mkdir()
        cv2.imwrite(str(tmp_path / folder / "frame.png"), pixels)
    # Eager PyTorch, because quantising SAM ViT-B takes minutes.
    segmenter = load_camera(CameraSettings(model="paper:max_area=1", device="torch"))
    scorers = sweep_paper(segmenter, load_dataset(tmp_path), min_areas=(0, 0.5), overlaps=(0.6, 1))
    counts = {cell: scorer.total().detections for cell, scorer in scorers.items()}
    # No overlap exceeds 1, so nothing merges there. Only some masks fill half of the frame.
    assert 0 < counts[0, 0.6] < counts[0, 1] <= 8 * 3
    assert 0 < counts[0.5, 0.6] < counts[0.5, 1] < counts[0, 1]
