"""An approach from 3 m to 0.2 m, judged by the grasp that the planner is left with."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from litter_lab.evaluation.targets import MATCH_M, TruthObject, count_id_switches, score_targets
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.poses import transform
from litter_lab.trials.fuse import fuse
from litter_lab.trials.perceive import Input
from litter_perception.arrays import Floats

DURATION_S = 20.0
ELONGATED = 1.5
"""Only an object this much longer than it is wide has a main axis to get right."""
MAX_GRASP_ERROR_M, MAX_AXIS_ERROR_DEG = 0.03, 15.0


@dataclass(frozen=True)
class Arrival:
    id_held: bool
    grasp_error_m: float
    """From the grasp to the object's surface; infinite without a grasp."""
    axis_error_deg: float
    """NaN for an object without a main axis."""


def judge_approach(dive: Dive, inputs: Iterable[Input]) -> Arrival:
    body = dive.scene.body(1)
    odom_tform_body = dive.odom_tform_world(dive.settings.duration_s) @ body.world_tform_home
    truth = [TruthObject("1", body.kind, odom_tform_body[:3, 3])]
    lists = fuse(inputs).lists
    found = [score_targets(targets, truth).matches for targets in lists]
    if not found[-1] or (grasp := found[-1][0].target.grasp) is None:
        return Arrival(False, np.inf, np.nan)
    listed = [bool(matches) for matches in found]
    alone = sum(_near(target.position_m, truth[0].position_m) for target in lists[-1]) == 1
    held = all(listed[listed.index(True) :]) and alone and count_id_switches(lists, truth) == 0

    surface_m = transform(odom_tform_body, body.mesh.points_on_faces())
    cosine = abs(found[-1][0].target.axis @ odom_tform_body[:3, 0])
    has_axis = body.extent_m[0] > ELONGATED * body.extent_m[1:].max()
    return Arrival(
        held,
        float(np.linalg.norm(surface_m - grasp.position_m, axis=1).min()),
        float(np.degrees(np.arccos(np.minimum(cosine, 1)))) if has_axis else np.nan,
    )


def _near(first_m: Floats, second_m: Floats) -> bool:
    return bool(np.linalg.norm(first_m - second_m) <= MATCH_M)
