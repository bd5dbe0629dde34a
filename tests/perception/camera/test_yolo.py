import cv2
import numpy as np
import pytest

from litter_perception.camera.class_names import names_no_litter
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.errors import ModelError
from litter_perception.frame import Frame
from litter_perception.segmentation import Region
from painted_site import seabed
from red_detector import write_detector


@pytest.fixture(scope="module")
def disc():
    """A square frame is shrunk four times and lies between grey bars, 32 px from the left."""
    image, mask = seabed(0, 256, 256), np.zeros((256, 256), np.uint8)
    cv2.circle(mask, (192, 64), 60, 1, cv2.FILLED)
    image[mask > 0] = (0, 0, 255)
    image[128:, :128] = (255, 0, 0)
    return Frame(image), Region.from_mask(mask > 0)


@pytest.mark.parametrize(
    ("export", "device"),
    [({}, "cpu"), ({}, "torch"), ({"final": True}, "cpu"), ({"masks": False}, "auto")],
    ids=["masks", "without OpenVINO", "final rows", "boxes that SAM outlines"],
)
def test_an_export_gives_the_object_once_with_its_name_and_outline(disc, tmp_path, export, device):
    frame, truth = disc
    settings = CameraSettings(model=write_detector(tmp_path / "a.onnx", **export), device=device)
    result = CameraSegmenter(settings, prepare=True)(frame)
    (found,) = result.litter
    assert result.label(found) == "crate"
    assert found.region.iou(truth) > 0.9
    assert result.not_litter == {"animal_fish"}


def test_a_class_that_the_user_names_is_no_litter(disc, tmp_path):
    path = write_detector(tmp_path / "a.onnx", names="{0: 'Mooring', 1: 'class1'}")
    result = CameraSegmenter(CameraSettings(model=path, not_litter=["mooring"]))(disc[0])
    assert (len(result.instances), result.litter) == (1, ())


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        ({"names": ""}, "lacks the task, class names"),
        ({"names": "['crate'"}, "lacks the task, class names"),
        ({"task": "pose"}, "for the task 'pose'"),
        ({"head": "RTDETRDecoder"}, "RT-DETR"),
        ({"imgsz": "[640, 640]"}, r"takes \(1, 3, 64, 128\)"),
    ],
)
def test_another_kind_of_export_is_refused_by_name(tmp_path, metadata, cause):
    with pytest.raises(ModelError, match=cause):
        CameraSegmenter(CameraSettings(model=write_detector(tmp_path / "a.onnx", **metadata)))


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent.onnx", "no file"), ("text.onnx", "damaged"), ("best.pt", "must be exported")],
)
def test_a_file_that_is_no_export_is_refused_by_name(tmp_path, name, cause):
    (tmp_path / "text.onnx").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(ModelError, match=cause):
        CameraSegmenter(CameraSettings(model=str(tmp_path / name)))


def test_names_of_life_and_of_the_vehicle_are_told_from_names_of_litter():
    spared = ["animal_etc", "Sea Urchins", "rov_cable", "person", "starFish", "plant"]
    litter = ["fish trap", "trash_fishing_gear", "plant pot", "bottle", "", "7"]
    assert list(filter(names_no_litter, spared + litter)) == spared
