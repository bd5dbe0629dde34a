"""Makes new scenes of old pings. Echoes and labels are floats, `[tile][1][row][column]`."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from litter_lab.training.sonar.laying import LIT_GREY
from litter_lab.training.sonar.recipe import Augmentation
from litter_perception.sonar.intensity import SEABED_GREY
from litter_perception.sonar.tiling import TILE_HEIGHT, TILE_WIDTH

OFF_CENTRE = 0.45
"""The random shift of a crop, as a share of its half width."""
CELL_PX = 4
"""Pasting masks are worked out on cells of this size."""
SHADOW_CELLS = 12


def crop(
    echoes: Tensor, labels: Tensor, aims_px: Tensor, settings: Augmentation
) -> tuple[Tensor, Tensor]:
    """Mirrored, turned, zoomed and warped crops, each with its aim somewhere inside."""
    count, size = len(echoes), settings.crop_px
    zoom = settings.zoom ** _peaked(echoes)
    stretch = settings.stretch ** _peaked(echoes)
    turn_rad = math.radians(settings.turn_deg) * _peaked(echoes)
    mirror = torch.where(_uniform(echoes) < 0, -1, 1)

    steps = torch.arange(size, device=echoes.device) - (size - 1) / 2
    across = (steps + _uniform(echoes) * OFF_CENTRE * size / 2) * mirror * zoom
    along = (steps[:, None] + _uniform(echoes) * OFF_CENTRE * size / 2) * zoom * stretch
    # A large crop around an object at the fan's edge would be mostly black.
    inward = (size / TILE_HEIGHT) ** 2
    centre_x = aims_px[:, 0].view(count, 1, 1, 1) * (1 - inward) + TILE_WIDTH / 2 * inward
    centre_y = aims_px[:, 1].view(count, 1, 1, 1) * (1 - inward) + TILE_HEIGHT / 2 * inward
    x = centre_x + across * turn_rad.cos() - along * turn_rad.sin()
    y = centre_y + across * turn_rad.sin() + along * turn_rad.cos()
    x = x + settings.warp_px * _smooth_noise(x, cell_px=40)
    y = y + settings.warp_px * _smooth_noise(y, cell_px=40)
    grid = torch.stack([x[:, 0] * (2 / TILE_WIDTH) - 1, y[:, 0] * (2 / TILE_HEIGHT) - 1], dim=-1)
    return (
        functional.grid_sample(echoes, grid, align_corners=False),
        functional.grid_sample(labels, grid, mode="nearest", align_corners=False),
    )


def paste(
    echoes: Tensor, labels: Tensor, portable: Tensor, donor: int, chance: float
) -> tuple[Tensor, Tensor]:
    """Gives crops the objects, with their shadows, of the crop `donor` places before them."""
    objects = functional.max_pool2d(portable, CELL_PX)
    with_shadows = functional.max_pool2d(
        functional.pad(objects, (2, 2, 2, SHADOW_CELLS)), (SHADOW_CELLS + 3, 5), stride=1
    )
    in_fan = (echoes > 0).float()
    seabed = _seabed_grey(echoes, functional.avg_pool2d(in_fan, CELL_PX) * (1 - with_shadows))
    matched = echoes.roll(donor, 0) * _enlarge((seabed / seabed.roll(donor, 0)) ** 0.7, echoes)

    soft = functional.avg_pool2d(with_shadows, 3, stride=1, padding=1)
    pasted = _uniform(echoes) < 2 * chance - 1
    # A crop's own objects stay in front, so that its labels never outlive their echoes.
    free = 1 - functional.max_pool2d(labels.sign(), CELL_PX)
    lit = _enlarge((seabed > LIT_GREY).float(), free)
    opacity = _enlarge(soft.roll(donor, 0) * free * lit, echoes)
    opacity = opacity * in_fan * in_fan.roll(donor, 0) * pasted
    return (
        torch.lerp(echoes, matched, opacity),
        torch.where(opacity > 0.5, labels.roll(donor, 0), labels),
    )


def retone(echoes: Tensor, strength: float) -> Tensor:
    """Another sonar's beam width, speckle, contrast and gain, and uneven lighting."""
    in_fan = echoes > 0
    blurred = functional.avg_pool2d(echoes, (3, 5), stride=1, padding=(1, 2))
    echoes = torch.lerp(echoes, blurred, (strength * _uniform(echoes)).clamp(-0.2, 1))
    speckle = _smooth_noise(echoes, cell_px=2) * _uniform(echoes).relu() * 0.2
    shading = _smooth_noise(echoes, cell_px=80) * _uniform(echoes) * 0.25
    gain = torch.exp(strength * (0.4 * _peaked(echoes) + speckle + shading))
    contrast = torch.exp(strength * 0.55 * _peaked(echoes))
    echoes = SEABED_GREY * (echoes.relu() / SEABED_GREY) ** contrast * gain
    return echoes.clamp(max=255) * in_fan


def _seabed_grey(echoes: Tensor, is_seabed: Tensor) -> Tensor:
    """The mean grey of the bare seabed nearby."""
    weighted = torch.cat([functional.avg_pool2d(echoes, CELL_PX) * is_seabed, is_seabed], dim=1)
    nearby = functional.avg_pool2d(functional.avg_pool2d(weighted, 4), 5, stride=1, padding=2)
    return (nearby[:, :1] + 0.01 * SEABED_GREY) / (nearby[:, 1:] + 0.01)


def _uniform(like: Tensor) -> Tensor:
    """A number from -1 to 1 for each crop."""
    return torch.rand(len(like), 1, 1, 1, device=like.device) * 2 - 1


def _peaked(like: Tensor) -> Tensor:
    """The same, most often near 0."""
    return (_uniform(like) + _uniform(like)) / 2


def _smooth_noise(like: Tensor, cell_px: int) -> Tensor:
    cells = like.shape[-1] // cell_px + 1
    return _enlarge(torch.randn(len(like), 1, cells, cells, device=like.device), like)


def _enlarge(field: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(field, like.shape[2:], mode="bilinear")
