"""The two ways from results to targets: fusion, and counting where there is no geometry."""

from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Protocol

from litter_lab.counting.motion import MotionMeter
from litter_lab.counting.tracker import ItemTracker
from litter_lab.recordings.bags import BagReader
from litter_lab.recordings.message_types import make_message
from litter_lab.replay.dashboard import Observation
from litter_lab.replay.inputs import SENSORS
from litter_perception.configuration import Configuration
from litter_perception.errors import InputError
from litter_perception.fusion.stage import Fusion
from litter_perception.fusion.target import Decision, SensorStatus, Target, TargetList
from litter_perception.labels import LabelTable
from litter_perception.messages.factory import Message
from litter_perception.messages.segmentation import write_segmentation
from litter_perception.messages.transforms import read_transforms
from litter_perception.node_settings import FusionNodeSettings
from litter_perception.settings import OFF
from litter_perception.stamps import NS_PER_S
from litter_perception.wiring import FusionInputs

KEYFRAME_DELAY_NS = NS_PER_S
"""On a vehicle, a keyframe's result comes about this much later than its frame."""


class Tracker(Protocol):
    @property
    def fusion(self) -> Fusion | None: ...

    def advance(self, log_ns: int) -> None: ...

    def add_message(self, role: str, message: Message) -> None: ...

    def add_result(self, sensor: str, observation: Observation, threshold: float) -> None: ...

    def apply(self, decision: Decision) -> None: ...

    def targets(self, *, last: bool = False) -> TargetList: ...

    def history(self) -> tuple[Target, ...]: ...

    def problems(self) -> list[str]: ...


def missing_geometry(
    bag: BagReader, topics: Mapping[str, str], settings: FusionNodeSettings
) -> str:
    """What a camera that is alone lacks to place anything; empty if fusion can run."""
    if "sonar" in topics:
        return ""
    if "camera_info" not in topics and settings.camera_calibration == OFF:
        return "no CameraInfo"
    if "tf" in topics or "pose" in topics or settings.rides_on_vehicle:
        return ""
    # On a test rig, the camera is fixed in the target frame.
    frames = {word for line in settings.mountings for word in line.split()}
    for record in bag.records([topics["tf_static"]] if "tf_static" in topics else []):
        with suppress(InputError):
            frames |= {one.parent for one in read_transforms(record.read())}
    return "" if settings.target_frame in {one.lstrip("/") for one in frames} else "no odometry"


class FusionTracker:
    """Holds keyframes back, so that fusion gets its inputs in the order that it would live."""

    def __init__(self, configuration: Configuration, topics: Mapping[str, str]) -> None:
        off = [sensor for sensor in SENSORS if sensor not in topics]
        self.fusion = Fusion(configuration.fusion, off=off)
        self._inputs = FusionInputs(self.fusion, configuration.fusion)
        self._keyframes: deque[tuple[int, Message]] = deque()
        self._log_ns = 0

    def advance(self, log_ns: int) -> None:
        self._log_ns = log_ns
        while self._keyframes and self._keyframes[0][0] <= log_ns:
            self.add_message("camera/segmentation", self._keyframes.popleft()[1])

    def add_message(self, role: str, message: Message) -> None:
        self._inputs.feed(role, message)

    def add_result(self, sensor: str, observation: Observation, threshold: float) -> None:
        result = observation.segmentation
        # Through the message, so that fusion gets the very numbers that it would get live.
        message = write_segmentation(make_message, result)
        if sensor == "camera" and not (result.carried or result.blind):
            self._keyframes.append((self._log_ns + KEYFRAME_DELAY_NS, message))
        else:
            self.add_message(f"{sensor}/segmentation", message)

    def apply(self, decision: Decision) -> None:
        self.fusion.apply(decision)

    def targets(self, *, last: bool = False) -> TargetList:
        """The `last` list has every keyframe, and gives up on transforms that never came."""
        if not last:
            return self.fusion.targets(self.fusion.now_ns)
        self.advance(self._log_ns + KEYFRAME_DELAY_NS)
        wait_ns = round(self.fusion.settings.transform_wait_s * NS_PER_S)
        return self.fusion.targets(self.fusion.now_ns + wait_ns + 1)

    def history(self) -> tuple[Target, ...]:
        return self.fusion.history()

    def problems(self) -> list[str]:
        return self._inputs.problems()


class CountingTracker:
    fusion = None

    def __init__(self, configuration: Configuration) -> None:
        self._items = ItemTracker(LabelTable.load(configuration.fusion.label_table))
        self._motion = MotionMeter()
        self._stamp_ns, self._status = 0, SensorStatus("silent")

    def advance(self, log_ns: int) -> None:
        """Nothing waits."""

    def add_message(self, role: str, message: Message) -> None:
        """Without the rest of the geometry, no part of it helps."""

    def add_result(self, sensor: str, observation: Observation, threshold: float) -> None:
        result = observation.segmentation
        self._items.add(result, self._motion(observation.image), threshold)
        self._stamp_ns, self._status = result.stamp_ns, SensorStatus("ok")
        if result.blind:
            self._status = SensorStatus("blind", "its picture showed nothing: dark, glare or silt")

    def apply(self, decision: Decision) -> None:
        raise InputError("a decision names its target by a place, and these items have none")

    def targets(self, *, last: bool = False) -> TargetList:
        off = SensorStatus("off")
        return TargetList(self._stamp_ns, "", self._items.targets(), self._status, off)

    def history(self) -> tuple[Target, ...]:
        return self._items.history()

    def problems(self) -> list[str]:
        return []
