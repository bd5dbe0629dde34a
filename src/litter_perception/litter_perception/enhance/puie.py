"""P-UIE: the probabilistic enhancer of Fu et al. (2022), a conditional variational autoencoder.

A murky picture has many plausible restorations. Two Gaussian latents choose among them by setting
the mean and the spread of a U-Net's features. Only training needs the posterior, which is a second
`Encoder` that also sees the reference.

The published network paints the picture itself. This one ends in a `Correction` with a gain and an
offset for each pixel it saw, so it can look at a thumbnail and still keep a large frame's detail.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from litter_perception.enhance.head import STATISTICS, Correction, CorrectionHead, View, view_of
from litter_perception.enhance.learned import LATENT_SHAPE

FULL_WIDTH = 64


class Latents(NamedTuple):
    """Independent Gaussians, as (batch, *LATENT_SHAPE)."""

    mean: Tensor
    log_sigma: Tensor

    def at(self, noise: Tensor) -> Tensor:
        return self.mean + self.log_sigma.exp() * noise


class SeResBlock(nn.Module):
    """A residual block with squeeze and excitation."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(_convolution(width, width), nn.Conv2d(width, width, 3, padding=1))
        self.excitation = nn.Sequential(
            nn.Linear(width, width // 2), nn.ReLU(), nn.Linear(width // 2, width), nn.Sigmoid()
        )

    def forward(self, features: Tensor) -> Tensor:
        change = self.body(features)
        return features + change * self.excitation(change.mean((2, 3)))[..., None, None]


class Encoder(nn.Module):
    """A U-Net over one or more views, and the two latents that its features imply."""

    def __init__(self, width: int, views: int) -> None:
        super().__init__()
        self.stem = _convolution(3 * views, width)
        self.down = nn.ModuleList(
            nn.Sequential(_convolution(width, width), _convolution(width, width)) for _ in range(3)
        )
        self.bottom = nn.Sequential(*(SeResBlock(width) for _ in range(3)))
        self.up = nn.ModuleList(_convolution(2 * width, width) for _ in range(3))
        self.latents = nn.ModuleList(
            nn.Sequential(
                nn.Linear(width + views * STATISTICS, 128),
                nn.SiLU(),
                nn.Linear(128, 2 * LATENT_SHAPE[1]),
            )
            for _ in range(LATENT_SHAPE[0])
        )

    def forward(self, *views: View) -> tuple[Tensor, Latents]:
        features = self.stem(4 * torch.cat([view.stretched for view in views], dim=1))
        skips = []
        for stage in self.down:
            skips.append(features)
            features = stage(functional.avg_pool2d(features, 2))
        features = self.bottom(features)
        for stage, skip in zip(self.up, reversed(skips), strict=True):
            features = functional.interpolate(features, scale_factor=2, mode="bilinear")
            features = stage(torch.cat([features.to(skip.dtype), skip], dim=1))

        statistics = [view.statistics for view in views]
        gaussians = [
            estimate(torch.cat([moment, *statistics], dim=1))
            for estimate, moment in zip(self.latents, _moments(features), strict=True)
        ]
        mean, log_sigma = torch.stack(gaussians, dim=1).float().chunk(2, dim=2)
        return features, Latents(mean, 4 * (log_sigma / 4 - 0.5).tanh())


class PuieNetwork(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.prior = Encoder(width, views=1)
        self.new_mean = nn.Linear(LATENT_SHAPE[1], width)
        self.new_spread = nn.Linear(LATENT_SHAPE[1], width)
        self.decoder = SeResBlock(width)
        self.summary = nn.Sequential(nn.Linear(2 * width, 128), nn.SiLU())
        self.head = CorrectionHead(128, width)

    def forward(self, thumbnail_bgr: Tensor, noise: Tensor) -> Correction:
        """A correction for each row of standard normal `noise`; zeros give the most probable."""
        view = view_of(thumbnail_bgr)
        features, prior = self.prior(view)
        return self.decode(view, features, prior.at(noise))

    def decode(self, view: View, features: Tensor, latents: Tensor) -> Correction:
        """Adaptive instance normalisation: the latents replace the features' own moments."""
        mean, spread = (moment[..., None, None] for moment in _moments(features))
        new_mean, new_spread = self.new_mean(latents[:, 0]), 1 + self.new_spread(latents[:, 1])
        scale = new_spread[..., None, None] / spread
        shift = new_mean[..., None, None] - mean * scale
        styled = torch.addcmul(shift.to(features.dtype), features, scale.to(features.dtype))
        summary = self.summary(torch.cat([new_mean, new_spread - 1], dim=1))
        return self.head(view, summary, self.decoder(styled) / 4)


def _convolution(in_channels: int, out_channels: int) -> nn.Module:
    convolution = nn.Conv2d(in_channels, out_channels, 3, padding=1)
    nn.init.kaiming_normal_(convolution.weight, a=0.2)
    return nn.Sequential(convolution, nn.LeakyReLU(0.2))


def _moments(features: Tensor) -> tuple[Tensor, Tensor]:
    variance, mean = torch.var_mean(features, dim=(2, 3), correction=0)
    return mean.float(), (variance.float() + 1e-3).sqrt()
