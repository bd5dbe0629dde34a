from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from torch.nn import functional

from litter_lab.training.loop import Step
from litter_lab.training.sonar.batches import Batches
from litter_lab.training.sonar.loss import segmentation_loss
from litter_lab.training.sonar.recipe import Augmentation, SonarRecipe, choose_recipe
from litter_lab.training.sonar.start import initial_network
from litter_lab.training.sonar.tiles import IGNORED, NATURAL, Tile, TrainingTiles
from litter_perception.errors import SettingsError
from litter_perception.sonar.model import SonarConfig
from litter_perception.sonar.network import SonarNetwork

ARCHITECTURES = ["unet", "linknet", "pspnet", "deeplabv3"]
ENCODERS = ["resnet18", "vgg16", "efficientnet_b0", "inception_v3", "inception_resnet_v2"]


def paper_design(architecture, encoder):
    return choose_recipe("paper", design={"architecture": architecture, "encoder": encoder}).design


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("encoder", ENCODERS)
def test_each_of_the_papers_networks_labels_every_pixel(architecture, encoder):
    with torch.device("meta"):
        network = SonarNetwork(paper_design(architecture, encoder), classes=12)
        assert network(torch.zeros(2, 1, 480, 320)).shape == (2, 12, 480, 320)


@pytest.mark.parametrize(
    ("architecture", "encoder"),
    zip(ARCHITECTURES, ["inception_v3", "efficientnet_b0", "resnet18", "vgg11"], strict=True),
)
def test_a_step_lowers_each_architectures_loss(architecture, encoder):
    torch.manual_seed(0)
    network = SonarNetwork(paper_design(architecture, encoder), classes=3)
    echoes = torch.rand(2, 1, 96, 96) * 255
    labels = (echoes[:, 0] > 128).long()
    torch.manual_seed(1)  # The same dropout both times.
    before = segmentation_loss(network(echoes), labels, jaccard=0)
    before.backward()
    assert next(network.parameters()).grad.abs().sum() > 0
    decoder_parameters = [one for name, one in network.named_parameters() if "encoder" not in name]
    # A deep, untrained encoder is chaotic on so small a batch, so only the decoder takes the step.
    torch.optim.Adam(decoder_parameters, 1e-5).step()
    torch.manual_seed(1)
    assert segmentation_loss(network(echoes), labels, jaccard=0) < before


def test_without_jaccard_the_loss_is_pytorchs_cross_entropy():
    logits, labels = torch.randn(2, 3, 8, 8), torch.randint(3, (2, 8, 8))
    labels[0, :4] = IGNORED
    expected = functional.cross_entropy(logits, labels, ignore_index=IGNORED)
    torch.testing.assert_close(segmentation_loss(logits, labels, jaccard=0), expected)


def draw(label, **augmentation):
    echoes, labels = np.full((480, 320), 50, np.uint8), np.zeros((480, 320), np.uint8)
    echoes[200:260, 100:140], labels[200:260, 100:140] = 200, label
    recipe = SonarRecipe(batch=16).changed(augmentation={"tone": 0, **augmentation})
    torch.manual_seed(0)
    batches = Batches(TrainingTiles([Tile(echoes, labels)]), recipe, [2], torch.device("cpu"))
    return batches.draw(Step(0, 0, np.random.default_rng(0)))


def test_labels_stay_on_their_echoes_through_warping_and_pasting():
    echoes, labels = draw(1, paste=1)
    bright, labelled = echoes[:, 0] > 125, labels == 1
    assert (bright & labelled).sum() / (bright | labelled).sum() > 0.9


def test_objects_are_pasted_and_walls_are_not():
    assert (draw(1, paste=1)[1] > 0).sum() > 1.5 * (draw(1, paste=0)[1] > 0).sum()
    assert torch.equal(draw(2, paste=1)[1], draw(2, paste=0)[1])


def test_marking_a_fish_costs_more_than_marking_sand():
    logits = torch.tensor([0.0, 3.0]).view(1, 2, 1, 1)
    sand, fish = (segmentation_loss(logits, torch.tensor([[[one]]]), 0) for one in (0, NATURAL))
    assert fish > 10 * sand > 0


def test_options_outrank_the_recipe_file_which_outranks_the_preset(tmp_path):
    (tmp_path / "recipe.yaml").write_text("batch: 8\nsteps: 5\ndesign: {encoder: vgg19}")
    recipe = choose_recipe("paper", tmp_path / "recipe.yaml", design={}, steps=9)
    assert (recipe.batch, recipe.steps, recipe.patience) == (8, 9, 3)
    assert (recipe.design.encoder, recipe.design.encoder_depth) == ("vgg19", 5)


def test_a_misspelt_architecture_is_named():
    with pytest.raises(SettingsError, match="architecture' is 'u-net'"):
        choose_recipe("paper", design={"architecture": "u-net"})


def test_an_unknown_encoder_is_named():
    with pytest.raises(SettingsError, match="'resnet35' is not"):
        SonarNetwork(paper_design("unet", "resnet35"), classes=2)


def test_the_default_encoder_starts_from_imagenet():
    config = SonarConfig(classes=("background", "can"), not_litter=(), design=SonarRecipe().design)
    encoder = initial_network(config, SonarRecipe(), None).body.encoder.model
    assert encoder.bn1.num_batches_tracked > 1000


def test_calming_takes_the_cube_root_of_factors_and_a_third_of_amounts():
    calm = Augmentation(zoom=8, turn_deg=30, paste=0.6).calmed()
    assert (calm.zoom, calm.turn_deg, calm.paste) == pytest.approx((2, 10, 0.2))
    assert calm.crop_px == Augmentation().crop_px


def test_a_recipe_of_release_0_1_is_read_whole():
    path = Path(__file__).with_name("recipe_0_1.yaml")
    read = choose_recipe("paper", path, design={}).model_dump(mode="json")
    assert read | yaml.safe_load(path.read_text()) == read
