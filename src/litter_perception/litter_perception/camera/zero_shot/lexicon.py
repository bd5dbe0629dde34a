"""A vocabulary as SigLIP sees it: turns image embeddings into evidence for classes and kinds."""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.camera.networks.text import TextEmbedder
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.vocabulary import (
    MAX_CLASSES,
    Vocabulary,
    plain_words,
    read_vocabulary,
    shipped_vocabulary,
)
from litter_perception.camera.zero_shot.meanings import embed_phrases, inherited_handlings
from litter_perception.camera.zero_shot.vectors import softmax
from litter_perception.inference.device_arrays import DeviceArray
from litter_perception.segmentation import BACKGROUND, Handling

BURNT_IN = ("white numbers on a screen", "a timestamp", "a watermark logo", "a black border")
VEHICLE = "vehicle"
SHARPNESS = 100.0
LONE_PROMPT_WEIGHT = 4.0
"""A prompt stands alone against a hundred distractors, where a class has several phrases."""
UNASKED_WEIGHT = 0.1
"""Litter that was not asked for distracts only where it fits far better than what was."""
HAZARD_SHARE = 0.35
"""Of the evidence for litter. Taking a net for a bag costs more than the reverse."""

Weighted = dict[str, float]
"""Phrases and their prior weights."""


class Role(IntEnum):
    SCENE = 0
    LITTER = 1
    LIFE = 2
    """Every class that is no litter, but the vehicle."""
    VEHICLE = 3
    BURNT_IN = 4


class Phrases(NamedTuple):
    distractors: Weighted
    litter: dict[str, Weighted]
    not_litter: dict[str, Weighted]


class Lexicon:
    def __init__(self, settings: CameraSettings, embedder: TextEmbedder) -> None:
        vocabulary = read_vocabulary(settings)
        distractors, litter, not_litter = _phrases(vocabulary, settings.prompts)
        self.classes = (BACKGROUND, *litter, *not_litter)
        self.not_litter = frozenset(not_litter)

        stated = {
            name: one for name, one in vocabulary.stated_handlings().items() if name in litter
        }
        unstated = {name: list(group) for name, group in litter.items() if name not in stated}
        handlings = stated | inherited_handlings(unstated, embedder)
        self.handlings: tuple[Handling | None, ...] = tuple(map(handlings.get, self.classes))

        groups = [distractors, *litter.values(), *not_litter.values(), _evenly(BURNT_IN)]
        phrases = [phrase for group in groups for phrase in group]
        self.texts = embed_phrases(phrases, embedder)
        group_of = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        weights = np.array([[weight] for group in groups for weight in group.values()], np.float32)
        self.priors: Floats = weights * np.eye(len(groups), dtype=np.float32)[group_of]
        """`[phrase][group]`: for the distractors, each class, and burnt-in text."""
        roles = [
            Role.SCENE,
            *(Role.LITTER for _ in litter),
            *(Role.VEHICLE if name == VEHICLE else Role.LIFE for name in not_litter),
            Role.BURNT_IN,
        ]
        self.class_roles = np.array(roles[:-1])
        self.role_priors: Floats = self.priors @ np.eye(len(Role), dtype=np.float32)[roles]
        """`[phrase][role]`"""
        self._kinds = _Kinds(vocabulary, litter, handlings, embedder)

    def class_shares(self, embeddings: Floats) -> Floats:
        """For each embedding, a probability for each class; the first is the distractors'."""
        # Any close-up may catch burnt-in text, which says nothing of the object beneath.
        return group_shares(embeddings, self.texts, self.priors[:, :-1])

    def kind(self, embedding: Floats, class_index: int) -> str:
        return self._kinds(embedding, self.classes[class_index])


class _Kinds:
    """Names the item, among those of its class. But a material never hides what entangles."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        litter: Mapping[str, Weighted],
        handlings: Mapping[str, Handling],
        embedder: TextEmbedder,
    ) -> None:
        shipped = shipped_vocabulary()
        rows = {
            (name, phrase): handlings[name] == "hazard"
            for name, group in litter.items()
            for phrase in group
        }
        # Whatever was asked for, a find is also weighed against all the litter that we know.
        asked = {phrase for _, phrase in rows}
        for name, group in shipped.classes.items():
            is_hazard = name in shipped.handling["hazard"]
            rows |= {("", phrase): is_hazard for phrase in group if phrase not in asked}
        classes, phrases = zip(*rows, strict=True)
        kinds = [vocabulary.kind_of(one) or shipped.kind_of(one) for one in phrases]
        self._names, self._kind_of_phrase = np.unique(kinds, return_inverse=True)
        self._classes, self._is_hazard = np.array(classes), np.array(list(rows.values()))
        self._has_kind = np.array(kinds) != ""
        self._texts = embed_phrases(phrases, embedder)

    def __call__(self, embedding: Floats, class_name: str) -> str:
        shares = softmax(SHARPNESS * (self._texts @ embedding).astype(np.float64))
        eligible = self._has_kind & self._is_hazard
        if shares[eligible].sum() < HAZARD_SHARE:
            eligible = self._classes == class_name
        if not eligible.any():
            return ""
        return str(self._names[np.bincount(self._kind_of_phrase, shares * eligible).argmax()])


def group_shares(embeddings: DeviceArray, texts: DeviceArray, priors: DeviceArray) -> DeviceArray:
    """For each embedding, a probability for each column of `priors`."""
    # The floor keeps odds finite where float32 would round a share to nothing.
    shares = (softmax(SHARPNESS * (embeddings @ texts.T)) @ priors).clip(min=1e-30)
    return shares / shares.sum(axis=1, keepdims=True)


def _phrases(vocabulary: Vocabulary, prompts: tuple[str, ...]) -> Phrases:
    """What is asked for, and what it competes with: the user's own, or else borrowed phrases."""
    shipped = shipped_vocabulary()
    asked = Vocabulary.of_prompts(prompts) if prompts else vocabulary
    weight = 1.0 if asked.distractors else LONE_PROMPT_WEIGHT
    litter = {name: _evenly(group, weight) for name, group in asked.classes.items()}
    nouns = {plain_words(phrase)[-1] for group in litter.values() for phrase in group}

    def borrow(phrases: Iterable[str], weight: float = 1.0) -> Weighted:
        return _evenly((one for one in phrases if plain_words(one)[-1] not in nouns), weight)

    distractors = _evenly(asked.distractors)
    if not distractors:
        lender = vocabulary if vocabulary.distractors else shipped
        unasked = (phrase for group in lender.classes.values() for phrase in group)
        distractors = borrow(unasked, UNASKED_WEIGHT) | borrow(lender.distractors)
    not_litter = {name: _evenly(group) for name, group in asked.not_litter.items()}
    if not not_litter:
        for name, group in (vocabulary.not_litter or shipped.not_litter).items():
            if name in litter:
                continue
            if len(litter) + len(not_litter) == MAX_CLASSES:
                distractors |= borrow(group)
            elif kept := borrow(group):
                not_litter[name] = kept
    reported = {phrase for group in not_litter.values() for phrase in group}
    distractors = {one: prior for one, prior in distractors.items() if one not in reported}
    return Phrases(distractors or {BACKGROUND: 1.0}, litter, not_litter)


def _evenly(phrases: Iterable[str], weight: float = 1.0) -> Weighted:
    return dict.fromkeys(phrases, weight)
