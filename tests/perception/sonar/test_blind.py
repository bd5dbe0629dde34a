from itertools import islice

import cv2
import numpy as np
import pytest

from litter_lab.simulator.random_pings import random_pings
from litter_lab.training.sonar.simulated import as_ping
from litter_perception.sonar.ping import Ping
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.sonar.settings import SonarSettings
from perception.sonar import scenes

NOISES = {
    "silence": lambda rng, shape: np.zeros(shape),
    "fouled head": lambda rng, shape: rng.integers(0, 4, shape),
    "bubbles": lambda rng, shape: rng.rayleigh(90, shape),
    "rising gain": lambda rng, shape: rng.rayleigh(np.linspace(9, 60, shape[0])[:, None], shape),
    "uneven beams": lambda rng, shape: rng.rayleigh(rng.uniform(10, 60, shape[1]), shape),
}


@pytest.fixture(scope="module")
def segment():
    return SonarSegmenter(SonarSettings(model="highlights"))


@pytest.mark.parametrize("noise", NOISES)
def test_noise_alone_is_blind(segment, noise):
    axes = scenes.axes()
    echoes = NOISES[noise](np.random.default_rng(0), tuple(map(len, axes)))
    result = segment(scenes.polar_ping(echoes.clip(0, 255).astype(np.uint8), *axes))
    assert (result.blind, result.instances) == (True, ())


def test_bare_sand_is_not(segment):
    assert not any(segment(as_ping(one)).blind for one in islice(random_pings(0, ()), 6))


@pytest.mark.parametrize("gain", [1, 12])
def test_real_open_water_is_blind_at_any_gain(segment, data, gain):
    paths = sorted((data / "seabed" / "open_water").glob("*.png"))
    pings = [cv2.convertScaleAbs(cv2.imread(str(path), 0), alpha=gain) for path in paths]
    axes = scenes.axes(beams=96, samples=512)
    assert [segment(scenes.polar_ping(one, *axes)).blind for one in pings] == [True] * 12
    assert segment(Ping(pings[0])).blind
