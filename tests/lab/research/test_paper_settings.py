import pytest

from litter_lab.research.paper.model import PAPER_CLASSES
from litter_lab.research.paper.settings import PaperSettings
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.vocabulary import read_vocabulary
from litter_perception.configuration import load_configuration
from litter_perception.errors import ModelError, SettingsError


def test_settings_follow_the_models_name():
    paper = PaperSettings.of_model("paper:min_area=0.1, clip=hf-hub:a/b")
    assert (paper.min_area, paper.clip, paper.overlap) == (0.1, "hf-hub:a/b", 0.8)
    assert PaperSettings.of_model("papers/model") is None
    with pytest.raises(SettingsError, match="expected paper:NAME=VALUE"):
        PaperSettings.of_model("paper:0.1")


def test_the_shipped_vocabulary_covers_the_papers_classes():
    assert set(PAPER_CLASSES) < set(read_vocabulary(CameraSettings()).classes)


def test_a_node_refuses_it():
    with pytest.raises(ModelError, match="`litter segment` and `eval` only"):
        CameraSegmenter(CameraSettings(model="paper"))


def test_a_parameter_file_of_release_0_1_opens_and_a_changed_value_is_pointed_out(tmp_path, caplog):
    (tmp_path / "old.yaml").write_text(
        "/**/camera_segmenter:\n  ros__parameters:\n    tiles: 2\n    paper_clip: ''\n"
        "    paper_sam: ''\n    paper_min_area: 0.1\n    paper_max_area: 0.5\n"
        "    paper_overlap: 0.8\n"
    )
    assert load_configuration([f"params_file:={tmp_path / 'old.yaml'}"]).camera_segmenter.tiles == 2
    (warning,) = set(caplog.messages)
    assert "--model paper:min_area=0.1" in warning
