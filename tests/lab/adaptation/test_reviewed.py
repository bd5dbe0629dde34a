import cv2
import numpy as np
import pytest

from litter_cli.commands import adapt
from litter_lab.adaptation.reviewed import NO_LITTER, load_reviewed
from litter_lab.recordings.video import VideoWriter
from litter_lab.replay.run import replay
from litter_lab.survey.folder import SurveyFolder
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.configuration import load_configuration
from litter_perception.errors import InputError
from litter_perception.frame import Frame
from painted_site import seabed
from red_detector import write_detector

DISC, SQUARE, UNJUDGED = (64, 64), (448, 192), (320, 64)


def picture():
    """Three red things, each in a cell of the detector."""
    image = seabed(0, 512, 256)
    cv2.circle(image, DISC, 63, (0, 0, 255), cv2.FILLED)
    cv2.circle(image, UNJUDGED, 63, (0, 0, 255), cv2.FILLED)
    image[134:250, 390:506] = (0, 20, 255)
    return image


def test_adapt_learns_from_a_review_and_not_from_what_nobody_judged(tmp_path):
    with VideoWriter(tmp_path / "dive.mp4", 2) as video:
        for _ in range(6):
            video.write(picture())
    result, model = tmp_path / "result", tmp_path / "model"
    result.mkdir()
    detector = write_detector(tmp_path / "red.onnx")
    configuration = load_configuration(
        [f"camera_model:={detector}", "camera_segmenter.threshold:=0.05"]
    )
    replay(tmp_path / "dive.mp4", result, configuration, video=False)
    with pytest.raises(InputError, match="nobody has confirmed"):
        load_reviewed(result)

    folder = SurveyFolder(result)
    disc, _, square = sorted(folder.items(), key=lambda item: item.pictures["camera"].box.x)
    folder.decide(disc.id, "relabel", "buoy")
    folder.decide(square.id, "reject")
    truth = load_reviewed(result).samples[0].truth()
    labels = np.array(truth.classes)[truth.class_mask()]
    assert [labels[y, x] for x, y in (DISC, SQUARE, UNJUDGED)] == ["buoy", NO_LITTER, "background"]

    changes = ["views=8", "transplants=0", "epochs=10", "batch=4"]
    adapt.command(model, result, compare="taco", changes=changes)
    found = CameraSegmenter(CameraSettings(model=str(model)))(Frame(picture()))
    assert found.classes == ("background", "buoy")
    assert [found.class_mask()[y, x] for x, y in (DISC, SQUARE, UNJUDGED)] == [1, 0, 1]
