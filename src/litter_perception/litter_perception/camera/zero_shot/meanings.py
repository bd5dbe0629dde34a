"""What phrases mean: their embeddings, and the handling they inherit from the shipped ones."""

from collections.abc import Mapping, Sequence

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.camera.networks.text import TextEmbedder
from litter_perception.camera.vocabulary import plain_words, shipped_vocabulary
from litter_perception.camera.zero_shot.vectors import unit
from litter_perception.segmentation import Handling

# Saying "underwater" of every phrase stops all that is blue and blurred from reading as a fish.
TEMPLATES = ("{} on the seafloor", "a blurry underwater photo of {}", "a photo of {}")
# Cosines between phrases, once what all phrases share is taken off. Unrelated ones reach 0.35.
HAZARD_LIKENESS = 0.4
COLLECT_LIKENESS = 0.5
COLLECT_LEAD = 0.1
"""How much better a phrase must fit collectable litter than anything else."""


def embed_phrases(phrases: Sequence[str], embedder: TextEmbedder) -> Floats:
    texts = embedder([template.format(phrase) for phrase in phrases for template in TEMPLATES])
    return unit(texts.reshape(len(phrases), len(TEMPLATES), -1).mean(axis=1))


def inherited_handlings(
    classes: Mapping[str, Sequence[str]], embedder: TextEmbedder
) -> dict[str, Handling]:
    """For classes and their phrases: `hazard` if any phrase is one, `collect` only if all are."""
    if not classes:
        return {}
    place = _ShippedMeanings(embedder)
    phrases = [phrase for group in classes.values() for phrase in group]
    placed = dict(zip(phrases, map(place, phrases, embed_phrases(phrases, embedder)), strict=True))
    handlings: dict[str, Handling] = {}
    for name, group in classes.items():
        found = {placed[phrase] for phrase in group}
        if "hazard" in found or place.names_hazard(name):
            handlings[name] = "hazard"
        else:
            handlings[name] = "collect" if found == {"collect"} else "inspect"
    return handlings


def handlings_of(names: Sequence[str], embedder: TextEmbedder) -> tuple[Handling, ...]:
    """For classes that are known only by their names."""
    handlings = inherited_handlings({name: (name,) for name in names}, embedder)
    return tuple(handlings[name] for name in names)


class _ShippedMeanings:
    def __init__(self, embedder: TextEmbedder) -> None:
        self._shipped = shipped = shipped_vocabulary()
        stated = shipped.stated_handlings()
        spared = [phrase for group in shipped.not_litter.values() for phrase in group]
        handlings = {
            **dict.fromkeys((*shipped.distractors, *spared), "inspect"),
            **{one: stated[name] for name, group in shipped.classes.items() for one in group},
        }
        texts = embed_phrases(list(handlings), embedder)
        self._mean = texts.mean(axis=0)
        self._texts = unit(texts - self._mean)
        self._handlings = np.array(list(handlings.values()))
        self._hazard_kinds = {
            shipped.kind_of(one) for one, handling in handlings.items() if handling == "hazard"
        }
        self._living_nouns = {
            plain_words(phrase)[-1]
            for name in ("animal", "plant", "person")
            for phrase in shipped.not_litter[name]
        }

    def names_hazard(self, phrase: str) -> bool:
        """Any word will do: a bag on a rope entangles as the rope does."""
        return any(
            self._shipped.kind_of(word) in self._hazard_kinds for word in plain_words(phrase)
        )

    def __call__(self, phrase: str, text: Floats) -> Handling:
        likeness = self._texts @ unit(text - self._mean)
        collect, hazard, inspect = (
            likeness[self._handlings == one].max() for one in ("collect", "hazard", "inspect")
        )
        if self.names_hazard(phrase) or hazard >= max(HAZARD_LIKENESS, collect, inspect):
            return "hazard"
        is_clear = collect >= max(COLLECT_LIKENESS, max(hazard, inspect) + COLLECT_LEAD)
        is_alive = not self._living_nouns.isdisjoint(plain_words(phrase))
        return "collect" if is_clear and not is_alive else "inspect"
