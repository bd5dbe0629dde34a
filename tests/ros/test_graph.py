import pytest

from litter_perception.configuration import load_configuration
from litter_perception.errors import SettingsError
from litter_ros.environment import dds_environment
from litter_ros.graph import describe_companions, describe_graph


def graph(*assignments, cores=2):
    return {node.name: node for node in describe_graph(load_configuration(assignments), cores)}


@pytest.mark.parametrize(
    ("assignment", "names"),
    [
        ("namespace:=rov", {"enhancer", "camera_segmenter", "sonar_segmenter", "fusion"}),
        ("camera:=none", {"sonar_segmenter", "fusion"}),
        ("sonar:=none", {"enhancer", "camera_segmenter", "fusion"}),
        ("enhancer:=none", {"camera_segmenter", "sonar_segmenter", "fusion"}),
    ],
)
def test_what_is_turned_off_is_not_started(assignment, names):
    assert graph(assignment).keys() == names


def test_graph_without_a_sensor_is_refused():
    with pytest.raises(SettingsError, match="at least one sensor"):
        graph("camera:=none", "sonar:=none")


@pytest.mark.parametrize(("cores", "camera", "sonar"), [(1, 1, 1), (2, 2, 1), (8, 6, 2)])
def test_cores_are_shared(cores, camera, sonar):
    nodes = graph(cores=cores)
    assert nodes["camera_segmenter"].parameters["threads"] == camera
    assert nodes["sonar_segmenter"].parameters["threads"] == sonar


def test_users_thread_count_is_kept():
    assert graph("camera_segmenter.threads:=1")["camera_segmenter"].parameters["threads"] == 1


@pytest.mark.parametrize(
    "chosen",
    [{"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"}, {"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"}],
)
def test_users_dds_is_never_overridden(chosen):
    assert dds_environment({})["FASTRTPS_DEFAULT_PROFILES_FILE"].endswith("fastdds.xml")
    assert dds_environment(chosen) == {}


def test_recording_never_replaces_an_earlier_one(tmp_path):
    (tmp_path / "bag").mkdir()
    with pytest.raises(SettingsError, match="exists already"):
        describe_companions(load_configuration([f"record:={tmp_path}"]), [], ["litter"])
