from dataclasses import dataclass

import pytest

from litter_lab.simulator.dive import Dive
from litter_lab.simulator.settings import DiveSettings
from litter_lab.simulator.true_masks import CAMERA_LABELS, camera_masks
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.frame import Frame


@dataclass
class View:
    """A simulated frame with the true region of each body in it, largest first."""

    frame: Frame
    bodies: dict

    @classmethod
    def of(cls, dive, time_s):
        kinds = {kind: kind for kind in (*CAMERA_LABELS, "fish", "rock")}
        truth = camera_masks(dive, time_s, kinds)
        bodies = {kind: [] for kind in kinds}
        for one in sorted(truth.instances, key=lambda one: -one.region.area):
            bodies[truth.label(one)].append(one.region)
        return cls(Frame(dive.image(time_s), dive.stamp_ns(time_s), "camera"), bodies)


@pytest.fixture(scope="session")
def dive():
    return Dive(DiveSettings(seed=0))


@pytest.fixture(scope="session")
def tire_view(dive):
    return View.of(dive, 47)


@pytest.fixture(scope="session")
def view_of():
    return View.of


@pytest.fixture(scope="session")
def loaded_segmenter():
    return CameraSegmenter(CameraSettings(), prepare=True)


@pytest.fixture
def segmenter(loaded_segmenter):
    """The real default model, with its default settings back after each test."""
    yield loaded_segmenter
    loaded_segmenter.reconfigure(CameraSettings())
