"""What every training recipe states. Nothing here imports PyTorch."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, TypeVar

from pydantic import Field

from litter_perception.errors import SettingsError
from litter_perception.settings import Settings

RecipeT = TypeVar("RecipeT", bound="Recipe")

HELP = "help"
"""In place of a change, it asks for the list of settings."""


class Recipe(Settings):
    """The optimiser and its schedule. Each kind of model adds its own length, network and data."""

    minutes: float | None = Field(None, ge=0, description="Hurries the schedule to end in time.")
    batch: int = Field(32, ge=1, le=1024)
    optimiser: Literal["adamw", "sgd"] = "adamw"
    learning_rate: float = Field(1e-3, gt=0, le=1)
    warm_up_share: float = Field(0.05, ge=0, le=1, description="The first steps, as it rises.")
    anneal: bool = Field(True, description="The rate then follows a cosine down to zero.")
    beta2: float = Field(0.999, gt=0, lt=1, description="AdamW's memory of squared gradients.")
    weight_decay: float = Field(0.05, ge=0, le=100)
    max_gradient_norm: float = Field(5, gt=0)
    rounds: int = Field(12, ge=1, description="Each ends with validation and a checkpoint.")
    patience: int | None = Field(None, ge=1, description="Rounds without a lower validation loss.")
    seed: int = Field(0, ge=0, lt=2**32)

    def changed(self: RecipeT, **changes: object) -> RecipeT:
        """A checked copy. A mapping changes only the named fields of a nested group."""
        values = self.model_dump(mode="json")
        if unknown := [name for name in changes if name not in values]:
            problem = "" if unknown == [HELP] else f"the recipe has no setting '{unknown[0]}'; "
            raise SettingsError(f"{problem}the settings are {', '.join(_assignments(values))}")
        for name, value in changes.items():
            if isinstance(value, dict) and isinstance(values[name], dict):
                values[name] |= value
            else:
                values[name] = value
        return self.parse(values, "the recipe")


def _assignments(values: Mapping[str, object], group: str = "") -> Iterator[str]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _assignments(value, f"{name}.")
        else:
            yield f"{group}{name}={value}"


def parse_changes(assignments: Sequence[str]) -> dict[str, object]:
    """`name=value` and `group.name=value`, as `Recipe.changed` takes them."""
    changes: dict[str, str] = {}
    groups: dict[str, dict[str, str]] = {}
    for assignment in assignments:
        path, equals, value = assignment.partition("=")
        if not equals and assignment != HELP:
            raise SettingsError(f"--set takes NAME=VALUE, but got '{assignment}'")
        group, _, name = path.removesuffix(":").strip().rpartition(".")
        (groups.setdefault(group, {}) if group else changes)[name] = value.strip()
    return {**changes, **groups}
