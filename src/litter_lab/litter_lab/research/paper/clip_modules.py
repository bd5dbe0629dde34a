"""An open_clip ViT in PyTorch, with each patch projected as the pooled feature would be."""

from collections.abc import Sequence

import open_clip
import torch

from litter_perception.arrays import Floats
from litter_perception.camera.networks.normalise_modules import Normalise
from litter_perception.camera.networks.siglip import SIGLIP
from litter_perception.camera.networks.siglip_modules import load_siglip
from litter_perception.errors import ModelError


class ClipPatches(torch.nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.visual = (_load(name) if name else load_siglip(SIGLIP.folder())).visual
        statistics = getattr(self.visual, "preprocess_cfg", {"mean": (0.5,) * 3, "std": (0.5,) * 3})
        self.normalise = Normalise(statistics["mean"], statistics["std"])
        self.image_size = tuple(self.visual.image_size)
        self.from_timm = hasattr(self.visual, "trunk")
        owner = getattr(self.visual.trunk, "patch_embed", None) if self.from_timm else self.visual
        self.grid = tuple(getattr(owner, "grid_size", ()))
        if not self.grid:
            raise ModelError(f"paper's clip is '{name}', which is not a vision transformer")
        self.visual.output_tokens = True

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        visual, pixels = self.visual, self.normalise(image)
        if self.from_timm:
            trunk = visual.trunk
            tokens = trunk.forward_features(pixels)[0, trunk.num_prefix_tokens :, None]
            # Each patch is pooled as if it were a whole picture, its class token included.
            alone = tokens.expand(-1, 1 + trunk.num_prefix_tokens, -1)
            features = visual.head(trunk.forward_head(alone))
        else:
            tokens = visual(pixels)[1][0]
            features = (
                visual.ln_post(tokens) if visual.final_ln_after_pool else tokens
            ) @ visual.proj
        return torch.nn.functional.normalize(features, dim=-1).reshape(*self.grid, -1)


def embed_texts(name: str, texts: Sequence[str]) -> Floats:
    tokens = open_clip.get_tokenizer(_split(name)[0])(list(texts))
    with torch.inference_mode():
        return _load(name).encode_text(tokens, normalize=True).numpy()


def _split(name: str) -> tuple[str, str | None]:
    """open_clip's model name, and its pretrained tag if the name does not imply the weights."""
    if name.startswith(("hf-hub:", "local-dir:")):
        return name, None
    architecture, _, tag = name.partition("/")
    return architecture, tag


def _load(name: str) -> torch.nn.Module:
    try:
        return open_clip.create_model(*_split(name), require_pretrained=True).eval()
    except (OSError, RuntimeError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise ModelError(f"open_clip cannot load paper's clip '{name}': {reason}") from None
