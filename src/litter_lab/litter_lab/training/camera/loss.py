"""The loss of the real-time segmenter, which cares for litter first and its material second."""

import torch
from torch import Tensor

from litter_lab.training.camera.views import UNJUDGED

NAMING_WEIGHT = 0.5
OVERLAP_WEIGHT = 0.25
SPECK_SHARE = 1e-3
"""False litter on this share of a clean frame costs half as much as missing an object."""


def litter_loss(logits: Tensor, classes: Tensor, is_litter: Tensor) -> Tensor:
    """Takes (batch, cells, classes) logits, each cell's true class, and a flag for each class."""
    log_chances = logits.float().log_softmax(2)
    named, judged = classes >= 0, classes != UNJUDGED
    classes = classes.clamp(min=0)
    naming = -(log_chances.gather(2, classes[..., None])[..., 0] * named).mean()

    sides = torch.stack([is_litter, ~is_litter], dim=1).float()
    with torch.autocast(logits.device.type, enabled=False):
        litter, other = (log_chances.exp() @ sides).unbind(2)
    true = is_litter[classes]
    telling = -((torch.where(true, litter, other) + 1e-6).log() * judged).mean()

    litter = litter * judged
    shared, total = (litter * true).mean(1), (litter + true).mean(1)
    by_frame = 1 - ((2 * shared + SPECK_SHARE) / (total + SPECK_SHARE)).mean()
    pooled = 1 - (2 * shared.mean() + SPECK_SHARE) / (total.mean() + SPECK_SHARE)
    return telling + NAMING_WEIGHT * naming + OVERLAP_WEIGHT * (by_frame + pooled)
