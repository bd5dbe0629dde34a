"""Scores targets against the true positions of litter."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from litter_lab.datasets.tables import read_records
from litter_perception.arrays import Floats
from litter_perception.errors import InputError
from litter_perception.fusion.target import Target

MATCH_M = 0.3
COUNTED = ("collect", "hazard")
CHI2_95_3D = 7.815
_SUMMARIES = {"total", "subtotal", "grand total", "sum", "mean", "average"}
_AS_ASCII = str.maketrans(",\N{MINUS SIGN}", ".-")


@dataclass(frozen=True, eq=False)
class TruthObject:
    id: str
    label: str
    position_m: Floats


@dataclass(frozen=True, eq=False)
class Match:
    target: Target
    truth: TruthObject

    @property
    def error_m(self) -> float:
        return float(np.linalg.norm(self.target.position_m - self.truth.position_m))

    @property
    def covered(self) -> bool:
        """Whether the target's 95% ellipsoid holds the truth."""
        error_m = self.target.position_m - self.truth.position_m
        weighted = np.linalg.lstsq(self.target.covariance_m2, error_m, rcond=None)[0]
        return bool(error_m @ weighted <= CHI2_95_3D)


@dataclass(frozen=True, eq=False)
class TargetScores:
    """Shares of nothing are NaN. Adding scores pools their dives."""

    matches: tuple[Match, ...] = ()
    targets: int = 0
    truths: int = 0

    def __add__(self, other: "TargetScores") -> "TargetScores":
        return TargetScores(
            self.matches + other.matches, self.targets + other.targets, self.truths + other.truths
        )

    @property
    def recall(self) -> float:
        return _share(len(self.matches), self.truths)

    @property
    def precision(self) -> float:
        return _share(len(self.matches), self.targets)

    @property
    def false_targets(self) -> int:
        return self.targets - len(self.matches)

    @property
    def median_error_m(self) -> float:
        return float(np.median([match.error_m for match in self.matches] or math.nan))

    @property
    def coverage(self) -> float:
        return _share(sum(match.covered for match in self.matches), len(self.matches))

    def summary(self) -> dict[str, float]:
        names = ("recall", "precision", "median_error_m", "coverage", "false_targets")
        return {name: getattr(self, name) for name in names}


def read_truth(path: Path) -> list[TruthObject]:
    """A table with the columns `id`, `label`, `x`, `y` and `z`."""
    truth = []
    for record in read_records(path, ("id", "label", "x", "y", "z")):
        if not (record["id"] or record["label"]) or _SUMMARIES & {
            record[name].casefold().rstrip(":") for name in ("id", "label")
        }:
            row = ",".join(record.values())
            raise InputError(f"{path}: the row '{row}' is a summary, not an object; delete it")
        try:
            position_m = np.array([float(record[axis].translate(_AS_ASCII)) for axis in "xyz"])
        except ValueError:
            position_m = np.full(3, np.nan)
        if not np.isfinite(position_m).all():
            cells = [record[axis] for axis in "xyz"]
            raise InputError(f"{path}: '{record['id']}' is at {cells}; expected metres")
        truth.append(TruthObject(record["id"], record["label"], position_m))
    return truth


def score_targets(
    targets: Iterable[Target], truth: Sequence[TruthObject], handlings: Collection[str] = COUNTED
) -> TargetScores:
    """Matches one-to-one within `MATCH_M`. A target without a range counts, and never matches."""
    counted = [target for target in targets if target.handling in handlings]
    gaps_m = cdist(
        np.reshape([target.position_m for target in counted], (-1, 3)),
        np.reshape([one.position_m for one in truth], (-1, 3)),
    )
    near = gaps_m <= MATCH_M
    # One more match outweighs any saving of distance. Squares keep a shifted group in its order.
    pairs = zip(*linear_sum_assignment(np.where(near, gaps_m**2, len(truth))), strict=True)
    matches = tuple(
        Match(counted[row], truth[column]) for row, column in pairs if near[row, column]
    )
    return TargetScores(matches, len(counted), len(truth))


def _share(count: int, total: int) -> float:
    return count / total if total else math.nan
