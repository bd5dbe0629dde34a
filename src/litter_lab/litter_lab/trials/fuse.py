"""Runs fusion over a dive's inputs, as they are or with something taken away."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from litter_lab.replay.trackers import KEYFRAME_DELAY_NS
from litter_lab.simulator.messages import BASE_FRAME, MOUNTINGS, SONAR_FRAME
from litter_lab.trials.inputs import CAMERA, SONAR, TimedInput
from litter_perception.fusion.stage import Fusion
from litter_perception.fusion.target import TargetList
from litter_perception.node_settings import FusionNodeSettings
from litter_perception.stamps import NS_PER_S
from litter_perception.wiring import FusionInputs

LIST_PERIOD_S = 0.25


@dataclass(frozen=True)
class Sensors:
    """What the vehicle has, and what is wrong with it."""

    without: tuple[str, ...] = ()
    """Inputs that never arrive."""
    silence_sonar_model: bool = False
    mounting_error_deg: float = 0.0
    """How far TF has the sonar turned, about an axis halfway between its pitch and yaw axes."""
    time_error_s: float = 0.0

    def settings(self) -> FusionNodeSettings:
        error_rad = np.radians(self.mounting_error_deg) * np.sqrt([0, 0.5, 0.5])
        pose = MOUNTINGS[SONAR_FRAME]
        turn = Rotation.from_matrix(pose[:3, :3]) * Rotation.from_rotvec(error_rad)
        numbers = " ".join(map(str, [*pose[:3, 3], *turn.as_euler("xyz")]))
        return FusionNodeSettings(
            mountings=(f"{BASE_FRAME} {SONAR_FRAME} {numbers}",) if error_rad.any() else (),
            sonar_time_offset_s=self.time_error_s,
        )


SENSORS = {
    "both": Sensors(),
    "camera": Sensors(without=(SONAR,)),
    "sonar": Sensors(without=(CAMERA,)),
    "raw-echoes": Sensors(silence_sonar_model=True),
    "miscalibrated": Sensors(mounting_error_deg=2, time_error_s=0.1),
    "both-no-altimeter": Sensors(without=("altitude",)),
    "camera-no-altimeter": Sensors(without=(SONAR, "altitude")),
}


def fuse(inputs: Iterable[TimedInput], sensors: Sensors = SENSORS["both"]) -> list[TargetList]:
    """The lists that a planner is sent. Keyframes arrive late, as they do on a vehicle."""
    arrivals = [_delayed(one) for one in inputs if one.name not in sensors.without]
    settings = sensors.settings()
    fusion, lists, next_list_ns = Fusion(settings), [], 0
    wired = FusionInputs(fusion, settings)
    for arrival_ns, name, content in sorted(arrivals, key=lambda one: one.arrival_ns):
        if name == CAMERA:
            fusion.add_camera(content)
        elif name == SONAR:
            fusion.add_sonar(
                replace(content, instances=()) if sensors.silence_sonar_model else content
            )
        else:
            wired.feed(name, content)
        if name == "tf" and arrival_ns >= next_list_ns:
            lists.append(fusion.targets(arrival_ns))
            next_list_ns = (next_list_ns or arrival_ns) + int(LIST_PERIOD_S * NS_PER_S)
    return lists


def _delayed(one: TimedInput) -> TimedInput:
    is_keyframe = one.name == CAMERA and not one.content.carried
    return one._replace(arrival_ns=one.arrival_ns + KEYFRAME_DELAY_NS) if is_keyframe else one
