from itertools import islice

import numpy as np
import pytest
import torch

from litter_lab.training.sonar.bottoms import random_bottoms
from litter_lab.training.sonar.laying import cutouts, lay
from litter_lab.training.sonar.loss import segmentation_loss
from litter_lab.training.sonar.seabed import MAX_CLEAN_PINGS, sample_pings
from litter_lab.training.sonar.tiles import Tile
from litter_perception.sonar.blind import is_blind


def floor(grey):
    return Tile(np.full((480, 320), grey, np.uint8), np.zeros((480, 320), np.uint8))


def tank(label=1, grey=150):
    tile = floor(60)
    tile.echoes[200:220, 100:130], tile.labels[200:220, 100:130] = grey, label
    tile.echoes[160:200, 100:130] = 15
    return tile


@pytest.mark.parametrize("seed", range(8))
def test_a_laid_object_is_bright_under_its_label_and_its_shadow_points_away(seed):
    (cutout,), bottom = cutouts(tank()), floor(90)
    lay(bottom, cutout, (160, 240), 1.5, np.random.default_rng(seed))
    y, x = np.argwhere(bottom.labels).mean(axis=0).astype(int)
    assert np.count_nonzero(bottom.labels) == pytest.approx(20 * 30 * 1.5**2, rel=0.05)
    assert bottom.echoes[bottom.labels == 1].mean() > 150
    assert bottom.echoes[y - 24 : y - 17, x].min() < 85 < bottom.echoes[y + 28, x]


def test_nothing_is_laid_in_the_water_column():
    (cutout,), water = cutouts(tank()), floor(10)
    lay(water, cutout, (160, 240), 1, np.random.default_rng(0))
    assert not water.labels.any()


def test_walls_and_objects_that_would_vanish_stay_in_the_tank():
    assert not [*cutouts(tank(label=2), fixtures=[2]), *cutouts(tank(grey=66))]


def test_synthetic_bottoms_repeat_by_seed_and_show_more_than_noise():
    first, again = ([one.echoes for one in islice(random_bottoms(3), 4)] for _ in range(2))
    assert all(map(np.array_equal, first, again))
    assert not any(map(is_blind, first))


def test_a_long_recording_is_sampled_throughout_and_in_order():
    kept = sample_pings(range(3000))
    assert (len(kept), kept) == (MAX_CLEAN_PINGS, sorted(kept))
    assert np.mean(kept) == pytest.approx(1500, rel=0.1)


def test_a_false_find_costs_more_than_a_loose_outline_of_its_size():
    labels = torch.zeros(1, 64, 64, dtype=torch.long)
    labels[0, :10, :10] = 1

    def loss(row):
        logits = torch.stack([1 - labels, labels], dim=1) * 6.0
        logits[0, 1, row : row + 5, :5] = 9
        return segmentation_loss(logits, labels, false_finds=0.1)

    assert loss(40) > 5 * loss(10)
