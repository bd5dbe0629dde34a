import pytest

from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.vocabulary import read_vocabulary
from litter_perception.errors import SettingsError


def read(folder, text, encoding="utf-8"):
    (folder / "words.yaml").write_text(text, encoding)
    return read_vocabulary(CameraSettings(vocabulary=str(folder / "words.yaml")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_class_may_have_a_list_one_prompt_or_only_its_name(tmp_path, encoding):
    text = (
        "classes:\r\n  pot: [a creel, a crab pot]\r\n  bouée: a buoy\r\n  tire:\r\ndistractors:\r\n"
    )
    expected = {"pot": ("a creel", "a crab pot"), "bouée": ("a buoy",), "tire": ("tire",)}
    assert read(tmp_path, text, encoding).classes == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "'classes' is missing"),
        ("classes: {tire: }\ndistracters: [sand]", "did you mean 'distractors'"),
        ("classes: {background: sand}", "'background' cannot be a class"),
        ("classes: {tire: ['']}", "expected words"),
        ("format_version: 2\nclasses: {tire: }", "upgrade litter"),
        (f"classes: {{tire: {['a tire'] * 1001}}}", "limit of 1000"),
        ("classes: {tire: }\nhandling: {hazard: tyre}", "'tyre', which is not under classes"),
        ("classes: {tire: }\nhandling: {grab: tire}", "'collect', 'hazard' or 'inspect'"),
        ("classes: {net: }\nhandling: {hazard: net, collect: net}", "both hazard and collect"),
        ("classes: {fish: }\nnot_litter: {fish: }", "both classes and not_litter"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(SettingsError, match=cause):
        read(tmp_path, text)


def test_blank_and_repeated_prompts_are_dropped():
    assert CameraSettings(prompts=("", " tire ", "tire")).prompts == ("tire",)


@pytest.mark.parametrize(
    ("phrase", "kind"),
    [("a bottle cap", "cap"), ("Scattered CANS", "can"), ("fishing_net", "net"), ("a magnet", "")],
)
def test_the_last_word_that_names_a_kind_decides(phrase, kind):
    assert read_vocabulary(CameraSettings()).kind_of(phrase) == kind
