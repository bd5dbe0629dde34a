"""The vehicle's path, with odometry's jumps taken out.

Tracks live in the map: `target_frame` as it would be had odometry never jumped. A jump moves the
map within `target_frame`, and with it every track and every ping that awaits its keyframe.
"""

from bisect import bisect_left, bisect_right
from collections import deque
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from litter_perception.arrays import Floats
from litter_perception.errors import InputError
from litter_perception.geometry.transforms import TransformBuffer, TransformError, invert
from litter_perception.stamps import NS_PER_S

# A step is a jump if it strays from a steady course by more than noise and agility allow.
NOISE_M, ACCELERATION_M_S2, SPEED_M_S = 0.1, 2.0, 2.0
NOISE_RAD, TURN_RAD_S = 0.1, 2.0
STRIDE_M = 0.05
"""Distance is counted in strides, so that the jitter of a hovering vehicle adds none."""


class Jump(NamedTuple):
    start_ns: int
    end_ns: int
    map_tform_target_before: Floats


class Odometer:
    def __init__(self, transforms: TransformBuffer, target_frame: str, vehicle_frame: str) -> None:
        self._transforms, self._frames = transforms, (target_frame, vehicle_frame)
        self.map_tform_target: Floats = np.eye(4)
        self.travelled_m = 0.0
        self._jumps: deque[Jump] = deque(maxlen=256)
        self._stamp_ns = -1
        self._pose: Floats | None = None
        self._velocity_m_s: Floats | None = None
        self._stride_start_m: Floats | None = None

    def stamps_ns(self) -> list[int]:
        """Of the odometry that is in the buffer; none if the vehicle's frame is fixed."""
        try:
            return self._transforms.stamps_ns(*self._frames)
        except TransformError:
            return []

    def follow(self) -> None:
        """Reads the odometry that has arrived since the last call."""
        stamps_ns = self.stamps_ns()
        for stamp_ns in stamps_ns[bisect_right(stamps_ns, self._stamp_ns) :]:
            try:
                pose = self._transforms.lookup(*self._frames, stamp_ns)
            except TransformError:
                continue
            if self._pose is not None:
                self._step(self._pose, pose, stamp_ns)
            self._stamp_ns, self._pose = stamp_ns, pose
            self._count_distance(self.map_tform_target[:3] @ pose[:, 3])

    def map_tform(self, frame: str, stamp_ns: int | None) -> Floats:
        """A frame's pose at a stamp, or its newest if that is None."""
        pose = self._transforms.lookup(self._frames[0], frame, stamp_ns)
        if stamp_ns is None or not self._jumps or stamp_ns >= self._jumps[-1].end_ns:
            return self.map_tform_target @ pose
        jump = self._jumps[bisect_left(self._jumps, stamp_ns + 1, key=lambda jump: jump.end_ns)]
        if stamp_ns > jump.start_ns:
            raise InputError(f"'{self._frames[0]}' jumped while '{frame}' was measuring")
        return jump.map_tform_target_before @ pose

    def _step(self, before: Floats, after: Floats, stamp_ns: int) -> None:
        step_s = (stamp_ns - self._stamp_ns) / NS_PER_S
        step_m = after[:3, 3] - before[:3, 3]
        velocity_m_s = np.zeros(3) if self._velocity_m_s is None else self._velocity_m_s
        surprise_m_s = SPEED_M_S if self._velocity_m_s is None else ACCELERATION_M_S2 * step_s
        steady_m, allowed_m = velocity_m_s * step_s, NOISE_M + surprise_m_s * step_s
        turn = after[:3, :3] @ before[:3, :3].T
        turn_rad = np.arctan2(turn[1, 0], turn[0, 0])
        spun = abs(turn_rad) > NOISE_RAD + TURN_RAD_S * step_s
        if not spun and np.linalg.norm(step_m - steady_m) <= allowed_m:
            # Samples that come in bursts have steps too short to give a speed.
            self._velocity_m_s = velocity_m_s + (step_m - steady_m) / max(step_s, 0.05)
            return
        expected = after.copy()
        expected[:3, 3] = before[:3, 3] + steady_m
        if spun:
            expected[:3, :3] = Rotation.from_euler("z", -turn_rad).as_matrix() @ after[:3, :3]
        self._jumps.append(Jump(self._stamp_ns, stamp_ns, self.map_tform_target))
        self.map_tform_target = self.map_tform_target @ expected @ invert(after)
        self._velocity_m_s = None

    def _count_distance(self, position_m: Floats) -> None:
        if self._stride_start_m is None:
            self._stride_start_m = position_m
        elif (stride_m := float(np.linalg.norm(position_m - self._stride_start_m))) >= STRIDE_M:
            self.travelled_m += stride_m
            self._stride_start_m = position_m
