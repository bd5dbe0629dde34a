"""`targets.csv`: a row for each target, in its final state."""

import csv
import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from litter_perception.fusion.target import Target
from litter_perception.stamps import NS_PER_S

COLUMNS = (
    *("id", "label", "handling", "score", "x", "y", "z", "sigma_x", "sigma_y", "sigma_z"),
    *("length", "width", "height", "grasp_x", "grasp_y", "grasp_z", "grasp_width"),
    *("sensors", "first_seen", "last_seen", "status", "frame"),
)
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_targets_csv(path: Path, targets: Iterable[Target], frame_id: str) -> None:
    """Lengths are in metres and stamps in seconds. What is unknown is left empty."""
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(COLUMNS)
        table.writerows(_row(target, frame_id) for target in sorted(targets, key=lambda t: t.id))


def _row(target: Target, frame_id: str) -> list[object]:
    place = [math.nan] * 9
    if target.range_known:
        place = [*target.position_m, *np.sqrt(target.covariance_m2.diagonal()), *target.extent_m]
    grasp = [*target.grasp.position_m, target.grasp.width_m] if target.grasp else [math.nan] * 4
    seen_by = {"camera": target.seen_by_camera, "sonar": target.seen_by_sonar}
    return [
        target.id,
        _as_text(target.label),
        target.handling,
        *(
            f"{value:.3f}" if math.isfinite(value) else ""
            for value in (target.score, *place, *grasp)
        ),
        "+".join(sensor for sensor, saw in seen_by.items() if saw),
        *(
            "{}.{:09d}".format(*divmod(ns, NS_PER_S))
            for ns in (target.first_seen_ns, target.last_seen_ns)
        ),
        target.status,
        _as_text(frame_id),
    ]


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.startswith(FORMULA_STARTS) else cell
