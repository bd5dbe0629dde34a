"""A vocabulary as SigLIP sees it: turns image embeddings into evidence for each class."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import block_diag

from litter_perception.arrays import Floats
from litter_perception.camera.networks.text import TextEmbedder, canonical
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.vocabulary import SHIPPED_VOCABULARY, Vocabulary, read_vocabulary
from litter_perception.camera.zero_shot.vectors import softmax, unit
from litter_perception.inference.resident import Resident
from litter_perception.segmentation import BACKGROUND

# Saying "underwater" of every phrase stops all that is blue and blurred from reading as a fish.
TEMPLATES = ("{} on the seafloor", "a blurry underwater photo of {}", "a photo of {}")
BURNT_IN = ("white numbers on a screen", "a timestamp", "a watermark logo", "a black border")
SHARPNESS = 100.0
LONE_PROMPT_WEIGHT = 4.0
"""A prompt stands alone against a hundred distractors, where a class has several phrases."""
UNASKED_WEIGHT = 0.1
"""Litter that was not asked for distracts only where it fits far better than what was."""


class Lexicon:
    def __init__(self, settings: CameraSettings, embedder: TextEmbedder) -> None:
        classes, distractors = _weighted_phrases(settings)
        self.classes = (BACKGROUND, *classes)
        groups = [distractors, *classes.values(), dict.fromkeys(BURNT_IN, 1.0)]
        self.texts = _embed([phrase for group in groups for phrase in group], embedder)
        weights = (np.array([*group.values()], np.float32)[:, None] for group in groups)
        self.priors: Floats = block_diag(*weights)
        """`[phrase][group]`: for the distractors, each class, and burnt-in text."""

    def class_shares(self, embeddings: Floats) -> Floats:
        """For each embedding, a probability for each class; the first is the distractors'."""
        # Any close-up may catch burnt-in text, which says nothing of the object beneath.
        return group_shares(embeddings, self.texts, self.priors[:, :-1])


def group_shares(embeddings: Resident, texts: Resident, priors: Resident) -> Resident:
    """For each embedding, a probability for each column of `priors`."""
    # The floor keeps odds finite where float32 would round a share to nothing.
    shares = (softmax(SHARPNESS * (embeddings @ texts.T)) @ priors).clip(min=1e-30)
    return shares / shares.sum(axis=1, keepdims=True)


def _weighted_phrases(
    settings: CameraSettings,
) -> tuple[dict[str, dict[str, float]], dict[str, float]]:
    """The phrases of each class, and the distractors, each with its prior weight."""
    vocabulary = read_vocabulary(settings)
    asked = Vocabulary.of_prompts(settings.prompts) if settings.prompts else vocabulary
    weight = LONE_PROMPT_WEIGHT if settings.prompts or not vocabulary.distractors else 1.0
    classes = {name: dict.fromkeys(group, weight) for name, group in asked.classes.items()}
    if asked.distractors:
        return classes, dict.fromkeys(asked.distractors, 1.0)
    lender = vocabulary if vocabulary.distractors else Vocabulary.from_yaml(SHIPPED_VOCABULARY)
    borrowed = {phrase: UNASKED_WEIGHT for group in lender.classes.values() for phrase in group}
    borrowed |= dict.fromkeys(lender.distractors, 1.0)
    nouns = {_last_word(phrase) for group in classes.values() for phrase in group}
    kept = {phrase: prior for phrase, prior in borrowed.items() if _last_word(phrase) not in nouns}
    return classes, kept or {BACKGROUND: 1.0}


def _last_word(phrase: str) -> str:
    return canonical(phrase).rpartition(" ")[2].removesuffix("s")


def _embed(phrases: Sequence[str], embedder: TextEmbedder) -> Floats:
    texts = embedder([template.format(phrase) for phrase in phrases for template in TEMPLATES])
    return unit(texts.reshape(len(phrases), len(TEMPLATES), -1).mean(axis=1))
