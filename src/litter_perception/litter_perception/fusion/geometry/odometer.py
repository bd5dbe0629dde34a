"""The vehicle's path: how far odometry may have drifted, and where it jumped."""

from bisect import bisect_right
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from litter_perception.arrays import Floats
from litter_perception.fusion import tuning
from litter_perception.fusion.settings import FusionSettings
from litter_perception.geometry.transforms import TransformBuffer, TransformError
from litter_perception.stamps import NS_PER_S

SHORTEST_STEP_S = 0.01
"""Samples that come in bursts have steps too short to give a speed."""


@dataclass(frozen=True, eq=False)
class Jump:
    """A step of odometry that the vehicle did not make."""

    start_ns: int
    end_ns: int
    new_tform_old: Floats
    drift_m: float
    """The odometer's reading at the jump."""
    spread_over_m: float
    """The drift that it corrects; infinite if the frame itself has moved."""
    left_m: float
    """The drift that may be left after it; infinite if the frame itself has moved."""

    def drift_after(self, drift_m: float) -> float:
        """The reading that now stands for an earlier one, as if less had drifted since."""
        if np.isinf(self.left_m):
            return drift_m
        return max(drift_m, min(drift_m + self.spread_over_m, self.drift_m - self.left_m))

    def correction(self, drift_m: float) -> Floats | None:
        """For what was placed at that reading: all of it at the jump, and none at the last fix."""
        share = min(1 - (self.drift_m - drift_m) / self.spread_over_m, 1.0)
        return np.eye(4) + share * (self.new_tform_old - np.eye(4)) if share > 0 else None


class _Sample(NamedTuple):
    stamp_ns: int
    pose: Floats


class Odometer:
    def __init__(self, transforms: TransformBuffer, settings: FusionSettings) -> None:
        self._transforms, self._settings = transforms, settings
        self._frames = settings.target_frame, settings.vehicle_frame
        self._jumps: deque[Jump] = deque(maxlen=256)
        self._samples: deque[_Sample] = deque()
        """The last one that was judged, and one that is off course and waits for the next."""
        self._velocity_m_s: Floats | None = None
        self._jitter_m = self._travelled_m = self._fixed_at_m = 0.0
        self._stride_start_m: Floats = np.zeros(3)
        self._start_ns = 0

    @property
    def position_m(self) -> Floats:
        return self._stride_start_m

    def drift_m(self, stamp_ns: int) -> float:
        """The sigma of the drift since the start, if it all went one way."""
        self._start_ns = self._start_ns or stamp_ns
        riding = self._settings.rides_on_vehicle
        speed_m_s = tuning.UNTRACKED_SPEED_M_S if riding else tuning.CREEP_M_S
        elapsed_s = (stamp_ns - self._start_ns) / NS_PER_S
        return self._settings.drift_per_m * self._travelled_m + speed_m_s * elapsed_s

    def stamps_ns(self) -> list[int]:
        """Of the odometry that is in the buffer; none if the vehicle's frame is fixed."""
        try:
            return self._transforms.stamps_ns(*self._frames)
        except TransformError:
            return []

    def follow(self) -> list[Jump]:
        """Reads the odometry that has arrived since the last call, and gives its jumps."""
        stamps_ns, samples, jumps = self.stamps_ns(), self._samples, []
        for stamp_ns in stamps_ns[
            bisect_right(stamps_ns, samples[-1].stamp_ns if samples else 0) :
        ]:
            try:
                samples.append(_Sample(stamp_ns, self._transforms.lookup(*self._frames, stamp_ns)))
            except TransformError:
                continue
            if len(samples) == 1:
                self._stride_start_m = samples[0].pose[:3, 3]
            while len(samples) > 1 and (len(samples) > 2 or self._is_on_course()):
                if jump := self._step():
                    jumps.append(jump)
        return jumps

    def world_tform(self, frame: str, stamp_ns: int | None) -> Floats:
        """A frame's pose at a stamp, or its newest, corrected by the jumps since."""
        waiting = len(self._samples) > 1
        if stamp_ns is None:
            return self._transforms.lookup(self._frames[0], frame, None)
        if waiting and stamp_ns > self._samples[0].stamp_ns:
            raise TransformError(f"'{self._frames[0]}' may have jumped, and TF ends there")
        correction = np.eye(4)
        for jump in reversed(self._jumps):
            if jump.end_ns <= stamp_ns:
                break
            correction, stamp_ns = correction @ jump.new_tform_old, min(stamp_ns, jump.start_ns)
        return correction @ self._transforms.lookup(self._frames[0], frame, stamp_ns)

    def _is_on_course(self) -> bool:
        before, after = self._samples[0], self._samples[1]
        return self._velocity_m_s is None or not (
            _spin_rad(before, after) or self._is_off(self._velocity_m_s, before, after)
        )

    def _is_off(self, velocity_m_s: Floats, before: _Sample, after: _Sample) -> bool:
        step_s = _seconds(before, after)
        allowed_m = tuning.JUMP_M + tuning.JUMP_JITTERS * self._jitter_m
        allowed_m += tuning.ACCELERATION_M_S2 * step_s**2
        return bool(np.linalg.norm(_velocity(before, after) - velocity_m_s) * step_s > allowed_m)

    def _step(self) -> Jump | None:
        """A change of speed carries on in the next step, and a jump does not."""
        on_course = self._is_on_course()
        before, after = self._samples.popleft(), self._samples[0]
        velocity_m_s, jump = _velocity(before, after), None
        if self._velocity_m_s is not None:
            off_m = np.linalg.norm(velocity_m_s - self._velocity_m_s) * _seconds(before, after)
            if not on_course and (
                _spin_rad(before, after)
                or self._is_off(_velocity(after, self._samples[1]), before, after)
            ):
                velocity_m_s = self._velocity_m_s
                jump = self._jump(before, after, velocity_m_s)
            self._jitter_m += 0.05 * (min(float(off_m), tuning.JUMP_M) - self._jitter_m)
        self._velocity_m_s = velocity_m_s
        stride_m = float(np.linalg.norm(after.pose[:3, 3] - self._stride_start_m))
        if stride_m >= tuning.STRIDE_M:
            self._travelled_m += stride_m * (jump is None)
            self._stride_start_m = after.pose[:3, 3]
        return jump

    def _jump(self, before: _Sample, after: _Sample, velocity_m_s: Floats) -> Jump:
        expected_m = before.pose[:3, 3] + velocity_m_s * _seconds(before, after)
        spin_rad, new_tform_old = _spin_rad(before, after), np.eye(4)
        new_tform_old[:3, :3] = Rotation.from_euler("z", spin_rad).as_matrix()
        new_tform_old[:3, 3] = after.pose[:3, 3] - new_tform_old[:3, :3] @ expected_m
        size_m = float(np.linalg.norm(after.pose[:3, 3] - expected_m))
        drift_m = self.drift_m(after.stamp_ns)
        since_fix_m, self._fixed_at_m = drift_m - self._fixed_at_m, drift_m
        is_fix = not spin_rad and size_m <= max(tuning.FIX_DRIFTS * since_fix_m, tuning.FIX_NOISE_M)
        # A noisy fix is spread farther back, so that what is in view keeps its place beside us.
        spread_over_m = max(since_fix_m, size_m / tuning.FIX_DRIFTS) if is_fix else np.inf
        left_m = max(tuning.FIXED_DRIFT_M, size_m / 2) if is_fix else np.inf
        jump = Jump(before.stamp_ns, after.stamp_ns, new_tform_old, drift_m, spread_over_m, left_m)
        self._jumps.append(jump)
        return jump


def _seconds(before: _Sample, after: _Sample) -> float:
    return max((after.stamp_ns - before.stamp_ns) / NS_PER_S, SHORTEST_STEP_S)


def _velocity(before: _Sample, after: _Sample) -> Floats:
    return (after.pose[:3, 3] - before.pose[:3, 3]) / _seconds(before, after)


def _spin_rad(before: _Sample, after: _Sample) -> float:
    """The change of heading, if no vehicle could turn that fast, and else zero."""
    turn = after.pose[:2, :3] @ before.pose[0, :3]
    turn_rad = float(np.arctan2(turn[1], turn[0]))
    possible_rad = tuning.JUMP_RAD + tuning.TURN_RAD_S * _seconds(before, after)
    return turn_rad if abs(turn_rad) > possible_rad else 0.0
