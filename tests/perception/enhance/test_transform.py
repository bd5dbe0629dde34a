import numpy as np
import pytest
import torch

from litter_perception.enhance.head import Correction
from litter_perception.enhance.transform import ColourTransform

PICTURE = np.random.default_rng(0).integers(0, 256, (45, 80, 3), np.uint8)


def test_default_transform_changes_nothing():
    assert np.array_equal(ColourTransform().apply(PICTURE), PICTURE)


def test_curves_come_before_the_mix_and_shading_after_it():
    transform = ColourTransform(
        curves=ColourTransform().curves * (0.5, 1, 1),
        mix=np.array([[0, 0, 1, 0], [0, 1, 0, 0.2], [1, 0, 0, 0]], float),
        gain=np.full((1, 1, 3), 1.5),
        offset=np.full((1, 1, 3), -10 / 255),
    )
    pixel = np.array([[[80, 49, 20]]], np.uint8)
    assert transform.apply(pixel).tolist() == [[[20, 140, 50]]]


def test_training_and_the_vehicle_apply_a_transform_alike():
    rng = np.random.default_rng(1)
    parts = (
        ColourTransform().curves ** (0.7, 1, 1.4),
        np.eye(3, 4) + rng.uniform(-0.2, 0.2, (3, 4)),
        rng.uniform(0.5, 1.5, (8, 8, 3)),
        rng.uniform(-0.25, 0.25, (8, 8, 3)),
    )
    correction = Correction(*(torch.tensor(part[None]) for part in parts), trust=torch.ones(1))
    exact = 255 * correction.apply(torch.tensor(PICTURE[None]))[0].clamp(0, 1).numpy()
    error = np.abs(ColourTransform(*parts).apply(PICTURE) - exact)
    assert error.mean() < 0.7
    assert error.max() < 4


def test_old_fine_shading_is_dropped_and_its_level_kept():
    checks = np.indices((64, 64, 3))[:2].sum(axis=0) % 2
    old = ColourTransform(gain=1.0 + 0.4 * checks, offset=np.zeros((64, 64, 3)))
    new = ColourTransform(gain=np.ones((64, 64, 3)), offset=np.zeros((64, 64, 3)))
    assert old.with_detail_of(new).gain == pytest.approx(1.2)
