"""An approach from 3 m to 0.2 m, judged by the grasp that the planner is left with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from litter_lab.simulator.dive import Dive
from litter_lab.simulator.poses import transform
from litter_lab.trials.grasps import try_grasp
from litter_lab.trials.listings import follow_targets
from litter_perception.fusion.target import TargetList

DURATION_S = 20.0
ELONGATED = 1.5
"""Only an object this much longer than it is wide has a main axis to get right."""
MAX_GRASP_ERROR_M, MAX_AXIS_ERROR_DEG = 0.03, 15.0


@dataclass(frozen=True)
class ApproachScore:
    id_held: bool = False
    """Whether the object had one id, in every list from its first to the last."""
    grasp_error_m: float = np.inf
    """From the grasp to the object's surface; infinite without a grasp."""
    grasp_holds: bool = False
    axis_error_deg: float = np.nan
    """NaN for an object without a main axis."""


def score_approach(dive: Dive, lists: Sequence[TargetList]) -> ApproachScore:
    body, end_s = dive.scene.body(1), dive.time_s(lists[-1].stamp_ns)
    entries = [entry for one in follow_targets(dive, lists) for entry in one.entries if entry.body]
    entries.sort(key=lambda entry: entry.time_s)
    if not entries or entries[-1].time_s < end_s:
        return ApproachScore()
    target = entries[-1].target
    since = [one for one in lists if dive.time_s(one.stamp_ns) >= entries[0].time_s]
    held = sum(entry.target.id == target.id for entry in entries) == len(since)

    odom_tform_body = dive.odom_tform_body(body, end_s)
    cosine = np.minimum(abs(target.axis @ odom_tform_body[:3, 0]), 1)
    has_axis = body.extent_m[0] > ELONGATED * body.extent_m[1:].max()
    axis_error_deg = float(np.degrees(np.arccos(cosine))) if has_axis else np.nan
    if target.grasp is None:
        return ApproachScore(held, axis_error_deg=axis_error_deg)
    offsets_m = transform(odom_tform_body, body.surface_m) - target.grasp.position_m
    holds = try_grasp(target.grasp, dive, body, end_s) == "holds"
    return ApproachScore(held, np.linalg.norm(offsets_m, axis=1).min(), holds, axis_error_deg)
