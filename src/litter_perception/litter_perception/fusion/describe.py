"""Tracks as the targets that a planner is told of."""

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.fusion.evidence import existence
from litter_perception.fusion.labels import LabelTable
from litter_perception.fusion.sightings import CAMERA, SONAR
from litter_perception.fusion.target import Grasp, Handling, Status, Target
from litter_perception.fusion.tracks import Tracks, grown
from litter_perception.geometry.transforms import apply

ECHO_BIAS, ECHO_BIAS_M = 0.2, 0.02
"""An echo may be of any part of its object, and no number of pings averages that out."""


def describe(
    tracks: Tracks,
    drift_m2: Floats,
    target_tform_map: Floats,
    table: LabelTable,
    gone_as: Status | None = None,
) -> list[Target]:
    """`gone_as` is the status of tracks that have left the table, unless they were marked."""
    rotation = target_tform_map[:3, :3]
    known = np.where(tracks["ranged"], 1, np.nan)[:, None]
    size_m = tracks["size_m"].max(axis=1)
    position_m = apply(target_tform_map, tracks["position_m"]) * known
    bias_m = (ECHO_BIAS_M + ECHO_BIAS * size_m) * (tracks["hits"][:, CAMERA] == 0)
    covariance_m2 = grown(tracks["covariance_m2"], drift_m2 + bias_m**2)
    covariance_m2 = rotation @ covariance_m2 @ rotation.T * known[..., None]
    # Until the camera has shown its shape, an object is a cube whose face has the size seen.
    cube_m = np.outer(size_m / np.sqrt(2), np.ones(3)) * known
    origin_m = apply(target_tform_map, tracks["bearing_origin_m"])
    bearing, in_vehicle_m = tracks["bearing"] @ rotation.T, tracks["in_vehicle_m"] * known
    sonar_only = (~tracks["vouched"] & tracks["established"][:, SONAR]).tolist()
    ids, first_ns, seen_ns, live = (
        tracks[name].tolist() for name in ("id", "first_ns", "seen_ns", "live")
    )
    scores = existence(tracks).tolist()

    targets = []
    for row, notes in enumerate(tracks["notes"]):
        label_scores = table.combine(*notes.votes)
        handling: Handling = "hazard" if table.is_hazard(label_scores) else "collect"
        extent_m, axis, grasp = cube_m[row], rotation[:, 0], None
        if shape := notes.shape:
            extent_m, axis = shape.extent_m, rotation @ shape.axis
        if shape and not sonar_only[row]:
            grip_m = position_m[row] + rotation @ shape.grasp.position_m
            grasp = Grasp(grip_m, rotation @ shape.grasp.rotation, shape.grasp.width_m)
        targets.append(
            Target(
                id=ids[row],
                label=next(iter(label_scores)),
                label_scores=label_scores,
                score=scores[row],
                handling="inspect" if sonar_only[row] else handling,
                position_m=position_m[row],
                covariance_m2=covariance_m2[row],
                extent_m=extent_m,
                axis=axis,
                bearing_origin_m=origin_m[row],
                bearing=bearing[row],
                position_in_vehicle_m=in_vehicle_m[row],
                seen_by_camera=seen_ns[row][CAMERA] > 0,
                seen_by_sonar=seen_ns[row][SONAR] > 0,
                first_seen_ns=first_ns[row],
                last_seen_ns=max(seen_ns[row]),
                grasp=grasp,
                status=notes.mark or gone_as or ("confirmed" if live[row] else "lost"),
            )
        )
    return targets
