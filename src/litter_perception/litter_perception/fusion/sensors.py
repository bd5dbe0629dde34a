"""Time as the messages tell it, and whether each sensor is of use."""

from collections import deque
from collections.abc import Callable

from litter_perception.errors import InputError
from litter_perception.fusion.settings import FusionSettings
from litter_perception.fusion.target import SensorStatus
from litter_perception.geometry.transforms import STRAYS_TO_BELIEVE, TIME_JUMP_NS, TransformError
from litter_perception.segmentation import Segmentation
from litter_perception.stamps import NS_PER_S

ODOMETRY = "/tf"
OTHER_CLOCK_NS = 30 * NS_PER_S
"""No delay explains stamps this far from the rest."""
MAX_WAITING = 128


class Clock:
    """The newest stamp. Odometry sets it if there is any, and else the sensor that came first."""

    def __init__(self) -> None:
        self.now_ns = 0
        self.asked_ns = 0
        """The time of the last list of targets, which runs on when odometry has stopped."""
        self._leader = ""
        self._newest_ns: dict[tuple[str, bool], int] = {}
        self._strays: dict[tuple[str, bool], int] = {}

    def jumped_back(self, source: str, stamp_ns: int, carried: bool = False) -> bool:
        """Late keyframes trail the carried frames, so the two are each compared with their own."""
        stream = source, carried
        is_old = stamp_ns < self._newest_ns.get(stream, 0) - TIME_JUMP_NS
        self._strays[stream] = self._strays.get(stream, 0) + 1 if is_old else 0
        # The transform buffer has already waited to be sure of odometry.
        return self._strays[stream] >= (1 if source == ODOMETRY else STRAYS_TO_BELIEVE)

    def admit(self, source: str, stamp_ns: int, carried: bool = False) -> None:
        if source == ODOMETRY and self._leader != ODOMETRY:
            self._leader, self.now_ns = ODOMETRY, stamp_ns
        self._leader = self._leader or source
        if source != self._leader and abs(stamp_ns - self.now_ns) > OTHER_CLOCK_NS:
            raise InputError(
                f"its stamps are {(stamp_ns - self.now_ns) / NS_PER_S:+.0f} s from those of "
                f"{self._leader}; check that both run, and on one clock, or set stamp_on_arrival"
            )
        self._newest_ns[source, carried] = max(stamp_ns, self._newest_ns.get((source, carried), 0))
        if source == ODOMETRY or self._leader != ODOMETRY:
            self.now_ns = max(self.now_ns, stamp_ns)


class Sensor:
    """One sensor's looks while they wait for their transforms, and its state."""

    def __init__(self, name: str, offset_s: float, settings: FusionSettings) -> None:
        self.name = name
        self.offset_ns = round(offset_s * NS_PER_S)
        self._settings = settings
        self.restart()

    def restart(self) -> None:
        self._waiting: deque[Segmentation] = deque(maxlen=MAX_WAITING)
        self._heard_ns: int | None = None
        self._looked_ns: deque[int] = deque(maxlen=MAX_WAITING)
        self._fresh_ns = self._applied_ns = 0
        self._trouble = ""

    def receive(self, segmentation: Segmentation, clock: Clock) -> None:
        stamp_ns = segmentation.stamp_ns + self.offset_ns
        try:
            if segmentation.stamp_ns <= 0:
                raise InputError("its stamps are zero; stamp them, or set stamp_on_arrival")
            clock.admit(f"the {self.name}", stamp_ns, segmentation.carried)
            if clock.now_ns - stamp_ns > self._settings.history_s * NS_PER_S:
                late_s = (clock.now_ns - stamp_ns) / NS_PER_S
                raise InputError(f"its results arrive {late_s:.0f} s late, past history_s")
        except InputError as error:
            self._trouble = str(error)
        else:
            if segmentation.blind or not segmentation.carried or not self._fresh_ns:
                self._fresh_ns = stamp_ns
            if segmentation.blind:
                self._trouble = "its pictures show nothing"
            elif stamp_ns - self._fresh_ns > self._settings.history_s * NS_PER_S:
                self._trouble = "its masks are only carried; no keyframe has come for history_s"
            elif not segmentation.carried and stamp_ns not in self._looked_ns:
                self._looked_ns.append(stamp_ns)
                self._waiting.append(segmentation)
        self._heard_ns = max(clock.now_ns, clock.asked_ns)

    def release(self, apply: Callable[[Segmentation, int], None], now_ns: int) -> None:
        """Applies the waiting looks in order, each at its own stamp, as far as TF allows."""
        while self._waiting:
            stamp_ns = self._waiting[0].stamp_ns + self.offset_ns
            segmentation = self._waiting.popleft()
            try:
                apply(segmentation, stamp_ns)
                self._trouble, self._applied_ns = "", segmentation.stamp_ns
            except InputError as error:
                # Its own later stamps tell the time too, should odometry have stopped.
                waited_ns = max(now_ns - stamp_ns, abs(self._looked_ns[-1] - stamp_ns))
                patient = waited_ns < self._settings.transform_wait_s * NS_PER_S
                if patient and isinstance(error, TransformError):
                    self._waiting.appendleft(segmentation)
                    return
                self._trouble = str(error)

    def status(self, now_ns: int) -> SensorStatus:
        if self._heard_ns is None:
            return SensorStatus("silent", "nothing has arrived")
        if self._heard_ns and now_ns - self._heard_ns > self._settings.silent_after_s * NS_PER_S:
            return SensorStatus("silent", "nothing arrives any more", self._applied_ns)
        return SensorStatus("blind" if self._trouble else "ok", self._trouble, self._applied_ns)
