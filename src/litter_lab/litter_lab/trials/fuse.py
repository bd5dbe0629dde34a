"""Runs fusion over a dive's inputs, as they are or with something taken away."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from litter_lab.evaluation.targets import COUNTED
from litter_lab.simulator.messages import BASE_FRAME, MOUNTINGS, SONAR_FRAME
from litter_lab.trials.perceive import CAMERA, SONAR, Input
from litter_perception import wiring
from litter_perception.fusion.settings import FusionSettings
from litter_perception.fusion.stage import Fusion
from litter_perception.fusion.target import Target
from litter_perception.stamps import NS_PER_S

KEYFRAME_DELAY_NS = NS_PER_S
LIST_PERIOD_NS = NS_PER_S // 2


@dataclass(frozen=True)
class Variant:
    name: str
    without: tuple[str, ...] = ()
    """Inputs that never arrive."""
    silence_sonar_model: bool = False
    mounting_error_deg: float = 0.0
    """How far TF has the sonar turned, about an axis halfway between its pitch and yaw axes."""
    time_error_s: float = 0.0
    handlings: tuple[str, ...] = COUNTED

    def settings(self) -> FusionSettings:
        error_rad = np.radians(self.mounting_error_deg) * np.sqrt([0, 0.5, 0.5])
        pose = MOUNTINGS[SONAR_FRAME]
        turn = Rotation.from_matrix(pose[:3, :3]) * Rotation.from_rotvec(error_rad)
        numbers = " ".join(map(str, [*pose[:3, 3], *turn.as_euler("xyz")]))
        return FusionSettings(
            mountings=(f"{BASE_FRAME} {SONAR_FRAME} {numbers}",) if error_rad.any() else (),
            sonar_time_offset_s=self.time_error_s,
        )


BOTH = Variant("both sensors")


@dataclass(frozen=True, eq=False)
class Outcome:
    history: tuple[Target, ...]
    lists: list[tuple[Target, ...]]
    """What a planner was told, twice a second."""


def fuse(inputs: Iterable[Input], variant: Variant = BOTH) -> Outcome:
    """Keyframes arrive late, as they do on a vehicle."""
    arrivals = [_delayed(one) for one in inputs if one.name not in variant.without]
    fusion, lists, next_list_ns = Fusion(variant.settings()), [], 0
    for arrival_ns, name, content in sorted(arrivals, key=lambda one: one.arrival_ns):
        if name == CAMERA:
            fusion.add_camera(content)
        elif name == SONAR:
            fusion.add_sonar(
                replace(content, instances=()) if variant.silence_sonar_model else content
            )
        else:
            wiring.feed(fusion, name, content)
        if arrival_ns >= next_list_ns:
            lists.append(fusion.targets(arrival_ns).targets)
            next_list_ns = arrival_ns + LIST_PERIOD_NS
    return Outcome(fusion.history(), [*lists, fusion.targets(fusion.now_ns).targets])


def _delayed(one: Input) -> Input:
    is_keyframe = one.name == CAMERA and not one.content.carried
    return one._replace(arrival_ns=one.arrival_ns + KEYFRAME_DELAY_NS) if is_keyframe else one
