"""Whether a parallel gripper that does as a grasp says would hold the object."""

from typing import Literal

import numpy as np

from litter_lab.simulator.bodies import Body
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.kinds import KINDS
from litter_lab.simulator.layout import QUAY_Y_M
from litter_lab.simulator.poses import transform
from litter_lab.simulator.worlds import WORLDS
from litter_perception.fusion.target import Grasp

SLACK_M = 0.03
"""How far the grasp may lie from the surface, and each jaw opens beyond the grasp's width."""
JAW_HALF_WIDTH_M, JAW_THICKNESS_M = 0.02, 0.01
BITE_SHARE, FULL_BITE_M = 0.25, 0.02
"""The fingertips must pass a quarter of the material between the jaws, or 2 cm of it."""
DIG_M = 0.01
"""How far they may press into the seabed."""

GraspResult = Literal["holds", "off the object", "too shallow", "too narrow", "in the seabed"]


def try_grasp(grasp: Grasp, dive: Dive, body: Body, time_s: float) -> GraspResult:
    """Advances `depth_m` along the grasp's Z, and closes."""
    odom_tform_grasp = np.eye(4)
    odom_tform_grasp[:3] = np.column_stack([grasp.rotation, grasp.position_m])
    world_tform_grasp = np.linalg.inv(dive.odom_tform_world(time_s)) @ odom_tform_grasp
    grasp_tform_body = np.linalg.inv(world_tform_grasp) @ body.world_tform_body(time_s)
    material_m = transform(grasp_tform_body, body.surface_m)
    _, across_m, deep_m = material_m[np.abs(material_m[:, 0]) <= JAW_HALF_WIDTH_M].T
    outside_m = np.abs(across_m) - (grasp.width_m / 2 + SLACK_M)
    between_m = deep_m[outside_m <= 0]
    if not between_m.size or np.einsum("ij,ij->i", material_m, material_m).min() > SLACK_M**2:
        return "off the object"

    x, y, z = transform(world_tform_grasp, np.array([0, 0, grasp.depth_m]))
    in_quay = WORLDS[dive.settings.world].route == "along a quay" and y > QUAY_Y_M + DIG_M
    if in_quay or z < dive.scene.seabed.height_m(x, y) - DIG_M:
        return "in the seabed"
    if grasp.depth_m - between_m.min() < min(BITE_SHARE * np.ptp(between_m), FULL_BITE_M):
        return "too shallow"
    under_jaws = (outside_m > 0) & (outside_m <= JAW_THICKNESS_M) & (deep_m < grasp.depth_m)
    return "too narrow" if under_jaws.any() and not KINDS[body.kind].limp else "holds"
