import numpy as np

from litter_lab.evaluation.carrying import carried_agreement
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.settings import DiveSettings
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.frame import Frame


def test_carried_masks_agree_with_looking_at_every_frame():
    dive = Dive(DiveSettings(seed=0))
    frames = [Frame(dive.image(t), dive.stamp_ns(t)) for t in np.linspace(46.6, 47, 5)]
    agreement = carried_agreement(CameraSegmenter(CameraSettings(), prepare=True), frames, stride=3)
    assert agreement["frames"] == 2
    assert min(agreement["pixel_iou"], agreement["object_iou"]) >= 0.7
