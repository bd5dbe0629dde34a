"""One label from the votes of both sensors, and whether it names a hazard."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from pydantic import Field

from litter_perception.settings import Settings

DEFAULT_TABLE = Path(__file__).parents[1] / "data" / "label_table.yaml"
SUPPORT_GAIN = 1.0
"""How much a label's camera votes grow when all of the sonar's votes support it."""
HAZARD_SHARE = 0.4
"""Taking a hazard for litter costs more than the reverse, so less than a majority will do."""
LISTED_LABELS = 5

Votes = Mapping[str, float]


class LabelTable(Settings):
    hazards: tuple[str, ...] = Field(description="Labels that a gripper must leave alone.")
    supports: dict[str, tuple[str, ...]] = Field(
        default_factory=dict, description="The camera labels that each sonar label speaks for."
    )

    @classmethod
    def load(cls, path: str) -> "LabelTable":
        return cls.from_yaml(Path(path).expanduser() if path else DEFAULT_TABLE)

    def is_hazard(self, label_scores: Votes) -> bool:
        """`label_scores` are best first."""
        shares = [share * _fits(label, self.hazards) for label, share in label_scores.items()]
        return shares[0] > 0 or sum(shares) >= HAZARD_SHARE

    def agree(self, camera_label: str, sonar_label: str) -> bool:
        return _fits(camera_label, (sonar_label, *self.supports.get(sonar_label, ())))

    def combine(self, camera: Votes, sonar: Votes) -> dict[str, float]:
        """The likeliest labels, best first, and their shares.

        The camera names the object and the sonar backs it. But where the sonar sees a hazard in
        what the camera knows only by its material, such as a chain in `metal`, the hazard names it.
        """
        votes: dict[str, float] = {} if camera else dict(sonar)
        sonar_total = sum(sonar.values())
        for label, count in camera.items():
            backers = {
                name: n / sonar_total for name, n in sonar.items() if self.agree(label, name)
            }
            count *= 1 + SUPPORT_GAIN * sum(backers.values())
            backer = max(backers, key=backers.__getitem__, default=label)
            sure_hazard = backers.get(backer, 0) > 0.5 and _fits(backer, self.hazards)
            name = backer if sure_hazard and not _fits(label, self.hazards) else label
            votes[name] = votes.get(name, 0) + count
        total = sum(votes.values())
        best = sorted(votes, key=votes.__getitem__, reverse=True)[:LISTED_LABELS]
        return {label: votes[label] / total for label in best}


def leader(votes: Votes) -> str:
    return max(votes, key=votes.__getitem__, default="")


@lru_cache(maxsize=4096)
def _fits(label: str, entries: Iterable[str]) -> bool:
    return any(_words(entry) <= _words(label) for entry in entries)


def _words(label: str) -> set[str]:
    return {word.removesuffix("s") for word in re.split(r"[\W_]+", label.casefold())}
