import cv2
import numpy as np
import pytest
import torch

from litter_perception.enhance.enhancer import Enhancer
from litter_perception.enhance.head import view_of
from litter_perception.enhance.puie import PuieNetwork
from litter_perception.enhance.settings import EnhancerSettings
from litter_perception.frame import Frame


def test_latents_set_the_mean_and_the_spread_of_the_features():
    torch.manual_seed(0)
    network, seen = PuieNetwork(8), []
    network.decoder.register_forward_pre_hook(lambda _, inputs: seen.extend(inputs))
    view = view_of(torch.randint(256, (1, 32, 32, 3)))
    latents = torch.randn(1, 2, 20)
    with torch.no_grad():
        network.decode(view, 5 + 3 * torch.randn(1, 8, 32, 32), latents)
        mean, spread = network.new_mean(latents[:, 0]), 1 + network.new_spread(latents[:, 1])
    assert torch.allclose(seen[0].mean((2, 3)), mean, atol=1e-4)
    assert torch.allclose(seen[0].std((2, 3)), spread.abs(), atol=1e-2)


def test_variants_follow_their_seed_and_their_mean_nears_the_most_probable(data):
    frame = Frame(cv2.imread(str(data / "uie/train/raw/101.jpg")))

    def enhance(**sampling):
        return Enhancer(EnhancerSettings(model="puie", device="torch", **sampling))(frame)

    def distance(one, other):
        return cv2.absdiff(one, other).mean()

    most_probable = enhance()
    variants = [enhance(samples=1, seed=seed) for seed in range(4)]
    assert np.array_equal(enhance(samples=1, seed=0), variants[0])
    assert distance(variants[0], variants[1]) > 1
    typical = np.mean([distance(variant, most_probable) for variant in variants])
    assert distance(enhance(samples=32), most_probable) == pytest.approx(0, abs=typical / 2)
