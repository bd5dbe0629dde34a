"""A physical model of a camera under water, drawn at random for each picture of a batch.

Pictures are (batch, rows, columns, 3) in BGR, from 0 to 1.
"""

import torch
from torch import Tensor
from torch.nn import functional

GAMMA = 2.2


def submerge(clean: Tensor) -> tuple[Tensor, Tensor]:
    """Gives what a camera would record, and a restoration that could be made from it.

    The restoration keeps a little of the far water: what lies behind that cannot be recovered.
    """
    # Red always dies first; plankton and silt decide whether blue or green lasts longer.
    blue_green = uniform(clean, -0.9, 1.1)
    red = uniform(clean, 0.4, 2.6) + blue_green.abs()
    absorption = torch.cat([blue_green.clamp(min=0), (-blue_green).clamp(min=0), red], dim=3)
    absorption = absorption * uniform(clean, 0.25, 1.3)
    daylight = (-absorption).exp() * uniform(clean, 0.45, 1.2)
    veil = (-absorption * uniform(clean, 1, 1.8)).exp() * uniform(clean, 0.08, 0.55)

    nearest, further = uniform(clean, 0.05, 0.7), uniform(clean, 0, 1.2) ** 2 * _relief(clean)
    attenuation = uniform(clean, 0.3, 1) + 0.5 * absorption
    radiance = clean**GAMMA

    def through(distance: Tensor, light: Tensor | float, haze: Tensor) -> Tensor:
        transmission = (-attenuation * distance).exp()
        return (radiance * light * transmission + haze * (1 - transmission)) ** (1 / GAMMA)

    recorded = through(nearest + further, daylight, veil)
    # Cameras set their own black level, which hides part of the veil.
    black = uniform(clean, 0, 1, channels=3) * uniform(clean, 0, 0.3)
    recorded = (recorded - black) / (1 - black)
    recorded = recorded + uniform(clean, 0, 0.008) * torch.randn_like(clean)
    return recorded.clamp(0, 1), through(0.4 * further, 1.0, veil).clamp(0, 1)


def uniform(pictures: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    """One draw for each picture, shaped to broadcast over it."""
    return low + (high - low) * torch.rand(len(pictures), 1, 1, channels, device=pictures.device)


def _relief(pictures: Tensor) -> Tensor:
    """A smooth distance map from 0 to 1 that tends to recede towards the top, as a seabed does."""
    device = pictures.device
    slope = uniform(pictures, 0, 3) * torch.linspace(1, 0, 4, device=device)[:, None]
    coarse = slope + torch.rand(len(pictures), 1, 4, 4, device=device)
    coarse = coarse - coarse.amin((2, 3), keepdim=True)
    coarse = coarse / coarse.amax((2, 3), keepdim=True)
    smooth = functional.interpolate(
        coarse, pictures.shape[1:3], mode="bilinear", align_corners=True
    )
    return smooth.permute(0, 2, 3, 1)
