"""A hinge whose angle comes as a number, such as a camera's tilt."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from litter_perception.geometry.transforms import Transform

JOINT_FORM = "name parent child x y z axis"
_AXES = {
    f"{sign}{name}": direction * axis
    for sign, direction in (("", 1), ("-", -1))
    for name, axis in zip("xyz", np.eye(3), strict=True)
}


@dataclass(frozen=True)
class Joint:
    """At an angle of zero the child has its parent's axes."""

    name: str
    parent: str
    child: str
    translation_m: tuple[float, ...]
    axis: str

    @classmethod
    def parse(cls, line: str) -> "Joint":
        with suppress(ValueError):
            name, parent, child, x, y, z, axis = line.split()
            translation_m = (float(x), float(y), float(z))
            if axis in _AXES and np.isfinite(translation_m).all():
                return cls(name, parent, child, translation_m, axis)
        raise ValueError(f"expected '{JOINT_FORM}' with an axis such as y or -y, got '{line}'")

    def at(self, angle_rad: float, stamp_ns: int) -> Transform:
        quaternion = [*(_AXES[self.axis] * np.sin(angle_rad / 2)), np.cos(angle_rad / 2)]
        return Transform(self.parent, self.child, self.translation_m, quaternion, stamp_ns)
