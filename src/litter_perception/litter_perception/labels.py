"""What a label means to a gripper, and one label from the votes of both sensors."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import Field

from litter_perception.segmentation import Handling
from litter_perception.settings import Settings

SHIPPED_TABLE = Path(__file__).parent / "data" / "label_table.yaml"
SUPPORT_GAIN = 1.0
"""How much a label's camera votes grow when all of the sonar's votes support it."""
HAZARD_SHARE, LITTER_SHARE = 0.3, 0.75
"""The votes that make a hazard, and litter. Taking a hazard for litter costs more."""
LISTED_LABELS = 5
NEGATIONS = {"no", "non", "not"}

Votes = Mapping[str, float]
Meaning = Literal["hazard", "living", "litter", "unknown"]
StatedHandlings = Mapping[str, Handling | None]
_STATED: dict[Handling, Meaning] = {"collect": "litter", "hazard": "hazard", "inspect": "unknown"}


class LabelLists(Settings):
    """A label table's file."""

    hazards: tuple[str, ...] = Field((), description="Labels that a gripper must keep clear of.")
    living: tuple[str, ...] = Field((), description="Labels of what lives.")
    litter: tuple[str, ...] = Field((), description="Labels that may be collected.")
    supports: dict[str, tuple[str, ...]] = Field(
        default_factory=dict, description="The camera labels that each sonar label speaks for."
    )

    def meaning(self, label: str) -> Meaning:
        if _fits(label, self.hazards):
            return "hazard"
        if _fits(label, self.living):
            return "living"
        words = _words(label)
        if words & NEGATIONS:
            return "unknown"
        # `other` names litter by itself, and nothing in `other life`.
        return "litter" if _fits(" ".join(words - {"other"} or words), self.litter) else "unknown"


class LabelTable:
    def __init__(self, own: LabelLists, shipped: LabelLists) -> None:
        self._own, self._shipped = own, shipped
        self._supports = shipped.supports | own.supports
        self.meaning = lru_cache(maxsize=4096)(self._meaning)

    @classmethod
    def load(cls, path: str = "") -> "LabelTable":
        own = LabelLists.from_yaml(Path(path).expanduser()) if path else LabelLists()
        return cls(own, LabelLists.from_yaml(SHIPPED_TABLE))

    def _meaning(self, label: str, stated: Handling | None = None) -> Meaning:
        """The user's table has the last word. A segmenter may only be more careful than ours."""
        if (own := self._own.meaning(label)) != "unknown":
            return own
        shipped = self._shipped.meaning(label)
        if stated is None or shipped == "hazard" or (shipped == "living" and stated != "hazard"):
            return shipped
        return _STATED[stated]

    def overall_meaning(
        self, label_scores: Votes, stated: StatedHandlings | None = None, kind: str = ""
    ) -> Meaning:
        """`label_scores` are shares, best first. A kind can only make the answer more careful."""
        meanings = [self.meaning(label, (stated or {}).get(label)) for label in label_scores]
        shares = dict.fromkeys(("hazard", "litter"), 0.0)
        for meaning, share in zip(meanings, label_scores.values(), strict=True):
            shares[meaning] = shares.get(meaning, 0.0) + share
        leading = meanings[0], self.meaning(kind) if kind else "unknown"
        if "hazard" in leading or shares["hazard"] >= HAZARD_SHARE:
            return "hazard"
        if "living" in leading:
            return "living"
        return "litter" if shares["litter"] >= LITTER_SHARE else "unknown"

    def handling(
        self, label_scores: Votes, stated: StatedHandlings | None = None, kind: str = ""
    ) -> Handling:
        """The most that a target with these labels may be."""
        meaning = self.overall_meaning(label_scores, stated, kind)
        return "hazard" if meaning == "hazard" else "collect" if meaning == "litter" else "inspect"

    def agree(self, camera_label: str, sonar_label: str) -> bool:
        return _fits(camera_label, (sonar_label, *self._supports.get(sonar_label, ())))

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
            backer = leader(backers) or label
            sure_hazard = backers.get(backer, 0) > 0.5 and self.meaning(backer) == "hazard"
            name = backer if sure_hazard and self.meaning(label) != "hazard" else label
            votes[name] = votes.get(name, 0) + count
        total = sum(votes.values())
        best = sorted(votes, key=votes.__getitem__, reverse=True)[:LISTED_LABELS]
        return {label: votes[label] / total for label in best}


def leader(votes: Votes) -> str:
    return max(votes, key=votes.__getitem__, default="")


@lru_cache(maxsize=4096)
def _fits(label: str, entries: tuple[str, ...]) -> bool:
    words = _words(label)
    return any(_words(entry) <= words for entry in entries)


def _words(label: str) -> set[str]:
    return {
        re.sub(r"(?:(?<=sh|ch|ss|ox)es|(?<=u)ses|(?<!s)s)$", "", word)
        for word in re.split(r"[\W_]+", label.casefold())
    }
