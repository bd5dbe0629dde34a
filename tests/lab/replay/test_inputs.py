import pytest

from litter_lab.recordings.bags import BagReader, BagWriter
from litter_lab.recordings.message_types import make_message
from litter_lab.replay.inputs import choose_topics
from litter_perception.configuration import load_configuration
from litter_perception.errors import InputError

IMAGE, JPEG = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
INFO, RANGE = "sensor_msgs/msg/CameraInfo", "sensor_msgs/msg/Range"
PING = "marine_acoustic_msgs/msg/ProjectedSonarImage"
STEREO = {"/left/image": IMAGE, "/right/image": IMAGE, "/left/camera_info": INFO}


@pytest.fixture
def choose(tmp_path):
    def choose(types, *assignments):
        with BagWriter(tmp_path / "bag") as writer:
            for topic, typename in types.items():
                writer.write(topic, make_message(typename), 1)
        with BagReader(tmp_path / "bag") as bag:
            return choose_topics(bag, load_configuration(assignments))

    return choose


def test_topics_are_found_by_type_whatever_their_names(choose):
    types = {"/rov/eye/compressed": JPEG, "/calibration": INFO, "/m750d": PING, "/dvl": RANGE}
    assert choose(types) == {
        "camera": "/rov/eye/compressed",
        "camera_info": "/calibration",
        "sonar": "/m750d",
        "altitude": "/dvl",
    }


def test_several_cameras_are_listed_with_the_way_to_choose(choose):
    with pytest.raises(InputError, match="/left/image, /right/image; choose one with camera:="):
        choose(STEREO)


def test_named_camera_brings_the_calibration_beside_it(choose):
    assert choose(STEREO, "camera:=/left/image")["camera_info"] == "/left/camera_info"


def test_calibration_of_another_camera_never_stands_in(choose):
    assert choose(STEREO, "camera:=/right/image") == {"camera": "/right/image"}


def test_default_name_wins_as_it_does_live(choose):
    assert choose({**STEREO, "/camera/image_raw": IMAGE}) == {"camera": "/camera/image_raw"}


def test_named_topic_that_is_missing_is_not_replaced_by_another(choose):
    with pytest.raises(InputError, match="on /typo; topics of that type: /left/image, /right"):
        choose(STEREO, "camera:=/typo")


def test_sonar_that_sends_plain_images_is_not_taken_for_the_camera(choose):
    types = {"/fls": IMAGE, "/eye": IMAGE}
    assert choose(types, "sonar:=/fls") == {"camera": "/eye", "sonar": "/fls"}


def test_sonar_profile_makes_the_only_image_a_sonar(choose):
    assert choose({"/fls": IMAGE}, "sonar_profile:=aris3000") == {"sonar": "/fls"}


def test_bag_whose_sensors_are_all_turned_off_is_refused(choose):
    with pytest.raises(InputError, match="no camera or sonar"):
        choose({"/eye": IMAGE, "/dvl": RANGE}, "camera:=none")


def test_parameter_file_that_spells_out_the_defaults_demands_no_altimeter(choose, tmp_path):
    (path := tmp_path / "params.yaml").write_text(load_configuration().as_params_file())
    assert choose({"/eye": IMAGE}, f"params_file:={path}") == {"camera": "/eye"}
