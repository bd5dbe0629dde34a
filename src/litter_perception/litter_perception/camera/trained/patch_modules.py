"""The real-time segmenter in PyTorch: classify DINOv2's patches, then blend them into pixels.

Each cell of 2x2 pixels takes a weighted mean of the logits of the nine patches around it. The
weights follow the picture's edges and know no class, so new classes need only a new `Head`.
Tensors are channels last: (batch, patch rows, patch columns, ...).
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

from litter_perception.camera.networks.dino import DINO
from litter_perception.camera.networks.dino_modules import DinoPatches
from litter_perception.camera.trained.config import CELLS, FEATURES, LAYERS, PatchConfig
from litter_perception.inference.weights import load_weights


class LowRankUpdate(nn.Module):
    """What training adds to one of DINOv2's matrices (LoRA)."""

    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(rank, layer.in_features) * layer.in_features**-0.5)
        self.up = nn.Parameter(torch.zeros(layer.out_features, rank))

    def forward(self, weight: Tensor) -> Tensor:
        return weight + self.up @ self.down


class Blender(nn.Module):
    """Gives each cell its weights for the nine patches around it."""

    def __init__(self, width: int = 16) -> None:
        super().__init__()
        self.detail = nn.Conv2d(3, width, 4, stride=2, padding=1)
        self.context = nn.Sequential(nn.Linear(FEATURES, 96), nn.GELU())
        self.layout = nn.Linear(96, CELLS * CELLS * width)
        self.queries = nn.Sequential(
            nn.ReLU(),
            nn.Conv2d(2 * width, 2 * width, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(2 * width, 2 * width, 3, padding=2, dilation=2),
            nn.ReLU(),
            nn.Conv2d(2 * width, width, 1),
        )
        self.keys = nn.Linear(96, width)
        # Starts as plain smooth interpolation.
        cell_xy = torch.cartesian_prod(*[(torch.arange(CELLS) + 0.5) / CELLS - 0.5] * 2)
        patch_xy = torch.cartesian_prod(*[torch.arange(-1.0, 2.0)] * 2)
        self.nearness = nn.Parameter(-2 * torch.cdist(cell_xy, patch_xy) ** 2)

    def forward(self, pixels: Tensor, features: Tensor) -> Tensor:
        context = self.context(features)
        layout = from_cells(self.layout(context).unflatten(3, (CELLS * CELLS, -1)))
        queries = to_cells(self.queries(torch.cat([self.detail(pixels), layout], dim=1)))
        likeness = queries @ neighbours(self.keys(context)).transpose(3, 4)
        return (likeness + self.nearness).softmax(4)


class Encoder(nn.Module):
    """Takes uint8 RGB; gives each patch's features and each cell's blending weights."""

    def __init__(self, config: PatchConfig) -> None:
        super().__init__()
        self.dino = DinoPatches(DINO.folder(), config.width, config.height, LAYERS)
        self.dino.requires_grad_(False)
        # Updates go by position, since the layers' names differ between releases of transformers.
        linear = [one for one in self.dino.blocks.modules() if isinstance(one, nn.Linear)]
        self._updated = linear if config.rank else []
        self.updates = nn.ModuleList(LowRankUpdate(layer, config.rank) for layer in self._updated)
        for layer, update in zip(self._updated, self.updates, strict=True):
            parametrize.register_parametrization(layer, "weight", update)
        self.blender = Blender()

    @classmethod
    def load(cls, config: PatchConfig, weights: Path) -> "Encoder":
        """With the updates folded in, so that it costs no more than plain DINOv2."""
        encoder = cls(config)
        load_weights(encoder.fitted(), weights)
        for layer in encoder._updated:
            parametrize.remove_parametrizations(layer, "weight")
        return encoder

    def fitted(self) -> nn.Module:
        """The parts that training changes, which are all that a model folder stores."""
        return nn.ModuleDict({"updates": self.updates, "blender": self.blender})

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        dino, pixels = self.dino, self.dino.normalise(images)
        patches = dino.patches(pixels) + dino.positions
        tokens = torch.cat([dino.first.expand(patches.shape[0], -1, -1), patches], dim=1)
        depths = []
        for depth, block in enumerate(dino.blocks, start=1):
            tokens = block(tokens)
            if depth in LAYERS:
                depths.append(functional.layer_norm(tokens[:, 1:], (FEATURES // len(LAYERS),)))
        features = torch.cat(depths, dim=2).unflatten(1, dino.grid)
        return features, self.blender(pixels, features)


class Head(nn.Module):
    """Takes an `Encoder`'s outputs; gives each cell's logits."""

    def __init__(self, config: PatchConfig, width: int = 192) -> None:
        super().__init__()
        self.centring = config.centring
        self.project = nn.Linear(FEATURES, width)
        self.surround = nn.Conv2d(width, width, 5, padding=2, groups=width)
        self.mix = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, width))
        self.classify = nn.Linear(width, len(config.classes))

    def forward(self, features: Tensor, blend: Tensor) -> Tensor:
        hidden = self.project(features)
        if self.centring:
            # What all patches share is the water and the light, which a few labels cannot span.
            shared = hidden.mean((1, 2), keepdim=True) - self.project.bias
            hidden = hidden - self.centring * shared
        hidden = functional.gelu(hidden)
        hidden = hidden + self.mix(self.surround(hidden.permute(0, 3, 1, 2)).permute(0, 2, 3, 1))
        return blend @ neighbours(self.classify(hidden))


class Probabilities(nn.Module):
    """A `Head` as it is deployed: gives a picture of probabilities for each class."""

    def __init__(self, config: PatchConfig, weights: Path) -> None:
        super().__init__()
        self.head = Head(config)
        load_weights(self.head, weights)

    def forward(self, features: Tensor, blend: Tensor) -> Tensor:
        return from_cells(self.head(features, blend)).softmax(1)


def neighbours(patches: Tensor) -> Tensor:
    """(batch, rows, columns, channels) to (batch, rows, columns, 9, channels)."""
    rows, columns = patches.shape[1:3]
    padded = torch.cat([patches[:, :1], patches, patches[:, -1:]], dim=1)
    padded = torch.cat([padded[:, :, :1], padded, padded[:, :, -1:]], dim=2)
    shifted = [padded[:, y : y + rows, x : x + columns] for y in range(3) for x in range(3)]
    return torch.stack(shifted, dim=3)


def to_cells(pictures: Tensor) -> Tensor:
    """(batch, channels, height, width) to (batch, rows, columns, cells of a patch, channels)."""
    split = pictures.unflatten(3, (-1, CELLS)).unflatten(2, (-1, CELLS))
    return split.permute(0, 2, 4, 3, 5, 1).flatten(3, 4)


def from_cells(cells: Tensor) -> Tensor:
    split = cells.unflatten(3, (CELLS, CELLS)).permute(0, 5, 1, 3, 2, 4)
    return split.flatten(4, 5).flatten(2, 3)
