import numpy as np
import pytest

from litter_lab.simulator.dive import Dive
from litter_lab.simulator.settings import DiveSettings
from litter_lab.trials.flaws import CAMERA_FLAWS, SONAR_FLAWS, Dice, with_flaws
from litter_lab.trials.inputs import SONAR
from litter_lab.trials.spoiling import ellipse, roughen
from litter_lab.trials.store import render


def test_misses_persist_as_on_real_video():
    # On TrashCan, 0.73 of the finds and 0.37 of the misses are found in another frame.
    dice, (_, chance) = Dice(0, "camera"), CAMERA_FLAWS.found[1]
    looks = [[dice.happens("found", id, chance) for _ in "ab"] for id in range(4000)]
    first, second = np.array(looks).T
    assert first.mean() == pytest.approx(0.49, abs=0.02)
    assert second[first].mean() == pytest.approx(0.73, abs=0.07)
    assert second[~first].mean() == pytest.approx(0.37, abs=0.07)


@pytest.mark.parametrize("length_px", [30, 200])
def test_a_rough_mask_overlaps_the_true_one_as_a_real_one_does(length_px):
    rng, size = np.random.default_rng(0), (960, 540)
    true = ellipse(np.array([400, 300]), np.array([1, 0.5]) * length_px, size)
    overlaps = [true.iou(roughen(true, size, rng)) for _ in range(60)]
    assert np.median(overlaps) == pytest.approx(0.83, abs=0.05)


def test_bare_seabed_gives_the_sonars_false_finds_and_no_ids():
    dive = Dive(DiveSettings(litter=False, duration_s=60, camera_hz=0.1, sonar_hz=0.5))
    dive.scene.bodies.clear()
    many = SONAR_FLAWS._replace(false_a_ping=3.5)
    pings = [one.content for one in with_flaws(dive, render(dive), sonar=many) if one.name == SONAR]
    rate = np.mean([len(ping.instances) for ping in pings])
    assert rate == pytest.approx(3.5, rel=0.4)
    assert not any(one.id for ping in pings for one in ping.instances)
