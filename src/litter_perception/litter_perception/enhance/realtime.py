"""A network small enough for every frame: colour statistics and a coarse look at the layout."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from litter_perception.enhance.head import STATISTICS, Correction, CorrectionHead, view_of

LAYOUT_PX = 16


class RealtimeNetwork(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layout = nn.Sequential(
            nn.Conv2d(3, width, 3, 2, 1, padding_mode="replicate"),
            nn.SiLU(),
            nn.Conv2d(width, width, 3, 1, 1, padding_mode="replicate"),
            nn.SiLU(),
        )
        self.summary = nn.Sequential(
            nn.Linear(STATISTICS + width, 4 * width),
            nn.SiLU(),
            nn.Linear(4 * width, 4 * width),
            nn.SiLU(),
        )
        self.modulation = nn.Linear(4 * width, 2 * width)
        self.local = nn.Sequential(nn.Conv2d(width, width, 1), nn.SiLU())
        self.head = CorrectionHead(4 * width, width)

    def forward(self, thumbnails_bgr: Tensor) -> Correction:
        view = view_of(thumbnails_bgr)
        layout = self.layout(4 * functional.adaptive_avg_pool2d(view.stretched, LAYOUT_PX))
        summary = self.summary(torch.cat([view.statistics, layout.mean((2, 3))], dim=1))
        scale, shift = self.modulation(summary)[..., None, None].chunk(2, dim=1)
        return self.head(view, summary, self.local(layout * (1 + scale) + shift))
