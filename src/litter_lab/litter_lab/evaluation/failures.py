"""What became of each labelled object and each detection, by frame and by class."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from litter_lab.datasets.dataset import Sample
from litter_perception.segmentation import Instance, Segmentation

Verdict = Literal["found", "wrong_class", "missed", "false_find"]
FAILURES: tuple[Verdict, ...] = ("wrong_class", "missed", "false_find")


@dataclass(frozen=True)
class Case:
    """A label, a detection, or the two that match."""

    verdict: Verdict
    class_name: str
    """The label's, or else the one that the detection is scored as."""
    label: Instance | None
    detection: Instance | None

    @property
    def instances(self) -> list[Instance]:
        return [one for one in (self.label, self.detection) if one]


@dataclass(frozen=True)
class ScoredFrame:
    sample: Sample
    result: Segmentation
    cases: tuple[Case, ...]
    harmed: int = 0
    """Animals and plants that were marked as litter."""

    def count(self, verdict: Verdict) -> int:
        return sum(case.verdict == verdict for case in self.cases)


@dataclass
class ClassCases:
    name: str
    counts: Counter[Verdict] = field(default_factory=Counter)
    failures: list[tuple[ScoredFrame, Case]] = field(default_factory=list)

    @property
    def labelled(self) -> int:
        return self.counts.total() - self.counts["false_find"]

    @property
    def right_share(self) -> float:
        return self.counts["found"] / self.counts.total()


def cases_by_class(frames: Sequence[ScoredFrame]) -> list[ClassCases]:
    """The worst labelled class comes first, and those that were never labelled last."""
    cases = defaultdict(list)
    for frame in frames:
        for case in frame.cases:
            cases[case.class_name].append((frame, case))
    classes = [
        ClassCases(
            name,
            Counter(case.verdict for _, case in pairs),
            [(frame, case) for frame, case in pairs if case.verdict != "found"],
        )
        for name, pairs in cases.items()
    ]
    return sorted(classes, key=lambda one: (not one.labelled, one.right_share, -len(one.failures)))
