import numpy as np
import pytest

from litter_lab.recordings.bags import BagReader, BagWriter
from litter_lab.recordings.message_types import make_message as make
from litter_perception import wiring
from litter_perception.messages.factory import write_header
from litter_perception.messages.targets import read_targets
from litter_perception.node_settings import FusionNodeSettings
from perception.fusion.tank import Ball, Tank, stamp_ns

HERE = (2.6, 0.3, 0.05)


@pytest.fixture(scope="module")
def targets():
    """One with a position, and one with only a bearing."""
    tank = Tank([Ball(HERE), Ball((2.6, -0.5, 1.05), "rope", None, echoes=False)])
    tank.run(4)
    return tank.list


@pytest.fixture(scope="module")
def published(targets, tmp_path_factory):
    bag = tmp_path_factory.mktemp("targets") / "bag"
    with BagWriter(bag) as writer:
        for topic, (_, write) in wiring.TARGET_OUTPUTS.items():
            writer.write(f"/{topic}", write(make, targets), 1)
    with BagReader(bag) as reader:
        return {record.topic: record.read() for record in reader.records()}


def test_targets_survive_the_wire(targets, published):
    read = read_targets(published["/targets"])
    assert (read.stamp_ns, read.frame_id, read.camera) == (stamp_ns(4), "odom", targets.camera)
    assert [target.range_known for target in read.targets] == [True, False]
    for sent, received in zip(targets.targets, read.targets, strict=True):
        for name, value in vars(sent).items():
            if name != "grasp":
                assert getattr(received, name) == pytest.approx(value, nan_ok=True), name
    assert read.targets[0].grasp.rotation == pytest.approx(targets.targets[0].grasp.rotation)
    assert read.targets[1].grasp is None


def test_a_detection_is_a_box_with_label_id_and_covariance(targets, published):
    (detection,), target = published["/detections_3d"].detections, targets.targets[0]
    centre, (result,) = detection.bbox.center.position, detection.results
    assert (centre.x, centre.y, centre.z) == pytest.approx(HERE, abs=0.02)
    assert (detection.id, result.hypothesis.class_id) == (str(target.id), "plastic")
    assert result.pose.covariance.reshape(6, 6)[:3, :3] == pytest.approx(target.covariance_m2)


def test_markers_replace_the_last_ones_and_hold_no_nan(published):
    wipe, *markers = published["/markers"].markers
    assert wipe.action == wipe.DELETEALL
    assert [marker.ns for marker in markers] == ["boxes", "grasps", "names", "bearings", "names"]
    assert markers[-1].text == "2 rope (range unknown)"
    assert np.isfinite([(one.pose.position.x, one.scale.x) for one in markers]).all()


@pytest.mark.parametrize(
    ("range_m", "used"), [(1.0, True), (0, False), (np.inf, False), (np.nan, False)]
)
def test_an_altitude_without_bottom_lock_gives_no_range(range_m, used):
    tank = Tank([Ball(HERE)], sonar=None)
    for second in range(3):
        header = write_header(make, stamp_ns(second + 0.2), "altimeter")
        inputs = wiring.FusionInputs(tank.fusion, FusionNodeSettings())
        inputs.feed("altitude", make("sensor_msgs/msg/Range", header=header, range=range_m))
        tank.run(1)
    assert tank.targets[0].range_known == used
