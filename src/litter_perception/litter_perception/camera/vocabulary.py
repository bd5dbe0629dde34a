"""What to look for and what to pass over, in words."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, field_validator, model_validator

from litter_perception.camera.settings import CameraSettings
from litter_perception.limits import MAX_PROMPTS
from litter_perception.segmentation import BACKGROUND, Handling
from litter_perception.settings import Settings

FORMAT_VERSION = 1
SHIPPED_VOCABULARY = Path(__file__).parents[1] / "data" / "vocabulary.yaml"
MAX_CLASSES = 255
MAX_PROMPT_CHARACTERS = 300


def _check_words(text: str) -> str:
    if not any(character.isalnum() for character in text):
        raise ValueError("expected words")
    if len(text) > MAX_PROMPT_CHARACTERS:
        raise ValueError(f"expected at most {MAX_PROMPT_CHARACTERS} characters")
    return " ".join(text.split())


Words = Annotated[str, AfterValidator(_check_words)]


class Vocabulary(Settings):
    format_version: int = FORMAT_VERSION
    classes: dict[Words, tuple[Words, ...]] = Field(min_length=1)
    handling: dict[Handling, tuple[Words, ...]] = Field(default_factory=dict)
    kinds: dict[Words, tuple[Words, ...]] = Field(default_factory=dict)
    not_litter: dict[Words, tuple[Words, ...]] = Field(default_factory=dict)
    distractors: tuple[Words, ...] = ()

    @field_validator("format_version")
    @classmethod
    def _check_version(cls, version: int) -> int:
        if version > FORMAT_VERSION:
            raise ValueError(f"this release reads up to {FORMAT_VERSION}; upgrade litter")
        return version

    @field_validator("classes", "kinds", "not_litter", mode="before")
    @classmethod
    def _allow_shorthand(cls, classes: object) -> object:
        """A class may give one prompt with no list, or none and be its own."""
        if not isinstance(classes, dict):
            return classes or {}
        return {
            name: [prompts] if isinstance(prompts, str) else prompts or [name]
            for name, prompts in classes.items()
        }

    @field_validator("handling", mode="before")
    @classmethod
    def _allow_one_class(cls, handling: object) -> object:
        if not isinstance(handling, dict):
            return handling or {}
        return {
            name: [classes] if isinstance(classes, str) else classes or ()
            for name, classes in handling.items()
        }

    @field_validator("distractors", mode="before")
    @classmethod
    def _allow_none(cls, distractors: object) -> object:
        return distractors or ()

    @model_validator(mode="after")
    def _check_size(self) -> "Vocabulary":
        names = [*self.classes, *self.not_litter]
        if len(names) > MAX_CLASSES:
            raise ValueError(f"{len(names)} classes are past the limit of {MAX_CLASSES}")
        groups = (*self.classes.values(), *self.not_litter.values(), self.distractors)
        count = sum(map(len, groups))
        if count > MAX_PROMPTS:
            raise ValueError(f"{count} prompts are past the limit of {MAX_PROMPTS}")
        return self

    @model_validator(mode="after")
    def _check_names(self) -> "Vocabulary":
        if BACKGROUND in self.classes or BACKGROUND in self.not_litter:
            raise ValueError(f"'{BACKGROUND}' cannot be a class; list it under distractors")
        for name in self.not_litter:
            if name in self.classes:
                raise ValueError(f"'{name}' is under both classes and not_litter")
        stated = self.stated_handlings()
        for handling, names in self.handling.items():
            for name in names:
                if name not in self.classes:
                    raise ValueError(f"handling names '{name}', which is not under classes")
                if stated[name] != handling:
                    raise ValueError(f"'{name}' is both {handling} and {stated[name]}")
        return self

    def stated_handlings(self) -> dict[str, Handling]:
        return {name: handling for handling, names in self.handling.items() for name in names}

    def kind_of(self, phrase: str) -> str:
        """The last word that names a kind decides, so `a bottle cap` is a cap. Empty if none."""
        text = f" {' '.join(plain_words(phrase))} "
        ends = {
            text.rindex(term) + len(term): kind
            for kind, terms in self.kinds.items()
            for term in (f" {' '.join(plain_words(one))} " for one in terms)
            if term in text
        }
        return ends[max(ends)] if ends else ""

    @classmethod
    def of_prompts(cls, prompts: Sequence[str]) -> "Vocabulary":
        return cls.parse({"classes": dict.fromkeys(prompts)}, "prompts")


@cache
def shipped_vocabulary() -> Vocabulary:
    return Vocabulary.from_yaml(SHIPPED_VOCABULARY)


def read_vocabulary(settings: CameraSettings) -> Vocabulary:
    if not settings.vocabulary:
        return shipped_vocabulary()
    return Vocabulary.from_yaml(Path(settings.vocabulary).expanduser())


@lru_cache(maxsize=4 * MAX_PROMPTS)
def plain_words(phrase: str) -> tuple[str, ...]:
    """In lower case and without a plural's s, for comparing."""
    return tuple(word.removesuffix("s") for word in re.findall(r"[^\W_]+", phrase.casefold()))
