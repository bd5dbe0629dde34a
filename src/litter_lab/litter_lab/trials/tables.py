"""The rows of each table of figures. Lower seeds are for development, and these are not."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from litter_lab.evaluation.targets import TargetScores, count_id_switches, score_targets
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.kinds import DIVE_LITTER
from litter_lab.simulator.settings import DiveSettings
from litter_lab.trials import approach
from litter_lab.trials.fuse import BOTH, Variant, fuse
from litter_lab.trials.perceive import CAMERA, SONAR, Perceived, by_models, by_true_masks

FIRST_SEED = 100
FIRST_CLEAN_SEED = 110
TURBIDITY = 0.8

CAMERA_ALONE = Variant("camera and altimeter", without=(SONAR,))
# Whatever the sonar alone sees is `inspect`.
SONAR_ALONE = Variant("sonar and altimeter", without=(CAMERA,), handlings=("inspect",))
VARIANTS = (
    BOTH,
    CAMERA_ALONE,
    SONAR_ALONE,
    Variant("sonar model silenced", silence_sonar_model=True),
    Variant("2° and 100 ms of error", mounting_error_deg=2, time_error_s=0.1),
    Variant("both, no altimeter", without=("altitude",)),
    Variant("camera, no altimeter", without=(SONAR, "altitude")),
)

Row = dict[str, str]


@dataclass(frozen=True)
class Trials:
    """Dives and segmentations are kept in `folder`, so that a second run only fuses."""

    folder: Path
    dives: int
    threads: int

    def true_masks(self) -> Iterator[Row]:
        dives = (
            by_true_masks(one, self.folder / "true_masks" / f"seed{one.seed}")
            for one in self._settings(FIRST_SEED)
        )
        return _survey_rows(list(dives), VARIANTS)

    def models(self) -> Iterator[Row]:
        return _survey_rows(self._segmented("clear", self._settings(FIRST_SEED)), VARIANTS)

    def turbid(self) -> Iterator[Row]:
        dives = self._segmented("turbid", self._settings(FIRST_SEED, turbidity=TURBIDITY))
        return _survey_rows(dives, (BOTH, CAMERA_ALONE, SONAR_ALONE))

    def litter_free(self) -> Iterator[Row]:
        settings = self._settings(FIRST_CLEAN_SEED, litter=False)
        minutes = sum(one.duration_s for one in settings) / 60
        with_flaws = [
            by_true_masks(one, self.folder / "true_masks_litter_free" / f"seed{one.seed}")
            for one in settings
        ]
        for name, dives in (
            ("true masks", with_flaws),
            ("models", self._segmented("litter_free", settings)),
        ):
            handlings = [target.handling for dive in dives for target in fuse(dive.inputs).history]
            inspect = handlings.count("inspect")
            yield {
                "Input": name,
                "False targets a minute": f"{(len(handlings) - inspect) / minutes:.2f}",
                "`inspect` a minute": f"{inspect / minutes:.1f}",
            }

    def approach(self) -> Iterator[Row]:
        for kind in DIVE_LITTER:
            arrivals = []
            for one in self._settings(FIRST_SEED, approach=kind, duration_s=approach.DURATION_S):
                inputs = by_true_masks(one, self.folder / "approach" / f"{kind}{one.seed}").inputs
                arrivals.append(approach.judge_approach(Dive(one), inputs))
            grasp_m = np.array([one.grasp_error_m for one in arrivals])
            axis_deg = np.array([one.axis_error_deg for one in arrivals])
            axis_deg = axis_deg[np.isfinite(axis_deg)]
            yield {
                "Object": kind,
                "Id held": _count(one.id_held for one in arrivals),
                "Grasp within 3 cm": _count(grasp_m <= approach.MAX_GRASP_ERROR_M),
                "Median grasp error (cm)": f"{100 * np.median(grasp_m):.1f}",
                "Axis within 15°": _count(axis_deg <= approach.MAX_AXIS_ERROR_DEG),
            }

    def _settings(self, first_seed: int, **changes: object) -> list[DiveSettings]:
        seeds = range(first_seed, first_seed + self.dives)
        return [DiveSettings.parse({"seed": seed, **changes}) for seed in seeds]

    def _segmented(self, name: str, settings: Iterable[DiveSettings]) -> list[Perceived]:
        return [
            by_models(one, self.folder / name / f"seed{one.seed}", self.threads) for one in settings
        ]


def _survey_rows(dives: Sequence[Perceived], variants: Iterable[Variant]) -> Iterator[Row]:
    for variant in variants:
        scores, switches = TargetScores(), 0
        for dive in dives:
            outcome = fuse(dive.inputs, variant)
            scores += score_targets(outcome.history, dive.truth, variant.handlings)
            switches += count_id_switches(outcome.lists, dive.truth, variant.handlings)
        yield {
            "Input": variant.name,
            "Recall": f"{scores.recall:.3f}",
            "Precision": f"{scores.precision:.3f}",
            "Median error (cm)": f"{100 * scores.median_error_m:.1f}",
            "In 95% ellipsoid": f"{scores.coverage:.3f}",
            "Id switches": f"{switches} in {len(scores.matches)}",
        }


def _count(passes: Iterable[bool]) -> str:
    results = list(passes)
    return f"{sum(results)} of {len(results)}" if results else "no axis"
