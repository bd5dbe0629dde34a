"""A vocabulary as SigLIP sees it: turns image embeddings into evidence for each class."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from litter_perception.arrays import Floats
from litter_perception.camera.networks.text import TextEmbedder
from litter_perception.camera.vocabulary import Vocabulary
from litter_perception.camera.zero_shot.vectors import unit
from litter_perception.segmentation import BACKGROUND

TEMPLATES = ("{} on the seafloor", "a blurry underwater photo of {}")
BURNT_IN = (
    "text",
    "white numbers on a screen",
    "a timestamp",
    "a watermark logo",
    "a black border",
)
SHARPNESS = 100.0


class Lexicon:
    def __init__(self, vocabulary: Vocabulary, embedder: TextEmbedder) -> None:
        self.classes = (BACKGROUND, *vocabulary.classes)
        groups = [(*BURNT_IN, *vocabulary.distractors), *vocabulary.classes.values()]
        self._starts = np.cumsum([0, *map(len, groups[:-1])])
        self._texts = _embed([phrase for group in groups for phrase in group], embedder)

    def class_shares(self, embeddings: Floats) -> Floats:
        """For each embedding, a probability for each class; the first is the distractors'."""
        return np.add.reduceat(self._phrase_shares(embeddings), self._starts, axis=-1)

    def burnt_in_share(self, embeddings: Floats) -> Floats:
        return self._phrase_shares(embeddings)[..., : len(BURNT_IN)].sum(axis=-1)

    def _phrase_shares(self, embeddings: Floats) -> Floats:
        return softmax(SHARPNESS * (embeddings @ self._texts.T).astype(np.float64), axis=-1)


def _embed(phrases: Sequence[str], embedder: TextEmbedder) -> Floats:
    texts = embedder([template.format(phrase) for phrase in phrases for template in TEMPLATES])
    return unit(texts.reshape(len(phrases), len(TEMPLATES), -1).mean(axis=1))
