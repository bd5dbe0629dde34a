"""SigLIP 2's text embeddings. Each is kept on disk, so the tower is loaded only for new text."""

import hashlib
import shutil
import string
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.camera.networks.siglip import SIGLIP
from litter_perception.camera.networks.tokenise import CONTEXT_TOKENS, tokenise
from litter_perception.files import staged
from litter_perception.inference.cache import cache_dir
from litter_perception.inference.hub import HubModel
from litter_perception.inference.network import DYNAMIC, Network, TensorSpec
from litter_perception.inference.runtime import Runtime

if TYPE_CHECKING:
    import torch

TOKENIZER = HubModel(
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    ("tokenizer.json",),
    "Apache-2.0",
)
TEXTS_AT_ONCE = 16


class TextEmbedder:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        # Kept by device, so that preparing for one also prepares its tower for later prompts.
        self._folder = (
            cache_dir() / "texts" / f"{TOWER.name}-{SIGLIP.revision[:16]}-{runtime.device}"
        )
        self._tokenizer_file = runtime.cached(
            "siglip2-tokenizer", TOKENIZER.revision, _copy_tokenizer, ".json"
        )

    def __call__(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text."""
        texts = [canonical(text) for text in texts]
        missing = [text for text in dict.fromkeys(texts) if not self._file(text).exists()]
        if missing:
            self._embed(missing)
        return np.stack([np.load(self._file(text)) for text in texts])

    def _embed(self, texts: list[str]) -> None:
        tokens = np.array(tokenise(texts, self._tokenizer_file), np.int64)
        tower = self._runtime.load(TOWER)
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            batch = slice(start, start + TEXTS_AT_ONCE)
            for text, embedding in zip(texts[batch], tower(tokens[batch])[0], strict=True):
                with staged(self._file(text)) as draft:
                    np.save(draft, embedding)

    def _file(self, text: str) -> Path:
        return self._folder / f"{hashlib.sha256(text.encode()).hexdigest()[:32]}.npy"


def canonical(text: str) -> str:
    """Text as SigLIP was trained on it: lower case, with no punctuation."""
    plain = text.replace("_", " ").translate(str.maketrans("", "", string.punctuation))
    return " ".join(plain.lower().split())


def _copy_tokenizer(path: Path) -> None:
    shutil.copyfile(TOKENIZER.folder() / "tokenizer.json", path)


def _build_tower() -> "torch.nn.Module":
    from litter_perception.camera.networks.siglip_modules import SiglipText

    return SiglipText(SIGLIP.folder())


TOWER = Network(
    "siglip2-text",
    f"1 {SIGLIP.revision}",
    _build_tower,
    (TensorSpec((DYNAMIC, CONTEXT_TOKENS), "int64"),),
    half_weights=True,
)
