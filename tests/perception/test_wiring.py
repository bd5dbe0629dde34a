"""A vehicle's poses, joints, altitudes and calibration, in each form that they come in."""

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

from litter_lab.recordings.message_types import make_message as make
from litter_perception.errors import InputError, SettingsError
from litter_perception.fusion.stage import Fusion
from litter_perception.geometry.altitude import Altitude
from litter_perception.geometry.transforms import Transform, TransformError, apply
from litter_perception.messages.altitude import DVL_TYPES, RANGE_TYPE, read_altitude
from litter_perception.messages.factory import write_header
from litter_perception.messages.transforms import write_pose, write_transforms
from litter_perception.node_settings import FusionNodeSettings
from litter_perception.wiring import FusionInputs

NOW_NS = 10**18
LEVEL, UPSIDE_DOWN = (0, 0, 0, 1), (1, 0, 0, 0)
DVL, WATER_LINKED, _ = DVL_TYPES


class Vehicle:
    def __init__(self, **settings):
        settings = FusionNodeSettings(**settings)
        fusion = Fusion(settings)
        self.inputs, self.lookup = FusionInputs(fusion, settings), fusion.transforms.lookup
        self.feed = self.inputs.feed

    def tf(self, parent, child, xyz, xyzw=LEVEL, *, stamp_ns=0):
        message = write_transforms(make, [Transform(parent, child, xyz, xyzw, stamp_ns)])
        self.feed("tf" if stamp_ns else "tf_static", message)

    def odometry(self, parent, child, xyz, xyzw=LEVEL, *, stamp_ns=NOW_NS):
        pose = make("geometry_msgs/msg/PoseWithCovariance", pose=write_pose(make, xyz, xyzw))
        header = write_header(make, stamp_ns, parent)
        odometry = make("nav_msgs/msg/Odometry", header=header, child_frame_id=child, pose=pose)
        self.feed("pose", odometry)

    def place(self, frame, point=(0, 0, 0), *, target="odom", stamp_ns=NOW_NS):
        return pytest.approx(apply(self.lookup(target, frame, stamp_ns), np.array(point)), abs=1e-9)


def stamped(typename, frame_id="dvl", **fields):
    return make(typename, header=write_header(make, NOW_NS, frame_id), **fields)


def test_pose_stamped_places_the_vehicle():
    vehicle = Vehicle(vehicle_frame="hull")
    pose = write_pose(make, (1, 2, -3), Rotation.from_euler("z", 90, degrees=True).as_quat())
    vehicle.feed("pose", stamped("geometry_msgs/msg/PoseStamped", "odom", pose=pose))
    assert vehicle.place("hull", (1, 0, 0)) == (1, 3, -3)


def test_named_pose_takes_the_place_of_tfs():
    vehicle = Vehicle()
    for step in range(3):
        vehicle.tf("map", "base_link", (9, 9, 9), stamp_ns=NOW_NS + step)
        vehicle.odometry("odom", "base_link", (step, 0, 0), stamp_ns=NOW_NS + step)
    assert vehicle.place("base_link", stamp_ns=NOW_NS + 1) == (1, 0, 0)


@pytest.mark.parametrize("mounted_late", [False, True])
def test_ned_pose_reaches_enu_through_the_frames_that_mavros_publishes(mounted_late):
    vehicle = Vehicle(target_frame="map")
    if mounted_late:
        vehicle.odometry("map_ned", "base_link_frd", (0, 0, 0), stamp_ns=NOW_NS - 1)
        assert "nothing joins to 'base_link'" in vehicle.inputs.problems()[0]
    enu_rot_ned = Rotation.from_euler("xyz", (np.pi, 0, np.pi / 2))
    vehicle.tf("map", "map_ned", (0, 0, 0), enu_rot_ned.as_quat())
    vehicle.tf("base_link", "base_link_frd", (0, 0, 0), UPSIDE_DOWN)
    vehicle.odometry("map_ned", "base_link_frd", (5, 2, 10))
    # It heads north, so port is west.
    assert vehicle.place("base_link", (1, 0.5, 0), target="map") == (1.5, 6, -10)
    assert vehicle.inputs.problems() == []


def test_pose_in_another_frame_than_the_targets_names_that_frame():
    vehicle = Vehicle(mountings=["base_link sonar 0 0 0 0 0 0"])
    vehicle.odometry("map", "base_link", (0, 0, 0))
    with pytest.raises(TransformError, match=r"its TF ends at 'map'.*set target_frame"):
        vehicle.place("sonar")


@pytest.mark.parametrize(("axis", "height_m"), [("y", -0.5), ("-y", 0.5)])
def test_joint_tilts_the_camera(axis, height_m):
    vehicle = Vehicle(joints=[f"tilt base_link camera 0.2 0 0 {axis}"])
    assert "joint 'tilt'" in vehicle.inputs.problems()[0]
    angles_rad = np.radians([70, 30])
    vehicle.feed(
        "joints", stamped("sensor_msgs/msg/JointState", name=["jaw", "tilt"], position=angles_rad)
    )
    ahead_m = vehicle.place("camera", (1, 0, 0), target="base_link")
    assert ahead_m == (0.2 + 0.75**0.5, 0, height_m)
    assert vehicle.inputs.problems() == []


@pytest.mark.parametrize("line", ["tilt base_link camera 0 0 0", "tilt a b 0 0 0 pitch"])
def test_bad_joint_is_refused_with_its_form(line):
    with pytest.raises(SettingsError, match="name parent child x y z axis"):
        FusionNodeSettings.parse({"joints": [line]})


def test_second_parent_is_named_and_the_first_is_kept():
    vehicle = Vehicle()
    vehicle.tf("odom", "base_link", (0, 0, 0), stamp_ns=NOW_NS - 1)
    with pytest.raises(InputError, match="'base_link' two parents, 'odom' and 'map'"):
        vehicle.tf("map", "base_link", (9, 9, 9), stamp_ns=NOW_NS)
    vehicle.tf("odom", "base_link", (2, 0, 0), stamp_ns=NOW_NS + 1)
    assert vehicle.place("base_link") == (1, 0, 0)
    with pytest.raises(TransformError, match="two parents"):
        vehicle.place("base_link", target="map")


def test_frame_moves_on_from_a_parent_that_has_fallen_silent():
    vehicle = Vehicle()
    vehicle.tf("map", "base_link", (9, 9, 9), stamp_ns=NOW_NS - 3 * 10**9)
    vehicle.tf("odom", "base_link", (1, 0, 0), stamp_ns=NOW_NS)
    assert vehicle.place("base_link") == (1, 0, 0)


def test_empty_frame_id_is_named_with_its_cure():
    with pytest.raises(TransformError, match=r"frame_id is empty.*that node's `frame_id`"):
        Vehicle().place("")
    with pytest.raises(InputError, match="altitude_frame"):
        Vehicle().feed("altitude", stamped(RANGE_TYPE, "", range=2.0))


@pytest.mark.parametrize(
    ("message", "altitude_frame", "frame", "vertical"),
    [
        (
            stamped(RANGE_TYPE, "/rangefinder", max_range=1000.0, range=2.0),
            "",
            "rangefinder",
            False,
        ),
        (stamped(RANGE_TYPE, "", range=2.0), "base_link", "base_link", True),
        (stamped(DVL, altitude=2.0, velocity_mode=1, num_good_beams=3), "", "dvl", True),
        (stamped(DVL, altitude=2.0), "keel", "keel", True),
        (stamped(WATER_LINKED, altitude=2.0, velocity_valid=True), "", "dvl", True),
        (make("std_msgs/msg/Float32", data=2.0), "", "base_link", True),
    ],
)
def test_altitude_in_each_form(message, altitude_frame, frame, vertical):
    altitude = read_altitude(message, NOW_NS, "base_link", altitude_frame)
    assert altitude == Altitude(2.0, NOW_NS, frame, vertical)


@pytest.mark.parametrize(
    "message",
    [
        stamped(RANGE_TYPE, max_range=30.0, range=30.0),
        stamped(RANGE_TYPE, range=np.nan),
        stamped(DVL, altitude=-1.0, beam_ranges_valid=True),
        stamped(DVL, altitude=2.0, velocity_mode=1, num_good_beams=0),
        stamped(WATER_LINKED, altitude=2.0, velocity_valid=False),
        make("std_msgs/msg/Float64", data=np.inf),
    ],
)
def test_altimeter_without_lock_says_so(message):
    vehicle = Vehicle()
    vehicle.feed("altitude", message)
    assert vehicle.inputs.problems() == [
        "altitude is not used: the altimeter has never had bottom lock"
    ]


@pytest.fixture
def calibration(tmp_path):
    def write(**changes):
        content = {
            "image_width": 640,
            "image_height": 480,
            "camera_name": "narrow_stereo",
            "camera_matrix": {"rows": 3, "cols": 3, "data": [500, 0, 320, 0, 510, 240, 0, 0, 1]},
            "distortion_model": "plumb_bob",
            "distortion_coefficients": {"rows": 1, "cols": 5, "data": [-0.1, 0.02, 0, 0, 0]},
            "projection_matrix": {"data": [480, 0, 320, 0, 0, 490, 240, 0, 0, 0, 1, 0]},
        }
        (tmp_path / "ost.yaml").write_text(yaml.dump(content | changes))
        return f"file://{tmp_path / 'ost.yaml'}"

    return write


@pytest.mark.parametrize(("rectified", "fy", "k1"), [(False, 510, -0.1), (True, 490, 0)])
def test_calibration_file_takes_the_place_of_camera_info(calibration, rectified, fy, k1):
    vehicle = Vehicle(camera_calibration=calibration(), camera_rectified=rectified)
    vehicle.feed("camera_info", make("sensor_msgs/msg/CameraInfo"))
    lens = vehicle.inputs.lens
    assert (lens.width, lens.matrix[1, 1], lens.distortion[0]) == (640, fy, k1)


@pytest.mark.parametrize(
    ("data", "cause"), [([0] * 9, "holds no calibration"), ([1, 2], "must be 9 numbers")]
)
def test_unusable_calibration_file_is_refused_by_name(calibration, data, cause):
    with pytest.raises(SettingsError, match=f"ost.yaml: .*{cause}"):
        Vehicle(camera_calibration=calibration(camera_matrix={"data": data}))
