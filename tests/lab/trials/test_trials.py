import numpy as np
import pytest

from command_line import litter
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.settings import DiveSettings
from litter_lab.trials.approach import score_approach
from litter_lab.trials.fuse import fuse
from litter_lab.trials.inputs import with_true_masks
from litter_lab.trials.scores import bodies_shown, score_dive
from litter_lab.trials.store import InputStore, render
from litter_perception.errors import SettingsError


def test_a_short_survey_finds_its_litter(tmp_path):
    dive = Dive(DiveSettings(seed=1, duration_s=15, camera_hz=1, sonar_hz=3))
    rendered = InputStore(tmp_path).rendered(dive)
    scores = score_dive(dive, fuse(with_true_masks(rendered)), bodies_shown(dive, rendered))
    assert len(scores.found) >= 6 and scores.found.count(False) <= 1
    assert all(scores.right)
    assert np.median(scores.error_m) < 0.04


def test_kept_inputs_serve_only_the_same_dive(tmp_path):
    def kept(**settings):
        InputStore(tmp_path).rendered(Dive(DiveSettings(duration_s=1, camera_hz=1, **settings)))
        return {bag: bag.stat().st_mtime_ns for bag in tmp_path.glob("*/*")}

    assert kept() == kept()
    assert len(kept(drift=0.1)) == 2


def test_the_command_names_a_wrong_world(tmp_path):
    with pytest.raises(SettingsError, match="'reef'; expected one of level, slope"):
        litter("trials", "--keep", tmp_path, "--world", "reef")


@pytest.mark.parametrize(("kind", "seed", "duration_s"), [("bottle", 2, 20), ("tire", 0, 12)])
def test_an_approach_ends_with_one_id_and_a_grasp_on_the_material(kind, seed, duration_s):
    dive = Dive(
        DiveSettings(seed=seed, approach=kind, duration_s=duration_s, camera_hz=1, sonar_hz=3)
    )
    score = score_approach(dive, fuse(with_true_masks(render(dive))))
    assert score.id_held
    assert score.grasp_error_m < 0.03
    assert kind == "tire" or score.axis_error_deg < 15
