from pathlib import Path

import pytest

from litter_perception.configuration import load_configuration
from litter_perception.errors import SettingsError

CONFIG = Path(__file__).parents[2] / "config"


@pytest.fixture
def params_file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "vehicle.yaml").write_bytes(text.encode(encoding))
        return f"params_file:={tmp_path / 'vehicle.yaml'}"

    return write


def test_node_setting_wins_over_argument_wins_over_later_section_wins_over_earlier(params_file):
    file = params_file(
        "/**: {ros__parameters: {threads: 2, use_sim_time: true}}\n"
        "/**/sonar_segmenter: {ros__parameters: {threads: 3, device: cuda}}"
    )
    chosen = load_configuration(["enhancer.device:=torch", "device:=cpu", file])
    assert (chosen.sonar_segmenter.threads, chosen.camera_segmenter.threads) == (3, 2)
    assert (chosen.sonar_segmenter.device, chosen.enhancer.device) == ("cpu", "torch")
    assert chosen.launch.use_sim_time


def test_sections_of_other_nodes_and_instances_are_named_and_left_alone(params_file, caplog):
    file = params_file(
        "thrusters: {ros__parameters: {gain: 3}}\n"
        "/aft/fusion: {ros__parameters: {target_frame: aft}}\n"
        "bow: {fusion: {ros__parameters: {target_frame: bow}}}"
    )
    assert load_configuration([file, "namespace:=/bow"]).fusion.target_frame == "bow"
    assert load_configuration([file]).fusion.target_frame == "odom"
    for name in ("thrusters", "/aft/fusion", "bow/fusion"):
        assert f"section '{name}' is not used; it matches none of /litter/" in caplog.text


def test_vehicle_wide_parameter_of_other_nodes_is_named_and_left_alone(params_file, caplog):
    file = params_file("/**: {ros__parameters: {hull: {mass_kg: 11}, target_frame: map}}")
    assert load_configuration([file]).fusion.target_frame == "map"
    assert "'hull.mass_kg' in '/**' is no setting" in caplog.text


@pytest.mark.parametrize(
    ("camera", "camera_info"),
    [
        ("/front/image_raw", "/front/camera_info"),
        ("/front/image_raw/compressed", "/front/camera_info"),
        ("/front/image_raw/ffmpeg", "/front/camera_info"),
        ("image", "camera_info"),
        ("none", "none"),
    ],
)
def test_camera_info_and_enhancer_follow_the_camera(camera, camera_info):
    chosen = load_configuration([f"camera:={camera}"])
    assert (chosen.enhancer.topic, chosen.fusion.camera_info_topic) == (camera, camera_info)


def test_a_rectified_camera_found_in_a_bag_counts_as_one_unless_told_otherwise():
    def rectified(topic, *assignments):
        return load_configuration(assignments).for_camera(topic).fusion.camera_rectified

    assert rectified("/front/image_rect_color")
    assert not rectified("/front/image_raw")
    assert not rectified("/front/image_rect", "fusion.camera_rectified:=false")


def test_image_procs_topic_is_taken_as_rectified_unless_told_otherwise():
    def rectified(*assignments):
        return load_configuration(assignments).fusion.camera_rectified

    assert rectified("camera:=/front/image_rect_color/compressed")
    assert not rectified("camera:=/front/image_raw")
    assert not rectified("camera:=/front/image_rect", "fusion.camera_rectified:=false")


@pytest.mark.parametrize("text", ["[can, no, 7]", "can,no,7", "['can', \"no\", 7]"])
def test_words_of_a_list_stay_words(text):
    chosen = load_configuration([f"camera_segmenter.prompts:={text}"])
    assert chosen.camera_segmenter.prompts == ("can", "no", "7")


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("camra:=/x", "did you mean 'camera'"),
        ("camera=/x", "expected name:=value"),
        ("fuson.publish_hz:=5", "did you mean 'fusion'"),
        ("fusion.publish_hs:=5", "did you mean 'publish_hz'"),
        ("sonar_segmenter.threshold:=7", "'threshold' is '7'"),
        ("camera:=/front camera", "'topic' is '/front camera'"),
        ("device:=gpu", "'device' is 'gpu'"),
        ("camera_segmenter.prompts:=[a", "expected a list"),
        ("params_file:=missing.yaml", "cannot read missing.yaml"),
    ],
)
def test_bad_argument_is_refused_by_name(assignment, cause):
    with pytest.raises(SettingsError, match=cause):
        load_configuration([assignment])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sonar_segmentor: {ros__parameters: {threads: 1}}", "did you mean 'sonar_segmenter'"),
        ("fusion: {target_frame: map}", "ros__parameters"),
        ("fusion: {ros_parameters: {target_frame: map}}", "ros__parameters"),
        ("/**: {ros__parameters: {thredas: 1}}", "unknown setting 'thredas'"),
        ("fusion: {ros__parameters: {target_frame: map}}", r"write '/\*\*/fusion'"),
        ("/**: {ros__parameters: {target_frame: }}", "'target_frame' needs a value"),
        ("[fusion]", "a section for each node"),
        ("", "a section for each node"),
    ],
)
def test_bad_file_is_refused_by_name(params_file, text, cause):
    with pytest.raises(SettingsError, match=cause):
        load_configuration([params_file(text)])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_file_from_windows_with_5_for_5_point_0_is_read(params_file, encoding):
    file = params_file("/**/fusion:\r\n  ros__parameters:\r\n    publish_hz: 5\r\n", encoding)
    assert load_configuration([file]).fusion.publish_hz == 5.0


def test_saved_settings_give_the_same_run(params_file):
    chosen = load_configuration(["sonar:=none", "camera_segmenter.prompts:=[bouée, off]"])
    again = load_configuration([params_file(chosen.as_params_file())])
    assert again.as_params_file() == chosen.as_params_file()
    assert again.camera_segmenter.prompts == ("bouée", "off")


def test_settings_that_release_0_1_saved_with_a_recording_load_with_no_warning(caplog):
    path = Path(__file__).with_name("params_of_release_0.1.yaml")
    saved = load_configuration([f"params_file:={path}"])
    assert (saved.fusion.target_frame, saved.sonar_segmenter.topic) == ("odom", "/sonar/image")
    assert not saved.topic("altitude").is_required
    assert caplog.text == ""


def test_auv_yaml_states_the_defaults():
    stated = load_configuration([f"params_file:={CONFIG / 'auv.yaml'}"])
    assert stated.as_params_file() == load_configuration().as_params_file()


@pytest.mark.parametrize("path", sorted(CONFIG.glob("vehicles/*.yaml")), ids=lambda path: path.stem)
def test_example_vehicle_loads_and_differs_from_the_defaults(path):
    example = load_configuration([f"params_file:={path}"])
    assert example.as_params_file() != load_configuration().as_params_file()
