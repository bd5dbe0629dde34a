"""What each architecture minimises."""

import timm
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.distributions import Normal, kl_divergence
from torch.nn import functional

from litter_lab.training.enhancer.recipe import Architecture, EnhancerRecipe
from litter_lab.training.imagenet import resnet_weights
from litter_perception.enhance.head import view_of
from litter_perception.enhance.learned import LATENT_SHAPE, load_network, new_network
from litter_perception.enhance.puie import Encoder, Latents
from litter_perception.model_folder import ModelFolder

ERROR_FLOOR = 5e-4
PERCEPTUAL_WEIGHT = 0.5
DIVERGENCE_WEIGHT = 0.1


def reconstruction(restored: Tensor, targets: Tensor) -> Tensor:
    """Mean PSNR, negated and scaled, except that errors under about 33 dB count for less."""
    return ((restored - targets).square().mean((1, 2, 3)) + ERROR_FLOOR).log().mean()


def divergence(posterior: Latents, prior: Latents) -> Tensor:
    """Kullback-Leibler, in nats a picture."""
    gaussians = (Normal(one.mean, one.log_sigma.exp(), False) for one in (posterior, prior))
    return kl_divergence(*gaussians).sum((1, 2)).mean()


def loss_for(recipe: EnhancerRecipe, start: ModelFolder | None) -> nn.Module:
    """A module that scores a batch. Its `network` is new, or a copy of `start`."""
    network = load_network(start) if start else new_network(recipe.architecture, recipe.width)
    if recipe.architecture is Architecture.REALTIME:
        return RealtimeLoss(network)
    return PuieTuningLoss(network) if start else PuieLoss(network, recipe.width)


class RealtimeLoss(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, inputs: Tensor, targets: Tensor) -> Tensor:
        return reconstruction(self.network(inputs).apply(inputs), targets)


class PuieTuningLoss(nn.Module):
    """Fits only the most probable picture, and holds the large convolutions: a CPU can do that."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network
        network.prior.requires_grad_(False).latents.requires_grad_(True)
        network.decoder.body.requires_grad_(False)

    def forward(self, inputs: Tensor, targets: Tensor) -> Tensor:
        no_noise = torch.zeros(LATENT_SHAPE, device=inputs.device)
        return reconstruction(self.network(inputs, no_noise).apply(inputs), targets)


class PuieLoss(nn.Module):
    """Reconstruction, perceptual and KL terms. It holds the posterior, which does not ship."""

    def __init__(self, network: nn.Module, width: int) -> None:
        super().__init__()
        self.network = network
        self.posterior = Encoder(width, views=2)
        self.perceptual = PerceptualDistance()

    def forward(self, inputs: Tensor, targets: Tensor) -> Tensor:
        view, target_view = view_of(inputs), view_of(255 * targets)
        with torch.autocast("cuda", torch.bfloat16, enabled=inputs.is_cuda):
            features, prior = self.network.prior(view)
            _, posterior = self.posterior(view, target_view)
            # The most probable picture is what runs by default, so half the batch trains just it.
            most_probable = torch.rand(len(inputs), 1, 1, device=inputs.device) < 0.5
            sampled = posterior.at(torch.randn_like(posterior.mean))
            latents = torch.where(most_probable, prior.mean, sampled)
            correction = self.network.decode(view, features, latents)
        restored = correction.apply(inputs)
        return (
            reconstruction(restored, targets)
            + PERCEPTUAL_WEIGHT * self.perceptual(restored, targets)
            + DIVERGENCE_WEIGHT * divergence(posterior, prior)
        )


class PerceptualDistance(nn.Module):
    """The relative difference between two pictures in the first stage of an ImageNet ResNet."""

    def __init__(self) -> None:
        super().__init__()
        resnet = timm.create_model("resnet18", features_only=True, out_indices=(1,))
        weights = load_file(resnet_weights("resnet18"))
        resnet.load_state_dict({name: weights[name] for name in resnet.state_dict()})
        self.resnet = resnet.eval().requires_grad_(False)

    def forward(self, restored_bgr: Tensor, targets_bgr: Tensor) -> Tensor:
        restored, targets = (
            self.resnet((one.flip(3).permute(0, 3, 1, 2) - 0.45) / 0.226)[0]
            for one in (restored_bgr, targets_bgr)
        )
        return functional.l1_loss(restored, targets) / targets.abs().mean()
