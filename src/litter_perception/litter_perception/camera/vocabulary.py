"""What to look for and what to pass over, in words."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, field_validator, model_validator

from litter_perception.camera.settings import CameraSettings
from litter_perception.limits import MAX_PROMPTS
from litter_perception.segmentation import BACKGROUND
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
    distractors: tuple[Words, ...] = ()

    @field_validator("format_version")
    @classmethod
    def _check_version(cls, version: int) -> int:
        if version > FORMAT_VERSION:
            raise ValueError(f"this release reads up to {FORMAT_VERSION}; upgrade litter")
        return version

    @field_validator("classes", mode="before")
    @classmethod
    def _allow_shorthand(cls, classes: object) -> object:
        """A class may give one prompt with no list, or none and be its own."""
        if not isinstance(classes, dict):
            return classes
        return {
            name: [prompts] if isinstance(prompts, str) else prompts or [name]
            for name, prompts in classes.items()
        }

    @field_validator("distractors", mode="before")
    @classmethod
    def _allow_none(cls, distractors: object) -> object:
        return distractors or ()

    @model_validator(mode="after")
    def _check_size(self) -> "Vocabulary":
        if BACKGROUND in self.classes:
            raise ValueError(f"'{BACKGROUND}' cannot be a class; list it under distractors")
        if len(self.classes) > MAX_CLASSES:
            raise ValueError(f"{len(self.classes)} classes are past the limit of {MAX_CLASSES}")
        count = len(self.distractors) + sum(map(len, self.classes.values()))
        if count > MAX_PROMPTS:
            raise ValueError(f"{count} prompts are past the limit of {MAX_PROMPTS}")
        return self

    @classmethod
    def of_prompts(cls, prompts: Sequence[str]) -> "Vocabulary":
        return cls.parse({"classes": dict.fromkeys(prompts)}, "prompts")


def read_vocabulary(settings: CameraSettings) -> Vocabulary:
    return Vocabulary.from_yaml(Path(settings.vocabulary or SHIPPED_VOCABULARY).expanduser())
