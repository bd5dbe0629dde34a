"""The figures of one evaluation, as `scores.json` stores them and as thresholds judge them."""

import json
import math
import operator
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from litter_lab.datasets.tables import read_versioned_json
from litter_perception.errors import InputError, SettingsError

FORMAT_VERSION = 1
SCORES_FILE = "scores.json"
COMPARISONS = {">=": operator.ge, "<=": operator.le}


@dataclass(frozen=True)
class Scoresheet:
    title: str
    metrics: dict[str, float]
    """Those with nothing to count are left out."""
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    classes: dict[str, dict[str, float]] = field(default_factory=dict)
    """The rows of a finer table: classes of litter, kinds of water, or a sweep's settings."""
    confusion: dict[str, dict[str, int]] = field(default_factory=dict)
    """Pixels by true class, then by predicted class."""
    run: dict[str, Any] = field(default_factory=dict)
    counts: dict[str, tuple[int, int]] = field(default_factory=dict)
    """How many, of how many, lie behind a share."""

    def write(self, folder: Path) -> None:
        document = {"format_version": FORMAT_VERSION, **asdict(self)}
        (folder / SCORES_FILE).write_text(json.dumps(document, indent=2, allow_nan=False) + "\n")

    @classmethod
    def read(cls, path: Path) -> "Scoresheet":
        """From the file, or from the folder that holds it."""
        path = path / SCORES_FILE if path.is_dir() else path
        document = read_versioned_json(path, FORMAT_VERSION)
        del document["format_version"]
        try:
            return cls(**document)
        except TypeError:
            raise InputError(f"{path} is not the {SCORES_FILE} of `litter eval`") from None


@dataclass(frozen=True)
class Requirement:
    metric: str
    comparison: str
    bound: float

    @classmethod
    def parse(cls, text: str) -> "Requirement":
        parts = re.fullmatch(r"\s*(\w+)\s*(>=|<=)\s*(\d*\.?\d+)\s*", text)
        if not parts:
            raise SettingsError(f"--require is '{text}'; expected the like of 'miou>=0.7'")
        return cls(parts[1], parts[2], float(parts[3]))

    def failure(self, sheet: Scoresheet) -> str | None:
        """A metric that was not measured fails, so that a misspelt one cannot pass."""
        if self.metric not in sheet.metrics:
            return f"{self.metric} was not measured; these were: {', '.join(sheet.metrics)}"
        value = sheet.metrics[self.metric]
        if COMPARISONS[self.comparison](value, self.bound):
            return None
        return f"{self.metric} is {value:.4f}, not {self.comparison} {self.bound:g}"


def measured(values: dict[str, float]) -> dict[str, float]:
    return {name: value for name, value in values.items() if not math.isnan(value)}
