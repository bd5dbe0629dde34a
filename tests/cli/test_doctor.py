import pytest

from command_line import litter
from litter_lab.recordings.bags import BagReader, BagWriter

SONAR, INFO = "/sonar/image", "/camera/camera_info"


def faulty_copy(dive, folder, topic, fault):
    """`fault` edits each message of the topic, and drops it by returning True."""
    with BagReader(dive) as bag, BagWriter(folder / "bag", compress=False) as copy:
        for record in bag.records():
            message = record.read()
            if not (record.topic == topic and fault(message)):
                copy.write(record.topic, message, record.log_ns)
    return folder / "bag"


def mirror(ping):
    for direction in ping.beam_directions:
        direction.y *= -1


def set_stamp(seconds):
    def fault(message):
        message.header.stamp.sec = seconds(message.header.stamp.sec)
        message.header.stamp.nanosec *= bool(message.header.stamp.sec)

    return fault


def test_sound_dive_has_no_finding(short_dive):
    litter("models", "prepare")
    lines = litter("doctor", short_dive).splitlines()
    assert "ok      sonar: not mirrored: echoes move as the vehicle turns" in lines
    assert [line for line in lines if not line.startswith("ok") and "ROS" not in line] == []


@pytest.mark.parametrize(
    ("topic", "fault", "finding"),
    [
        (SONAR, mirror, "port and starboard are swapped"),
        (SONAR, set_stamp(lambda _: 0), "/sonar/image has zero stamps"),
        (SONAR, set_stamp(lambda sec: sec - 7200), "stamped 7200.00 s before it arrives"),
        (INFO, lambda _: True, "no usable CameraInfo"),
        ("/tf_static", lambda _: True, "no transform from 'sonar' to 'odom'"),
    ],
    ids=["mirrored", "zero stamps", "other clock", "no CameraInfo", "no mountings"],
)
def test_fault_is_named(short_dive, tmp_path, topic, fault, finding):
    bag = faulty_copy(short_dive, tmp_path, topic, fault)
    assert finding in litter("doctor", bag, "camera_model:=trained", status=1)
