import math

import pytest

from litter_lab.recordings.message_types import make_message as make
from litter_perception.camera.detectors.boxes import Detection, Detections
from litter_perception.camera.detectors.topic import Pairing
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.stage import CameraStage
from litter_perception.errors import InputError, SettingsError
from litter_perception.frame import Frame
from litter_perception.messages.detections import read_detections
from litter_perception.messages.segmentation import write_detections
from painted_site import scene

IMAGE, TRUTH = scene(0)
CRATE, STAR = (one.region for one in TRUTH.instances)


def boxed(region, label, score=0.9):
    x, y, width, height = region.box
    return Detection((x, y, x + width, y + height), label, score)


def test_boxes_get_outlines_and_names_and_are_carried_between_keyframes():
    settings = CameraSettings(detections_topic="/yolo", class_names=["crate", "starfish"])
    stage = CameraStage(settings, live=False, prepare=True)
    found = (boxed(CRATE, "0"), boxed(STAR, "1"), boxed(STAR, "0", score=0.1))
    assert stage.push(Frame(IMAGE, 10)) == stage.push(Frame(IMAGE, 20)) == []
    ((frame, result),) = stage.push_detections(Detections(10, found))
    assert (frame.stamp_ns, result.carried) == (10, False)
    crate, star = result.instances
    assert (result.label(crate), result.litter) == ("crate", (crate,))
    assert crate.region.iou(CRATE) > 0.9
    assert star.region.iou(STAR) > 0.7 > STAR.area / STAR.mask.size
    ((_, later),) = stage.push_detections(Detections(20, found))
    assert (later.carried, later.litter[0].id) == (True, crate.id)
    with pytest.raises(SettingsError, match="live and in `litter replay` only"):
        stage.segmenter(Frame(IMAGE))


def test_detections_may_come_before_their_frame():
    pairing = Pairing()
    assert pairing.add_detections(Detections(20, ())) is None
    assert pairing.add_frame(Frame(IMAGE, 10)) is None
    assert pairing.add_frame(Frame(IMAGE, 20)).stamp_ns == 20


def test_a_detector_that_stamps_with_its_own_clock_is_named_as_the_cause():
    pairing = Pairing()
    pairing.add_frame(Frame(IMAGE, 10))
    with pytest.raises(InputError, match="must copy each image's header"):
        for stamp_ns in range(11, 30):
            pairing.add_detections(Detections(stamp_ns, ()))


def test_a_turned_box_is_read_as_the_upright_one_around_it():
    message = write_detections(make, TRUTH)
    assert read_detections(message).found == (boxed(CRATE, "crate", 1.0),)
    message.detections[0].bbox.center.theta = math.pi / 2
    box = read_detections(message).found[0].box(320, 240)
    assert (box.width, box.height) == (CRATE.box.height, CRATE.box.width)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("nan", "not finite"),
        ("percent", "from 0 to 1"),
        ("shares", "pixels"),
        ("bare", "no results"),
    ],
)
def test_a_malformed_detection_is_refused_by_name(fault, cause):
    message = write_detections(make, TRUTH)
    (one,) = message.detections
    if fault == "nan":
        one.bbox.size_x = math.nan
    elif fault == "percent":
        one.results[0].hypothesis.score = 87.0
    elif fault == "shares":
        one.bbox.center.position.x = one.bbox.center.position.y = 0.5
        one.bbox.size_x = one.bbox.size_y = 0.2
    else:
        one.results.clear()
    with pytest.raises(InputError, match=cause):
        read_detections(message)
