"""Tells a mirrored sonar by its echoes: when the vehicle turns to port, they move to starboard."""

from collections import deque
from contextlib import suppress

import cv2
import numpy as np

from litter_lab.doctor.finding import Finding
from litter_perception.arrays import Floats
from litter_perception.geometry.sonar import SonarView, frame_rot_sonar
from litter_perception.geometry.transforms import TransformBuffer, TransformError, apply, invert
from litter_perception.segmentation import Segmentation
from litter_perception.stamps import NS_PER_S

BASELINE_NS = NS_PER_S
MIN_VOTES = 8
MIN_MAJORITY = 0.8
DECISIVE_CORRELATION = 0.05
DETAIL_PX = 2


class MirrorCheck:
    def __init__(self, transforms: TransformBuffer, fixed_frame: str) -> None:
        self._transforms, self._fixed_frame = transforms, fixed_frame
        self._pings: deque[Segmentation] = deque()
        self._mirrored_votes: list[bool] = []

    def add(self, ping: Segmentation) -> None:
        """Compares an earlier pair of pings, whose transforms have surely arrived."""
        self._pings.append(ping)
        if ping.stamp_ns - self._pings[0].stamp_ns < 1.5 * BASELINE_NS:
            return
        first = self._pings.popleft()
        second = next(one for one in self._pings if one.stamp_ns >= first.stamp_ns + BASELINE_NS)
        if first.sonar and second.sonar:
            with suppress(TransformError):
                motion = invert(self._pose(first, first.sonar)) @ self._pose(second, second.sonar)
                straight, mirrored = (
                    _correlation(first.sonar, second.sonar, motion, side) for side in (1, -1)
                )
                if abs(straight - mirrored) > DECISIVE_CORRELATION:
                    self._mirrored_votes.append(mirrored > straight)

    def finding(self) -> Finding:
        votes = self._mirrored_votes
        if len(votes) >= MIN_VOTES and np.mean(votes) >= MIN_MAJORITY:
            return Finding(
                "error",
                "sonar",
                "port and starboard are swapped, for echoes move against the vehicle's turns; "
                "toggle `mirrored` in the sonar_profile, or roll an upside-down sonar's mounting",
            )
        if len(votes) >= MIN_VOTES and np.mean(votes) <= 1 - MIN_MAJORITY:
            return Finding("ok", "sonar", "not mirrored: echoes move as the vehicle turns")
        return Finding(
            "warning",
            "sonar",
            "cannot tell whether it is mirrored; turn the vehicle over the seabed, with odometry",
        )

    def _pose(self, ping: Segmentation, view: SonarView) -> Floats:
        pose = self._transforms.lookup(self._fixed_frame, ping.frame_id, ping.stamp_ns)
        pose[:3, :3] = pose[:3, :3] @ frame_rot_sonar(view.axes)
        return pose


def _correlation(
    first: SonarView, second: SonarView, first_tform_second: Floats, side: int
) -> float:
    """Of the second ping with the first as odometry would move it; `side` -1 mirrors both."""
    rows, columns = second.echoes.shape
    bearing_rad, range_m = np.meshgrid(
        side * np.linspace(*second.bearing_limits_rad, columns),
        np.linspace(*second.range_limits_m, rows),
    )
    level = [np.cos(bearing_rad), np.sin(bearing_rad), np.zeros_like(range_m)]
    points_m = apply(first_tform_second, np.dstack(level) * range_m[..., None])
    earlier = (
        np.linalg.norm(points_m, axis=2),
        side * np.arctan2(points_m[..., 1], points_m[..., 0]),
    )
    first_rows, first_columns = (
        np.interp(values, limits, (0, size - 1), left=-9, right=-9).astype(np.float32)
        for values, limits, size in zip(
            earlier,
            (first.range_limits_m, first.bearing_limits_rad),
            first.echoes.shape,
            strict=True,
        )
    )
    moved = cv2.remap(_detail(first), first_columns, first_rows, cv2.INTER_LINEAR)
    seen = _detail(second) * (moved != 0)
    return float((moved * seen).sum() / (np.linalg.norm(moved) * np.linalg.norm(seen) + 1e-6))


def _detail(view: SonarView) -> Floats:
    """Without speckle, and without the beam's own pattern, which moves with the sonar."""
    echoes = view.echoes.astype(np.float32)
    fine, wide = (cv2.GaussianBlur(echoes, (0, 0), px) for px in (DETAIL_PX, 3 * DETAIL_PX))
    detail = fine - wide
    return detail - detail.mean(axis=1, keepdims=True)
