import pytest

from litter_lab.evaluation.targets import score_targets
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.settings import DiveSettings
from litter_lab.trials.approach import judge_approach
from litter_lab.trials.fuse import fuse
from litter_lab.trials.perceive import by_true_masks, flawed_inputs


def test_a_short_survey_with_flawed_masks_finds_its_litter(tmp_path):
    dive = by_true_masks(DiveSettings(seed=1, duration_s=15), tmp_path / "dive")
    scores = score_targets(fuse(dive.inputs).history, dive.truth)
    assert len(dive.truth) >= 6
    assert len(scores.matches) >= len(dive.truth) - 1 and scores.false_targets == 0
    assert scores.median_error_m < 0.04


@pytest.mark.parametrize("kind", ["bottle", "tire", "rope"])
def test_an_approach_ends_with_one_id_and_a_grasp_on_the_material(kind):
    dive = Dive(DiveSettings(approach=kind, duration_s=12, camera_hz=1, sonar_hz=3))
    arrival = judge_approach(dive, flawed_inputs(dive))
    assert arrival.id_held
    assert arrival.grasp_error_m < 0.03
    assert kind == "tire" or arrival.axis_error_deg < 15
