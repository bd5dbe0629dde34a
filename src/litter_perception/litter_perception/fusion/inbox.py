"""One sensor's looks while they wait for their transforms, and whether the sensor is of use."""

from collections import deque
from collections.abc import Callable

from litter_perception.errors import InputError
from litter_perception.fusion.clock import Clock
from litter_perception.fusion.settings import FusionSettings
from litter_perception.fusion.target import SensorStatus
from litter_perception.geometry.transforms import TransformError
from litter_perception.segmentation import Segmentation
from litter_perception.stamps import NS_PER_S

MAX_WAITING = 128


class Inbox:
    def __init__(self, name: str, offset_s: float, settings: FusionSettings, *, off: bool) -> None:
        self.name = name
        self.offset_ns = round(offset_s * NS_PER_S)
        self._settings, self._off = settings, off
        self.restart()

    def restart(self) -> None:
        self._waiting: deque[Segmentation] = deque(maxlen=MAX_WAITING)
        self._heard_ns: int | None = None
        self._looked_ns: deque[int] = deque(maxlen=MAX_WAITING)
        self._fresh_ns = self._applied_ns = self._queued_ns = 0
        self._trouble = ""
        self.blocked_share = 0.0
        self.remark = ""
        """What to say of a sensor that is of use."""

    def receive(self, segmentation: Segmentation, clock: Clock) -> None:
        stamp_ns = segmentation.stamp_ns + self.offset_ns
        try:
            if segmentation.stamp_ns <= 0:
                raise InputError("its stamps are zero; stamp them, or set stamp_on_arrival")
            if not (pointed := _is_pointed_out(segmentation)):
                clock.admit(f"the {self.name}", stamp_ns, segmentation.carried)
            if clock.now_ns - stamp_ns > self._settings.history_s * NS_PER_S:
                late_s = (clock.now_ns - stamp_ns) / NS_PER_S
                raise InputError(f"its results arrive {late_s:.0f} s late, past history_s")
        except InputError as error:
            self._trouble = str(error)
        else:
            if pointed or self._is_new_look(segmentation, stamp_ns):
                self._queued_ns = stamp_ns
                self._waiting.append(segmentation)
        self._heard_ns = max(clock.now_ns, clock.asked_ns)

    def release(self, apply: Callable[[Segmentation, int], None], now_ns: int) -> None:
        """Applies the waiting looks in order, each at its own stamp, as far as TF allows."""
        while self._waiting:
            segmentation = self._waiting.popleft()
            stamp_ns = segmentation.stamp_ns + self.offset_ns
            try:
                apply(segmentation, stamp_ns)
            except InputError as error:
                # Its own later stamps tell the time too, should odometry have stopped.
                waited_ns = max(now_ns - stamp_ns, abs(self._queued_ns - stamp_ns))
                patient = waited_ns < self._settings.transform_wait_s * NS_PER_S
                if patient and isinstance(error, TransformError):
                    self._waiting.appendleft(segmentation)
                    return
                self._trouble = str(error)
            else:
                if not segmentation.carried:
                    self._trouble, self._applied_ns = "", segmentation.stamp_ns

    def status(self, now_ns: int) -> SensorStatus:
        if self._heard_ns is None:
            if self._off:
                return SensorStatus("off", "its topic is `none`")
            return SensorStatus("silent", "nothing has arrived")
        if self._heard_ns and now_ns - self._heard_ns > self._settings.silent_after_s * NS_PER_S:
            return SensorStatus("silent", "nothing arrives any more", self._applied_ns)
        if trouble := self._trouble or ("" if self._applied_ns else "it has not looked yet"):
            return SensorStatus("blind", trouble, self._applied_ns)
        return SensorStatus("ok", self.remark, self._applied_ns, self.blocked_share)

    def _is_new_look(self, segmentation: Segmentation, stamp_ns: int) -> bool:
        if segmentation.blind or not segmentation.carried or not self._fresh_ns:
            self._fresh_ns = stamp_ns
        if segmentation.blind:
            self._trouble = "its pictures show nothing"
        elif stamp_ns - self._fresh_ns > self._settings.history_s * NS_PER_S:
            self._trouble = "its masks are only carried; no keyframe has come for history_s"
        elif not segmentation.carried and stamp_ns not in self._looked_ns:
            self._looked_ns.append(stamp_ns)
            return True
        return False


def _is_pointed_out(segmentation: Segmentation) -> bool:
    return any(one.pointed_out and not one.carried for one in segmentation.instances)
