import cv2
import numpy as np
import pytest
import torch

from litter_lab.datasets.pairs import list_pairs, scenes_of, water_of
from litter_lab.datasets.water import Water
from litter_lab.evaluation.enhancement import score_enhancer
from litter_lab.recordings.images import save_image
from litter_lab.training.enhancer.batches import Batches
from litter_lab.training.enhancer.losses import PuieLoss, divergence
from litter_lab.training.enhancer.recipe import RECIPES, Architecture
from litter_lab.training.enhancer.train import train_enhancer
from litter_lab.training.enhancer.training_set import TrainingSet
from litter_lab.training.enhancer.water import submerge
from litter_perception.enhance.puie import Latents, PuieNetwork
from litter_perception.enhance.settings import EnhancerSettings
from litter_perception.errors import InputError

VEILS = {Water.GREEN: (40, 110, 30), Water.TEAL: (90, 110, 10), Water.BLUE: (120, 70, 10)}


def scene(seed):
    return cv2.resize(np.random.default_rng(seed).integers(0, 256, (12, 16, 3), np.uint8), (96, 64))


def under(water, picture):
    return (0.4 * picture + VEILS[water]).astype(np.uint8)


@pytest.fixture
def folder(tmp_path):
    """Six scenes seen twice, the last in blue water. References are darker than a stretch."""
    for index in range(12):
        picture = np.roll(scene(index // 2), index % 2, axis=1)
        water = Water.BLUE if index >= 10 else Water.GREEN
        save_image(tmp_path / f"pairs/raw/{index}.png", under(water, picture))
        save_image(tmp_path / f"pairs/reference/{index}.bmp", picture // 4 * 3)
    return tmp_path / "pairs"


@pytest.mark.parametrize("water", Water)
def test_water_is_named_by_its_colour(water):
    assert water_of(under(water, scene(0))) is water


def test_a_shared_fall_of_light_does_not_join_scenes():
    ramp = np.linspace(180, 0, 64)[:, None, None]
    pictures = [(scene(seed) // 4 + ramp).astype(np.uint8) for seed in (0, 0, 1, 2)]
    assert scenes_of(pictures).tolist() == [0, 0, 1, 2]


def test_whole_scenes_are_held_out(folder):
    pictures = TrainingSet.read(list_pairs(folder), [])
    held = pictures.held_out(0.4)
    assert held.sum() == 4
    assert np.array_equal(held[::2], held[1::2])
    assert np.flatnonzero(pictures.held_out(0.4, Water.BLUE)).tolist() == [10, 11]
    with pytest.raises(InputError, match="no pairs show teal water"):
        pictures.held_out(0.4, Water.TEAL)


def test_a_raw_picture_without_a_reference_is_named(folder):
    (folder / "reference/3.bmp").unlink()
    with pytest.raises(InputError, match=r"3\.png has no picture of the same name"):
        list_pairs(folder)


def test_a_pair_of_two_sizes_is_named(folder):
    save_image(folder / "reference/0.bmp", scene(0)[:32])
    with pytest.raises(InputError, match="is 96x64 but its reference is 96x32"):
        list_pairs(folder)[0].read()


def test_modelled_water_takes_red_first_and_lowers_contrast():
    torch.manual_seed(0)
    clean = torch.rand(1, 16, 16, 1).expand(200, -1, -1, 3)
    recorded, restored = submerge(clean)
    blue, green, red = recorded.mean((1, 2)).T
    assert (red < torch.maximum(blue, green)).float().mean() > 0.9
    assert 0.25 < (blue > green).float().mean() < 0.75
    assert recorded.std((1, 2)).mean() < 0.6 * restored.std((1, 2)).mean()


def test_inputs_and_targets_stay_aligned():
    torch.manual_seed(0)
    pictures = torch.tensor(cv2.resize(scene(0)[..., 0], (64, 64)))[None, ..., None].repeat(
        1, 1, 1, 3
    )
    batches = Batches(RECIPES[Architecture.REALTIME], pictures // 2, pictures, pictures)
    for given, target in zip(*batches.draw(), strict=True):
        assert np.corrcoef(given[..., 1].flatten(), target[..., 1].flatten())[0, 1] > 0.5


def test_divergence_of_unit_gaussians_is_half_their_squared_distance():
    zeros = torch.zeros(3, 2, 20)
    assert divergence(Latents(zeros + 2, zeros), Latents(zeros, zeros)) == pytest.approx(40 * 2)


def test_puie_training_reaches_the_prior_the_posterior_and_the_decoder_but_not_the_resnet():
    torch.manual_seed(0)
    loss = PuieLoss(PuieNetwork(8), 8)
    optimiser = torch.optim.SGD(loss.parameters(), 0.01)
    inputs = torch.randint(60, 160, (6, 32, 32, 3), dtype=torch.uint8)
    for _ in range(2):  # The head starts at zero, and passes nothing back at first.
        loss(inputs, inputs / 200).backward()
        optimiser.step()
    for name, weight in loss.named_parameters():
        moved = weight.grad is not None and bool(weight.grad.any())
        assert moved != name.startswith("perceptual") or "excitation" in name, name


def test_training_learns_the_users_own_look(folder, tmp_path):
    pairs = list_pairs(folder)
    pictures = TrainingSet.read(pairs, [])
    recipe = RECIPES[Architecture.REALTIME].changed(steps=120)
    card = train_enhancer(recipe, pictures, pictures.held_out(0.2), tmp_path, terms="Ours alone.")
    scores = score_enhancer(pairs[:10], EnhancerSettings(model=str(tmp_path), device="torch"))
    assert scores["all"]["enhanced_psnr_db"] > scores["all"]["stretch_psnr_db"] + 8
    assert "Ours alone." in card
    assert "| all | 2 |" in card
