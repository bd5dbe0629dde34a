"""What an adaptation achieved on the frames that it held back."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    held_back: int
    compared_with: str
    scores: dict[str, tuple[float, float]]
    """Before and after, by name; NaN where the frames held nothing to count."""
    threshold: float

    def __str__(self) -> str:
        rows = [
            f"{name:<16}{before:>8.2f}{after:>8.2f}"
            for name, (before, after) in self.scores.items()
            if not (math.isnan(before) and math.isnan(after))
        ]
        return "\n".join(
            [
                f"On {self.held_back} held-back frames, against '{self.compared_with}':",
                f"{'':<16}{'before':>8}{'after':>8}",
                *rows,
                f"The threshold is {self.threshold}.",
            ]
        )
