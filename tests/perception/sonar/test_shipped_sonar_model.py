"""The shipped weights as they are deployed. Tank frames come from the validation split."""

import subprocess
import sys
from functools import cache, partial
from itertools import islice

import cv2
import numpy as np
import pytest

from litter_lab.datasets.load import load_dataset
from litter_lab.datasets.mask_folder import FLS_CLASSES
from litter_lab.evaluation.seabed import score_seabed
from litter_lab.simulator.random_pings import random_pings
from litter_lab.training.sonar.bottoms import random_bottoms
from litter_lab.training.sonar.nature import false_instances_per_ping, marked_as_debris
from litter_lab.training.sonar.simulated import as_ping
from litter_perception.geometry.sonar import FanGrid
from litter_perception.messages.pings import read_ping
from litter_perception.sonar.ping import Ping, ping_from_image
from litter_perception.sonar.profile import SonarProfile
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.sonar.settings import SonarSettings
from perception.sonar import scenes


@cache
def polar_layout(starts_far):
    """The frames have one of two range windows, measured on them. Their scale is a guess."""
    apex_y_px = 705 if starts_far else 603
    fan = FanGrid(159.5, apex_y_px, metres_per_px=0.005)
    axes = scenes.axes(128, 600, 30, (apex_y_px - 473) * 0.005, (apex_y_px - 23) * 0.005)
    rows, columns = np.float32(fan.pixel(*np.meshgrid(*axes, indexing="ij")))
    geometry = scenes.polar_ping(np.zeros((600, 128), np.uint8), *axes).geometry
    places = fan.locate(*np.indices((480, 320)))
    samples = tuple(np.rint(geometry.grid.pixel(*places)).astype(int))
    return axes, (columns, rows), samples, geometry.covers(*places)


def segment_as_polar(segmenter, driver, fan):
    axes, source_px, samples, in_fan = polar_layout(starts_far=bool(fan[410:430, 95:102].any()))
    message = scenes.DRIVERS[driver](cv2.remap(fan, *source_px, cv2.INTER_LINEAR), *axes)
    mask = segmenter(read_ping(message, segmenter.profile)).class_mask()
    return (mask if driver == "dave" else mask[:, ::-1])[samples] * in_fan


@pytest.fixture(scope="module")
def segmenter():
    return SonarSegmenter(SonarSettings(device="cpu", threads=1), prepare=True)


@pytest.fixture(scope="module")
def frames(data):
    samples = load_dataset(data / "fls", "paper_split/val").samples
    return [(one.image()[..., 0].copy(), one.class_mask()) for one in samples]


def miou(frames, segment):
    cells = [truth.astype(int) * 13 + segment(fan) for fan, truth in frames]
    confusion = sum(np.bincount(one.ravel(), minlength=169) for one in cells).reshape(13, 13)
    shared, united = confusion.diagonal(), confusion.sum(0) + confusion.sum(1)
    return np.mean(shared[:12] / (united - shared)[:12])


@pytest.fixture(scope="module")
def fan_miou(segmenter, frames):
    return miou(frames, lambda fan: segmenter(Ping(fan)).class_mask())


def test_its_classes_are_those_of_the_fls_set_and_unknown(segmenter):
    assert segmenter.classes == (*FLS_CLASSES, "unknown")


def test_it_beats_the_papers_validation_figure(fan_miou):
    assert fan_miou > 0.7169


def test_int8_costs_under_a_hundredth(segmenter, frames, fan_miou):
    exact = SonarSegmenter(segmenter.settings.model_copy(update={"device": "torch"}))
    assert fan_miou > miou(frames, lambda fan: exact(Ping(fan)).class_mask()) - 0.01


@pytest.mark.parametrize("driver", ["oculus-16", "dave", "gemini"])
def test_a_fan_sent_as_a_polar_ping_scores_as_the_fan_does(segmenter, frames, fan_miou, driver):
    assert miou(frames, partial(segment_as_polar, segmenter, driver)) > fan_miou - 0.03


def test_a_third_of_the_gain_costs_little(segmenter, frames, fan_miou):
    assert miou(frames, lambda fan: segmenter(Ping(fan // 3)).class_mask()) > fan_miou - 0.01


def test_simulated_litter_is_debris_and_rocks_and_fish_are_not(segmenter):
    marked = marked_as_debris(segmenter, pings=80)
    assert max(marked["rock"], marked["fish"]) <= 0.2
    assert min(marked["tire"], marked["chain"], marked["bottle"], marked["can"]) >= 0.6


def test_bare_seabed_is_empty(segmenter):
    assert false_instances_per_ping(segmenter, pings=40) <= 0.05


def test_cluttered_synthetic_bottoms_are_nearly_empty(segmenter):
    finds = [len(segmenter(ping).litter) for ping in islice(random_bottoms(99), 36)]
    assert np.mean(finds) <= 0.3


def test_real_bottom_is_nearly_empty_and_what_lies_on_it_is_found(segmenter, data):
    profile = SonarProfile(
        image_layout="polar",
        beam_spacing="sine",
        field_of_view_deg=60,
        min_range_m=0.1,
        max_range_m=5,
    )
    samples = load_dataset(data / "seabed/oculus_polar/test.json").samples
    pings = [(ping_from_image(one.image(), profile), one.truth()) for one in samples]
    figures = score_seabed(segmenter, pings, load_dataset(data / "fls", "paper_split/val"))
    assert figures["false_finds_per_ping"] <= 0.3
    assert min(figures["laid_found"], figures["boxed_found_whole"]) >= 0.65


def test_a_wall_is_masked_and_is_never_litter(segmenter):
    pings = (one for one in random_pings(0, ("wall",)) if np.count_nonzero(one.ids) > 500)
    for simulated in islice(pings, 5):
        result = segmenter(as_ping(simulated))
        assert (result.class_mask()[simulated.ids > 0] == FLS_CLASSES.index("wall")).mean() > 0.5
        assert result.litter == ()


def test_once_prepared_it_runs_without_pytorch(segmenter):
    script = (
        "import sys, numpy\n"
        "from litter_perception.sonar.segmenter import Ping, SonarSegmenter, SonarSettings\n"
        "SonarSegmenter(SonarSettings(device='cpu'))(Ping(numpy.eye(99, dtype='uint8')))\n"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
