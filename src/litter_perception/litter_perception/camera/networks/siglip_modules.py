"""open_clip's SigLIP 2 in PyTorch, cut into a trunk, a pooling head and a text tower."""

import json
from pathlib import Path

import open_clip
import torch
from safetensors.torch import load_file
from torch.nn import functional

from litter_perception.camera.networks.normalise_modules import Normalise


def load_siglip(folder: Path) -> open_clip.CustomTextCLIP:
    config = json.loads((folder / "open_clip_config.json").read_bytes())["model_cfg"]
    del config["custom_text"]
    # Random initial weights would cost seconds and 1.5 GB, only to be overwritten.
    with torch.device("meta"):
        model = open_clip.CustomTextCLIP(**config)
    model.load_state_dict(load_file(folder / "open_clip_model.safetensors"), assign=True)
    return model.eval()


class SiglipTrunk(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        trunk = load_siglip(folder).visual.trunk
        self.normalise = Normalise((0.5,) * 3, (0.5,) * 3)
        self.patches = trunk.patch_embed.proj
        self.blocks = trunk.blocks
        self.norm = trunk.norm
        positions = trunk.pos_embed.detach().unflatten(1, trunk.patch_embed.grid_size)
        self.register_buffer("positions", positions.permute(0, 3, 1, 2))

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        patches = self.patches(self.normalise(images))
        positions = functional.interpolate(self.positions, patches.shape[2:], mode="bilinear")
        # Autocast interpolates in float32, which every residual sum would inherit.
        patches = patches + positions.type_as(patches)
        return self.norm(self.blocks(patches.flatten(2).transpose(1, 2)))


class SiglipHead(torch.nn.Module):
    """The attention pool, with a bias on each patch's attention for each part that is asked for."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        pool = load_siglip(folder).visual.trunk.attn_pool
        self.heads = pool.num_heads
        self.project, self.norm, self.mlp = pool.proj, pool.norm, pool.mlp
        keys, values = pool.kv.weight.detach().chunk(2)
        self.register_buffer("value_weight", values)
        self.register_buffer("value_bias", pool.kv.bias.detach().chunk(2)[1])
        # The one query is learnt, so it folds into the keys. Their bias cancels in the softmax.
        query = pool.q(pool.latent).detach().view(self.heads, 1, -1) * pool.scale
        self.register_buffer("asking", (query @ keys.unflatten(0, (self.heads, -1)))[:, 0])

    def forward(self, tokens: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        attention = functional.linear(tokens, self.asking).transpose(1, 2)[:, :, None]
        values = functional.linear(tokens, self.value_weight, self.value_bias)
        values = values.unflatten(2, (self.heads, -1)).transpose(1, 2)
        pooled = (attention + bias[:, None]).softmax(dim=-1) @ values
        pooled = self.project(pooled.transpose(1, 2).flatten(2))
        return functional.normalize(pooled + self.mlp(self.norm(pooled)), dim=-1)


class SiglipText(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.tower = load_siglip(folder).text

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return functional.normalize(self.tower(tokens), dim=-1)
