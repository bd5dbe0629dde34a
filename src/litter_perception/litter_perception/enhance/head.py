"""What both networks share: how they see a thumbnail, and how they state a `ColourTransform`.

They see the picture with each channel stretched, which removes most of what differs between
waters, and predict a bounded departure from that stretch. They also say how far to trust it,
because in a water unlike any in training a network alone does worse than the classical correction.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from litter_perception.enhance.classical import CLIPPED_SHARE, MIN_SPAN
from litter_perception.enhance.transform import MAX_GAIN, MAX_OFFSET

HISTOGRAM_BINS = 6
STATISTICS = 3 * (HISTOGRAM_BINS + 5)
CURVE_SEGMENTS = 12
CURVE_DOMAIN = (-0.25, 1.25)
"""In stretched levels. It reaches past them, so that a curve can keep what the stretch clips."""
KNOWN_VIEWS = 256
FAMILIAR_DISTANCE, STRANGE_DISTANCE = 0.35, 0.6
"""Root mean square, from a view's statistics to the nearest of those in training."""
LEAST_TRUST = 0.05


class View(NamedTuple):
    """A batch of thumbnails as the networks see it."""

    stretched: Tensor
    """(batch, 3, rows, columns), about -0.5 to 0.5."""
    centre: Tensor
    span: Tensor
    """(batch, 3), as `centre`: the levels that were stretched."""
    statistics: Tensor
    """(batch, STATISTICS), each of the order of 1."""


class Correction(NamedTuple):
    """A batch of `ColourTransform`s, field by field, and the trust in each from 0 to 1."""

    curves: Tensor
    mix: Tensor
    gain: Tensor
    offset: Tensor
    trust: Tensor

    def apply(self, images_bgr: Tensor) -> Tensor:
        """A differentiable `ColourTransform.apply`: from bytes to values of about 0 to 1."""
        colours = self.curves.gather(1, images_bgr.flatten(1, 2).long())
        colours = (colours @ self.mix[..., :3].mT + self.mix[:, None, :, 3]).clamp(0, 1)
        shading = torch.cat([self.gain, self.offset], dim=3).permute(0, 3, 1, 2)
        shading = functional.interpolate(shading, images_bgr.shape[1:3], mode="bilinear")
        gain, offset = shading.permute(0, 2, 3, 1).chunk(2, dim=3)
        return (colours.view(images_bgr.shape) * gain).clamp(max=1) + offset


def view_of(thumbnails_bgr: Tensor) -> View:
    """Takes bytes, as (batch, rows, columns, 3)."""
    images = thumbnails_bgr.permute(0, 3, 1, 2).contiguous().float() / 255
    pixels = images.flatten(2)
    # The mean of a tail flickers less than the one pixel at its edge.
    tail = max(1, int(2 * CLIPPED_SHARE * int(pixels.shape[2])))
    high = pixels.topk(tail, sorted=False).values.mean(2)
    low = -(-pixels).topk(tail, sorted=False).values.mean(2)
    centre, span = (high + low) / 2, (high - low).clamp(min=MIN_SPAN)
    stretched = ((images - centre[..., None, None]) / span[..., None, None]).clamp(-0.5, 0.5)

    sample = stretched[..., ::2, ::2].flatten(2)
    bin_starts = torch.arange(HISTOGRAM_BINS, device=sample.device)[:, None]
    share_above = (HISTOGRAM_BINS * (sample[:, :, None] + 0.5) - bin_starts).clamp(0, 1).mean(3)
    flat_share_above = 1 - (bin_starts.T + 0.5) / HISTOGRAM_BINS
    mean = sample.mean(2)
    deviations = sample - mean[..., None]
    spread = (deviations.square().mean(2) + 1e-4).sqrt()
    correlation = (deviations * deviations.roll(1, 1)).mean(2) / (spread * spread.roll(1, 1))
    statistics = [
        8 * (share_above - flat_share_above).flatten(1),
        4 * low,
        4 * (1 - high),
        4 * (centre + span * mean - 0.45),
        10 * (spread - 0.2),
        3 * (correlation - 0.8),
    ]
    return View(stretched, centre, span, torch.cat(statistics, dim=1))


class CorrectionHead(nn.Module):
    """Turns a network's features into a correction. Untrained, it gives the plain stretch."""

    def __init__(self, summary_width: int, map_width: int) -> None:
        super().__init__()
        self.colour = nn.Linear(summary_width, 3 * (CURVE_SEGMENTS + 2) + 12)
        self.shading = nn.Conv2d(map_width, 6, 1)
        for layer in (self.colour, self.shading):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)
        # Judging that a picture is already clean is easier than undoing the stretch exactly.
        self.need = nn.Sequential(nn.Linear(STATISTICS, 32), nn.SiLU(), nn.Linear(32, 1))
        self.register_buffer("known_statistics", torch.zeros(KNOWN_VIEWS, STATISTICS))

    def remember(self, thumbnails_bgr: Tensor) -> None:
        """Notes which waters training covers."""
        chosen = torch.linspace(0, len(thumbnails_bgr) - 1, KNOWN_VIEWS).round().long()
        self.known_statistics.copy_(view_of(thumbnails_bgr[chosen]).statistics)

    def forward(self, view: View, summary: Tensor, feature_map: Tensor) -> Correction:
        colour = self.colour(summary).float().tanh()
        shading = self.shading(feature_map).float().tanh().permute(0, 2, 3, 1)
        need = (4 * self.need(view.statistics).float() + 3).sigmoid()[..., None]

        levels = torch.arange(256, device=colour.device)[:, None] / 255
        curves = _monotone_curves(levels, view, colour[:, 12:].unflatten(1, (1, 3, -1)))
        unmixed = torch.eye(3, 4, device=colour.device)
        return Correction(
            curves=levels + need * (curves - levels),
            mix=unmixed + need * 0.5 * colour[:, :12].unflatten(1, (3, 4)),
            gain=1 + need[..., None] * (MAX_GAIN - 1) / 2 * shading[..., :3],
            offset=need[..., None] * MAX_OFFSET / 2 * shading[..., 3:],
            trust=torch.maximum(self._familiarity(view), 1 - need.flatten()),
        )

    def _familiarity(self, view: View) -> Tensor:
        distance = (
            (view.statistics[:, None] - self.known_statistics).square().mean(2).amin(1).sqrt()
        )
        strangeness = (distance - FAMILIAR_DISTANCE) / (STRANGE_DISTANCE - FAMILIAR_DISTANCE)
        return 1 - (1 - LEAST_TRUST) * strangeness.clamp(0, 1)


def _monotone_curves(levels: Tensor, view: View, shape: Tensor) -> Tensor:
    """Piecewise-linear curves through mid-grey. `shape` holds lift, contrast and each slope."""
    lift, contrast, slopes = shape[..., 0], shape[..., 1:2], shape[..., 2:]
    stretched = (levels - view.centre[:, None]) / view.span[:, None] + 0.5
    step = (CURVE_DOMAIN[1] - CURVE_DOMAIN[0]) / CURVE_SEGMENTS
    starts = CURVE_DOMAIN[0] + step * torch.arange(CURVE_SEGMENTS, device=levels.device)
    covered = (stretched[..., None] - starts).clamp(0, step) - (0.5 - starts).clamp(0, step)
    rise = (covered * (0.7 * contrast + 0.7 * slopes).exp()).sum(3)
    return (0.5 + 0.4 * lift + rise).clamp(0, 1)
