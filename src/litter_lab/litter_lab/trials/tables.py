"""The rows of each table of figures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from litter_lab.simulator.dive import Dive
from litter_lab.simulator.kinds import DIVE_LITTER
from litter_lab.simulator.settings import DiveSettings
from litter_lab.trials import approach
from litter_lab.trials.flaws import with_flaws
from litter_lab.trials.fuse import SENSORS, fuse
from litter_lab.trials.inputs import CAMERA, TimedInput, with_true_masks
from litter_lab.trials.scores import HAZARDS, Scores, bodies_shown, score_dive
from litter_lab.trials.store import KEYFRAME_HZ, InputStore

PING_HZ = 4.0

Masks = Literal["true", "flawed", "models"]
Row = dict[str, str]


@dataclass(frozen=True)
class Trials:
    store: InputStore
    seeds: Sequence[int]
    masks: Sequence[Masks] = ("true", "flawed")
    sensors: Sequence[str] = ("both", "camera")
    turbidity: float = DiveSettings().turbidity
    """Only the models see it."""
    threads: int = 1

    def world_rows(self, worlds: Iterable[str], litter_free: bool = True) -> Iterator[Row]:
        for world in worlds:
            surveys = self.scores(world)
            clean = self.scores(world, litter=False) if litter_free else defaultdict(Scores)
            for (masks, sensors), scores in surveys.items():
                figures = _figures(scores, clean[masks, sensors])
                yield {"World": world, "Masks": masks, "Sensors": sensors, **figures}

    def scores(self, world: str, litter: bool = True) -> dict[tuple[Masks, str], Scores]:
        """Pooled over the seeds, for each kind of masks and set of sensors."""
        pooled = defaultdict[tuple[Masks, str], Scores](Scores)
        for seed in self.seeds:
            dive = self.dive(seed, world=world, litter=litter)
            rendered = self.store.rendered(dive)
            shown = bodies_shown(dive, rendered)
            for masks in self.masks:
                inputs = self.inputs(dive, rendered, masks)
                for name in self.sensors:
                    lists, sonar_alone = (
                        fuse(inputs, SENSORS[name]),
                        CAMERA in SENSORS[name].without,
                    )
                    pooled[masks, name] += score_dive(dive, lists, shown, sonar_alone)
        return pooled

    def approach_rows(self) -> Iterator[Row]:
        for kind in DIVE_LITTER:
            pooled = defaultdict[tuple[Masks, str], list[approach.ApproachScore]](list)
            for seed in self.seeds:
                dive = self.dive(seed, approach=kind, duration_s=approach.DURATION_S)
                rendered = self.store.rendered(dive)
                for masks in self.masks:
                    inputs = self.inputs(dive, rendered, masks)
                    for name in self.sensors:
                        lists = fuse(inputs, SENSORS[name])
                        pooled[masks, name].append(approach.score_approach(dive, lists))
            for (masks, name), scores in pooled.items():
                figures = _approach_figures(scores, graspable=kind not in HAZARDS)
                yield {"Object": kind, "Masks": masks, "Sensors": name, **figures}

    def dive(self, seed: int, **changes: object) -> Dive:
        rates = {"camera_hz": KEYFRAME_HZ, "sonar_hz": PING_HZ}
        return Dive(DiveSettings.parse({"seed": seed, **rates, **changes}, "trials"))

    def inputs(self, dive: Dive, rendered: list[TimedInput], masks: Masks) -> list[TimedInput]:
        if masks == "models":
            # Masks are carried through the frames between keyframes, as on a vehicle.
            filmed = {"camera_hz": DiveSettings().camera_hz, "turbidity": self.turbidity}
            settings = DiveSettings.parse(dive.settings.model_dump() | filmed, "trials")
            return self.store.segmented(Dive(settings), self.threads)
        return with_flaws(dive, rendered) if masks == "flawed" else with_true_masks(rendered)


def _figures(survey: Scores, clean: Scores) -> Row:
    false_rate = f"{len(clean.right) / clean.minutes:.2f}" if clean.minutes else "-"
    return {
        "Precision": f"{_mean(survey.right)} of {len(survey.right)}",
        "Recall": f"{_mean(survey.found)} of {len(survey.found)}",
        "Error (cm)": f"{100 * np.median(survey.error_m):.1f}" if survey.error_m else "-",
        "In ellipsoid, in view": _mean(survey.covered_in_view),
        "In ellipsoid, later": _mean(survey.covered_later),
        "Id switches": str(survey.id_switches),
        "False hazards": str(survey.false_hazards),
        "False a minute, no litter": false_rate,
        "Fish as `collect`": _count(survey.fish_collected + clean.fish_collected),
        "With a grasp": _mean(survey.has_grasp),
        "Grasps that hold": _mean(survey.grasps_hold),
    }


def _approach_figures(scores: Sequence[approach.ApproachScore], graspable: bool) -> Row:
    grasp_m = np.array([one.grasp_error_m for one in scores])
    axis_deg = np.array([one.axis_error_deg for one in scores])
    grasps = {
        "Grasp within 3 cm": _count(grasp_m <= approach.MAX_GRASP_ERROR_M),
        "Median grasp error (cm)": f"{100 * np.median(grasp_m):.1f}",
        "Grasp holds": _count(one.grasp_holds for one in scores),
    }
    return {
        "Id held": _count(one.id_held for one in scores),
        **(grasps if graspable else dict.fromkeys(grasps, "-")),
        "Axis within 15°": _count(axis_deg[np.isfinite(axis_deg)] <= approach.MAX_AXIS_ERROR_DEG),
    }


def _mean(values: Sequence[float]) -> str:
    return f"{np.mean(values):.3f}" if values else "-"


def _count(passes: Iterable[bool]) -> str:
    results = list(passes)
    return f"{sum(results)} of {len(results)}" if results else "-"
