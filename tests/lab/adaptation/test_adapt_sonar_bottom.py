import cv2
import pytest

from litter_lab.adaptation.sonar import adapt_sonar
from litter_lab.training.sonar.seabed import synthetic_tiles
from litter_perception.errors import InputError
from litter_perception.sonar.model import SonarModel
from litter_perception.sonar.settings import SonarSettings

SETTINGS = SonarSettings(device="torch")


def test_a_clean_recording_alone_gives_a_model_that_still_finds_litter(tmp_path):
    (tmp_path / "site").mkdir()
    for index, tile in enumerate(synthetic_tiles(5, seed=9)):
        cv2.imwrite(str(tmp_path / "site" / f"{index}.png"), tile.echoes)
    changes = ["steps=2", "batch=2", "simulated_pings=2", "bottom_pings=0"]
    outcome = adapt_sonar(None, [tmp_path / "site"], SETTINGS, tmp_path / "model", changes=changes)
    assert outcome.held_back == 1
    assert outcome.scores["simulated found"][1] > 0.7
    assert SonarModel.open(tmp_path / "model").config == SonarModel.open("debris").config


def test_without_labels_or_a_recording_it_says_what_it_needs(tmp_path):
    with pytest.raises(InputError, match="--clean must give at least 5 pings"):
        adapt_sonar(None, [], SETTINGS, tmp_path / "model")
