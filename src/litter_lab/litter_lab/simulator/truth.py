"""The litter that a dive showed, and where."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from litter_lab.simulator.bodies import Body
from litter_lab.simulator.camera import Camera
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.poses import transform
from litter_perception.arrays import Floats

_STEP_S = 0.25
_MIN_VIEW_S = 1.0
_MIN_CELLS = 6
"""Of a ping's samples, or of the pixels of an image that is `_COARSE_WIDTH` wide."""
_COARSE_WIDTH = 240


@dataclass(frozen=True, eq=False)
class TrueLitter:
    body: Body
    odom_tform_body: Floats
    """As of the last sighting. Its origin is the centre of the box, and x the long axis."""
    last_seen_s: float
    camera_s: float
    """How long the camera showed it."""
    sonar_s: float

    @property
    def id(self) -> int:
        return self.body.id

    @property
    def label(self) -> str:
        return self.body.kind

    @property
    def position_m(self) -> Floats:
        return self.odom_tform_body[:3, 3]

    @property
    def surface_m(self) -> Floats:
        """Points on the material in `odom`, against which a grasp can be judged."""
        return transform(self.odom_tform_body, self.body.surface_m)


def litter_in_view(dive: Dive) -> list[TrueLitter]:
    """What either sensor showed for a second in all. Turbidity hides nothing from this list."""
    scene, fine = dive.scene, dive.camera
    coarse = Camera(
        _COARSE_WIDTH, _COARSE_WIDTH * fine.height // fine.width, fine.field_of_view_deg
    )
    in_camera, in_sonar = defaultdict[int, list[float]](list), defaultdict[int, list[float]](list)
    for time_s in np.arange(0, dive.settings.duration_s, _STEP_S).tolist():
        for times_s, ids in (
            (in_camera, coarse.ids(scene, dive.world_tform_camera(time_s), time_s)),
            (in_sonar, dive.sonar.ids(scene, dive.world_tform_sonar(time_s), time_s)),
        ):
            for id in np.flatnonzero(np.bincount(ids[ids > 0]) >= _MIN_CELLS).tolist():
                times_s[id].append(time_s)

    found = []
    for body in scene.bodies:
        seen_s = {*in_camera[body.id], *in_sonar[body.id]}
        if body.is_litter and len(seen_s) * _STEP_S >= _MIN_VIEW_S:
            odom_tform_body = dive.odom_tform_body(body, max(seen_s))
            camera_s, sonar_s = (len(times[body.id]) * _STEP_S for times in (in_camera, in_sonar))
            found.append(TrueLitter(body, odom_tform_body, max(seen_s), camera_s, sonar_s))
    return found


def write_truth(path: Path, litter: Sequence[TrueLitter]) -> None:
    with path.open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["id", "label", "x", "y", "z"])
        for piece in litter:
            table.writerow([piece.id, piece.label, *(f"{value:.4f}" for value in piece.position_m)])
