"""A track as the target that a planner is told of."""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from litter_perception.fusion import tuning
from litter_perception.fusion.settings import FusionSettings
from litter_perception.fusion.target import Grasp, Status, Target
from litter_perception.fusion.tracking.evidence import existence
from litter_perception.fusion.tracking.grasp import plan_grasp
from litter_perception.fusion.tracking.track import Track
from litter_perception.labels import leader

_IDENTITY = np.eye(3)


def describe(track: Track, settings: FusionSettings) -> Target:
    """As it stood when it was last seen."""
    estimate, shape, seen, verdict = track.estimate, track.shape, track.last_seen, track.verdict
    known = 1.0 if estimate.ranged else np.nan
    share = tuning.WHOLE_BIAS if shape else tuning.PART_BIAS
    bias_m = tuning.BIAS_M + share * track.size_m
    bias_m = math.hypot(
        bias_m, settings.mounting_error_rad * math.dist(track.position_m, seen.origin_m)
    )
    # Until the camera has shown its shape, an object is a cube whose face has the size seen.
    extent_m = shape.extent_m if shape else np.full(3, track.size_m / np.sqrt(2))
    model_label = next(iter(track.label_scores))
    grasp, why_no_grasp = _grasp(track, settings) if track.handling == "collect" else (None, "")
    return Target(
        id=track.id,
        label=verdict.label or model_label,
        label_scores={verdict.label: 1.0} if verdict.label else track.label_scores,
        score=existence(track),
        handling=track.handling,
        position_m=estimate.position_m * known,
        covariance_m2=(estimate.covariance_m2 + bias_m**2 * _IDENTITY) * known,
        extent_m=extent_m * known,
        axis=shape.axis if shape else _IDENTITY[0],
        bearing_origin_m=seen.origin_m,
        bearing=seen.bearing,
        position_in_vehicle_m=seen.in_vehicle_m * known,
        seen_by_camera=track.camera.hits > 0,
        seen_by_sonar=track.sonar.hits > 0,
        first_seen_ns=track.first_seen_ns,
        last_seen_ns=seen.stamp_ns,
        grasp=grasp,
        status=cast(Status, track.state.value),
        reason=track.reason or why_no_grasp,
        kind="" if verdict.label else leader(track.opinion.kinds),
        height_known=bool(shape and shape.height_known and estimate.measured),
        approved=verdict.approved,
        model_label=model_label,
        camera_sighting=track.camera.sighting,
        sonar_sighting=track.sonar.sighting,
    )


def after_drift(target: Target, drift_m: float, settings: FusionSettings) -> Target:
    target = replace(target, covariance_m2=target.covariance_m2 + drift_m**2 * _IDENTITY)
    if target.grasp and drift_m > tuning.STALE_DRIFT_M and not settings.rides_on_vehicle:
        return replace(target, grasp=None, reason="odometry has drifted since; look at it again")
    return target


def _grasp(track: Track, settings: FusionSettings) -> tuple[Grasp | None, str]:
    estimate = track.estimate
    if not estimate.measured:
        return None, "its range has not been measured; move sideways, or bring it into the fan"
    if track.shape is None or not track.grip_quality:
        return None, "the camera has not seen it whole"
    if not estimate.at_rest:
        return None, "it has not been seen to rest"
    shape = track.shape
    if shape.may_stand or not (shape.height_known or track.grip_steepness > tuning.SHALLOW_SINE):
        return None, "its shape is not yet clear; come closer"
    if all(shape.extent_m[:2] > tuning.WIDE_M) and track.grip_steepness < tuning.STEEP_SINE:
        return None, "its middle may be hollow; come closer"
    grasp = plan_grasp(track, shape, np.radians(settings.gripper_pitch_deg))
    if grasp is None:
        return None, "its position is not yet exact enough; come closer"
    if 0 < settings.gripper_opening_m < grasp.width_m:
        return None, "it is wider than gripper_opening_m"
    return grasp, ""
