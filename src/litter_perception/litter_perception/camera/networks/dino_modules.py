"""DINOv2 in PyTorch, at one input size."""

from pathlib import Path

import torch
from transformers import Dinov2Model

from litter_perception.camera.networks.normalise_modules import Normalise
from litter_perception.camera.networks.pretrained_modules import load_pretrained


class DinoPatches(torch.nn.Module):
    def __init__(self, folder: Path, width: int, height: int, layers: tuple[int, ...]) -> None:
        super().__init__()
        model = load_pretrained(Dinov2Model, folder)
        self.grid = (height // model.config.patch_size, width // model.config.patch_size)
        self.layers = layers
        self.normalise = Normalise()
        self.patches = model.embeddings.patch_embeddings
        self.blocks = model.encoder.layer[: max(layers)]
        self.norm = model.layernorm
        tokens = torch.empty(1, 1 + self.grid[0] * self.grid[1], model.config.hidden_size)
        positions = model.embeddings.interpolate_pos_encoding(tokens, height, width).detach()
        self.register_buffer("first", model.embeddings.cls_token.detach() + positions[:, :1])
        self.register_buffer("positions", positions[:, 1:])

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        patches = self.patches(self.normalise(image)) + self.positions
        tokens = torch.cat([self.first, patches], dim=1)
        features = []
        for depth, block in enumerate(self.blocks, start=1):
            tokens = block(tokens)
            if depth in self.layers:
                features.append(self.norm(tokens[0, 1:]))
        return torch.cat(features, dim=1).reshape(*self.grid, -1)
