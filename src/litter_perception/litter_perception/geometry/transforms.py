"""The one transform buffer, fed from `/tf` and `/tf_static`, live and offline alike.

A pose named `a_tform_b` is a 4x4 matrix that turns coordinates in frame b into those in frame a.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from litter_perception.arrays import Floats
from litter_perception.errors import InputError
from litter_perception.stamps import NS_PER_S

KEPT_NS = 30 * NS_PER_S
LONGEST_GAP_NS = 2 * NS_PER_S
"""Across a longer gap in TF the vehicle's path is unknown, so nothing is interpolated."""
TIME_JUMP_NS = NS_PER_S
TIME_LEAP_NS = 5 * NS_PER_S
STRAYS_TO_BELIEVE = 3
"""Time has jumped only if this many stamps in a row say so. One stray must not wipe the map."""
MAX_FRAMES = 1000
MAX_TRANSLATION_M = 1e8
"""Room for UTM and Earth-centred frames."""


class TransformError(InputError):
    """Two frames are not connected at the stamp that was asked for."""


@dataclass(frozen=True, eq=False)
class Transform:
    parent: str
    child: str
    translation_m: Sequence[float] | Floats
    quaternion_xyzw: Sequence[float] | Floats
    stamp_ns: int = 0

    @classmethod
    def from_matrix(
        cls, parent: str, child: str, parent_tform_child: Floats, stamp_ns: int = 0
    ) -> "Transform":
        quaternion = Rotation.from_matrix(parent_tform_child[:3, :3]).as_quat()
        return cls(parent, child, parent_tform_child[:3, 3], quaternion, stamp_ns)

    def as_sample(self) -> Floats:
        """Its translation and quaternion, once they have been checked."""
        sample = np.array([*self.translation_m, *self.quaternion_xyzw], dtype=float)
        if not (np.abs(sample) < MAX_TRANSLATION_M).all() or abs(sample[3:] @ sample[3:] - 1) > 0.1:
            raise InputError(
                f"the transform from '{self.parent}' to '{self.child}' is {sample.tolist()}; "
                f"expected under {MAX_TRANSLATION_M:g} m and a unit quaternion"
            )
        return sample

    def as_matrix(self) -> Floats:
        return _matrix(self.as_sample())


def invert(a_tform_b: Floats) -> Floats:
    b_tform_a = np.eye(4)
    b_tform_a[:3, :3] = a_tform_b[:3, :3].T
    b_tform_a[:3, 3] = -a_tform_b[:3, 3] @ a_tform_b[:3, :3]
    return b_tform_a


def apply(a_tform_b: Floats, points_in_b: Floats) -> Floats:
    return points_in_b @ a_tform_b[:3, :3].T + a_tform_b[:3, 3]


def _matrix(sample: Floats) -> Floats:
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_quat(sample[3:]).as_matrix()
    pose[:3, 3] = sample[:3]
    return pose


@dataclass
class _Link:
    """A frame's place in its parent: fixed, or samples of translation and quaternion."""

    parent: str
    child: str
    fixed: Floats | None = None
    rival: str = ""
    """Another parent that TF gives the same child."""
    stamps_ns: list[int] = field(default_factory=list)
    samples: list[Floats] = field(default_factory=list)
    strays: list[tuple[int, Floats]] = field(default_factory=list)

    def is_held(self, stamp_ns: int, static: bool) -> bool:
        """Whether it stands against another parent. A frame may move on from a silent one."""
        if self.fixed is not None:
            return not static
        return static or abs(stamp_ns - self.stamps_ns[-1]) <= LONGEST_GAP_NS

    def describe_rivalry(self) -> str:
        return (
            f"TF gives '{self.child}' two parents, '{self.parent}' and '{self.rival}', and only "
            "the first is used; stop one of the two publishers"
        )

    def insert(self, stamp_ns: int, sample: Floats) -> None:
        step_ns = stamp_ns - self.stamps_ns[-1] if self.stamps_ns else 0
        if -TIME_JUMP_NS <= step_ns <= TIME_LEAP_NS:
            self.strays.clear()
            self._store(stamp_ns, sample)
            return
        self.strays.append((stamp_ns, sample))
        if len(self.strays) == STRAYS_TO_BELIEVE:
            self.stamps_ns, self.samples = [], []
            while self.strays:
                self._store(*self.strays.pop(0))

    def _store(self, stamp_ns: int, sample: Floats) -> None:
        index = bisect_left(self.stamps_ns, stamp_ns)
        end = bisect_right(self.stamps_ns, stamp_ns)
        self.stamps_ns[index:end], self.samples[index:end] = [stamp_ns], [sample]
        expired = bisect_left(self.stamps_ns, stamp_ns - KEPT_NS)
        del self.stamps_ns[:expired], self.samples[:expired]

    def at(self, stamp_ns: int | None) -> Floats:
        if self.fixed is not None:
            return self.fixed
        if stamp_ns is None:
            return _matrix(self.samples[-1])
        stamps_ns, index = self.stamps_ns, bisect_left(self.stamps_ns, stamp_ns)
        if index == len(stamps_ns):
            raise LookupError(f"TF ends {(stamp_ns - stamps_ns[-1]) / NS_PER_S:.2f} s earlier")
        if stamps_ns[index] == stamp_ns:
            return _matrix(self.samples[index])
        if index == 0:
            raise LookupError(f"TF begins {(stamps_ns[0] - stamp_ns) / NS_PER_S:.2f} s later")
        gap_ns = stamps_ns[index] - stamps_ns[index - 1]
        if gap_ns > LONGEST_GAP_NS:
            raise LookupError(f"TF has a gap of {gap_ns / NS_PER_S:.1f} s there")
        before, after = self.samples[index - 1], self.samples[index].copy()
        if before[3:] @ after[3:] < 0:
            after[3:] *= -1
        # For the few degrees between two samples, a normalised blend is as good as slerp.
        return _matrix(before + (after - before) * ((stamp_ns - stamps_ns[index - 1]) / gap_ns))


class TransformBuffer:
    """Interpolates between samples and never extrapolates. A leading `/` on a frame is ignored."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}
        self._mounted: set[str] = set()

    def add(self, transform: Transform, *, static: bool = False) -> None:
        parent, child = transform.parent.lstrip("/"), transform.child.lstrip("/")
        sample = transform.as_sample()
        if not static and transform.stamp_ns <= 0:
            raise InputError(f"the transform from '{parent}' to '{child}' has no stamp")
        if child in self._mounted:
            return
        link = self._links.get(child)
        if link and link.parent != parent and link.is_held(transform.stamp_ns, static):
            link.rival = parent
            raise InputError(link.describe_rivalry())
        if link is None or link.parent != parent or static or link.fixed is not None:
            if child in self._ancestry(parent):
                raise InputError(f"the transform from '{parent}' to '{child}' closes a loop in TF")
            if link is None and len(self._links) >= MAX_FRAMES:
                raise InputError(f"frame '{child}' is past the limit of {MAX_FRAMES} TF frames")
            earlier = link.parent if link and static else parent
            link = self._links[child] = _Link(parent, child, _matrix(sample) if static else None)
            if earlier != parent:
                link.rival = earlier
                raise InputError(link.describe_rivalry())
        if not static:
            link.insert(transform.stamp_ns, sample)

    def mount(self, transform: Transform) -> None:
        """Adds a fixed transform that TF cannot replace."""
        self.remove(transform.child)
        self.add(transform, static=True)
        self._mounted.add(transform.child.lstrip("/"))

    def remove(self, child: str) -> None:
        """Forgets a frame's place in its parent, unless it is mounted."""
        if (child := child.lstrip("/")) not in self._mounted:
            self._links.pop(child, None)

    def body_of(self, frame: str) -> str:
        """The highest frame to which this one is fixed."""
        above = self._ancestry(frame.lstrip("/"))
        return next(one for one in above if one == above[-1] or self._links[one].fixed is None)

    def lookup(self, target: str, source: str, stamp_ns: int | None) -> Floats:
        """`target_tform_source` at a stamp, or from the newest samples if that is None."""
        poses = []
        for links in self._path(target, source):
            root_tform_frame = np.eye(4)
            for link in links:
                try:
                    root_tform_frame = link.at(stamp_ns) @ root_tform_frame
                except LookupError as error:
                    raise TransformError(
                        f"no transform from '{source}' to '{target}' at its stamp: {error}, "
                        f"for '{link.child}' in '{link.parent}'"
                    ) from None
            poses.append(root_tform_frame)
        return invert(poses[0]) @ poses[1]

    def stamps_ns(self, target: str, source: str) -> list[int]:
        """The stamps of the moving link between two frames that is least up to date, if any."""
        moving = [link.stamps_ns for links in self._path(target, source) for link in links]
        return min(filter(None, moving), key=lambda stamps_ns: stamps_ns[-1], default=[])

    def _path(self, target: str, source: str) -> tuple[list[_Link], list[_Link]]:
        """The links from each frame up to their nearest common ancestor."""
        above_target = self._ancestry(target.lstrip("/"))
        above_source = self._ancestry(source.lstrip("/"))
        if above_target[-1] != above_source[-1]:
            cause = self._why_apart(above_target, above_source)
            raise TransformError(f"no transform from '{source}' to '{target}'; {cause}")
        return (
            [self._links[frame] for frame in above_target if frame not in above_source],
            [self._links[frame] for frame in above_source if frame not in above_target],
        )

    def _why_apart(self, above_target: list[str], above_source: list[str]) -> str:
        if not above_source[0]:
            return "the frame_id is empty; set it in the driver, or in that node's `frame_id`"
        for frame in above_source[:-1] + above_target[:-1]:
            if self._links[frame].rival:
                return self._links[frame].describe_rivalry()
        if len(above_source) == 1:
            return "publish it on /tf or /tf_static, or give it in the setting `mountings`"
        return (
            f"its TF ends at '{above_source[-1]}'; publish the rest, name the vehicle's pose "
            "with pose:=, or set target_frame"
        )

    def _ancestry(self, frame: str) -> list[str]:
        frames = [frame]
        while frames[-1] in self._links:
            frames.append(self._links[frames[-1]].parent)
        return frames
