"""What an adaptation achieved on frames that it was not fitted on."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    held_back: int
    compared_with: str
    scores: dict[str, tuple[float, float]]
    """Before and after, by name; NaN where the frames held nothing to count."""
    threshold: float
    bases: dict[str, str] | None = None
    """What each score rests on, such as `7 frames without litter`."""
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        bases = self.bases or {}
        rows = [
            f"{name:<16}{before:>8.2f}{after:>8.2f}   {bases.get(name, '')}".rstrip()
            for name, (before, after) in self.scores.items()
            if not (math.isnan(before) and math.isnan(after))
        ]
        return "\n".join(
            [
                f"On {self.held_back} held-back frames, against '{self.compared_with}':",
                f"{'':<16}{'before':>8}{'after':>8}" + ("   rests on" if bases else ""),
                *rows,
                f"The threshold is {self.threshold}.",
                *self.notes,
            ]
        )
