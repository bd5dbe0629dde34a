import pytest

from litter_lab.recordings.bags import BagReader, BagWriter
from litter_lab.recordings.message_types import make_message
from litter_lab.replay.inputs import choose_topics, list_unused
from litter_perception.configuration import load_configuration
from litter_perception.errors import InputError
from litter_perception.geometry.transforms import Transform
from litter_perception.messages.transforms import write_transforms

IMAGE, JPEG = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
INFO, RANGE = "sensor_msgs/msg/CameraInfo", "sensor_msgs/msg/Range"
PING = "marine_acoustic_msgs/msg/ProjectedSonarImage"
PACKET, DVL = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket", "marine_acoustic_msgs/msg/Dvl"
ODOMETRY, POSE = "nav_msgs/msg/Odometry", "geometry_msgs/msg/PoseStamped"
TF, FIX, FLOAT = "tf2_msgs/msg/TFMessage", "sensor_msgs/msg/NavSatFix", "std_msgs/msg/Float64"
STEREO = {"/left/image": IMAGE, "/right/image": IMAGE, "/left/camera_info": INFO}


@pytest.fixture
def choose(tmp_path):
    def choose(types, *assignments):
        with BagWriter(tmp_path / "bag") as writer:
            for topic, kind in types.items():
                writer.write(topic, make_message(kind) if isinstance(kind, str) else kind, 1)
        configuration = load_configuration(assignments)
        with BagReader(tmp_path / "bag") as bag:
            topics = choose_topics(bag, configuration)
            choose.unused = {one.topic: str(one) for one in list_unused(bag, configuration, topics)}
        return topics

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
    types = {"/camera/image_raw": IMAGE, "/dvl": RANGE}
    assert choose(types, f"params_file:={path}") == {"camera": "/camera/image_raw"}
    assert "altitude is set to /altitude" in choose.unused["/dvl"]
    assert "the bag lacks it" in choose.unused["/altitude"]


@pytest.mark.parametrize(
    "assignment",
    [
        *("sonar:=/sonar/image", "camera:=/camera/image_raw", "altitude:=/altitude"),
        *("camera_info:=/camera/camera_info", "tf:=/tf", "pose:=/odom", "fix:=/fix"),
    ],
)
def test_name_that_equals_the_default_is_binding(choose, assignment):
    types = {"/eye": IMAGE, "/info": INFO, "/m750d": PING, "/dvl": RANGE, "/auv/tf": TF}
    with pytest.raises(InputError, match=f"on {assignment.partition(':=')[2]};"):
        choose(types, assignment)


@pytest.mark.parametrize("camera", ["/camera/image_raw", "/left/image"])
def test_sonar_profile_never_makes_a_camera_the_sonar(choose, camera):
    with pytest.raises(InputError, match="camera is set to none"):
        choose({camera: IMAGE, "/left/camera_info": INFO}, "camera:=none", "sonar_profile:=oculus")


def test_named_topic_of_the_wrong_type_says_so(choose):
    with pytest.raises(InputError, match="is sensor_msgs/msg/FluidPressure; expected Range"):
        choose({"/eye": IMAGE, "/depth": "sensor_msgs/msg/FluidPressure"}, "altitude:=/depth")


def test_vehicle_in_a_namespace_is_found_whole(choose):
    types = {"/auv/eye/ffmpeg": PACKET, "/auv/tf_static": TF, "/auv/nav": ODOMETRY, "/auv/dvl": DVL}
    assert choose(types | {"/auv/goal": POSE, "/auv/gps": FIX}) == {
        "camera": "/auv/eye/ffmpeg",
        "tf_static": "/auv/tf_static",
        "pose": "/auv/nav",
        "altitude": "/auv/dvl",
        "fix": "/auv/gps",
    }


@pytest.mark.parametrize(("moved", "is_taken"), [("base_link", False), ("gripper", True)])
def test_pose_is_taken_only_where_tf_has_none(choose, moved, is_taken):
    tf = write_transforms(make_message, [Transform("odom", moved, (0, 0, 0), (0, 0, 0, 1), 1)])
    assert ("pose" in choose({"/eye": IMAGE, "/tf": tf, "/nav": ODOMETRY})) == is_taken


def test_bare_number_is_an_altitude_only_by_its_name(choose):
    types = {"/eye": IMAGE, "/mavros/global_position/rel_alt": FLOAT, "/ping/altitude": FLOAT}
    assert choose(types)["altitude"] == "/ping/altitude"


def test_every_unused_sensor_is_listed_with_its_reason_and_nothing_else(choose):
    reasons = {
        "/camera/image_raw/compressed": (JPEG, "another form of the camera"),
        "/aft/image": (IMAGE, "the camera is /camera/image_raw"),
        "/fls/sonar_picture": (IMAGE, "pass sonar:="),
        "/altitude": ("geometry_msgs/msg/PointStamped", "type is wrong for the altitude"),
        "/ping/distance": (FLOAT, "pass altitude:="),
        "/joint_states": ("sensor_msgs/msg/JointState", "`joints` describes no joint"),
        "/cloud": ("sensor_msgs/msg/PointCloud2", "reads no sensor of that type"),
    }
    others = {"/camera/image_raw": IMAGE, "/chat": "std_msgs/msg/String", "/a/sonar/mask": IMAGE}
    choose(others | {topic: typename for topic, (typename, _) in reasons.items()})
    assert choose.unused.keys() == reasons.keys()
    for topic, (typename, reason) in reasons.items():
        assert typename in choose.unused[topic]
        assert reason in choose.unused[topic]
