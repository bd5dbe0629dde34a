"""The one owner of time in fusion: time as the messages tell it."""

from litter_perception.errors import InputError
from litter_perception.fusion import tuning
from litter_perception.geometry.transforms import STRAYS_TO_BELIEVE, TIME_JUMP_NS
from litter_perception.stamps import NS_PER_S

ODOMETRY = "/tf"


class Clock:
    """The newest stamp. Odometry sets it if there is any, and else the sensor that came first."""

    def __init__(self) -> None:
        self.now_ns = 0
        self.asked_ns = 0
        """The time of the last list of targets, which runs on when odometry has stopped."""
        self._offset_ns = self._offset_at_ns = 0
        self._leader = ""
        self._newest_ns: dict[tuple[str, bool], int] = {}
        self._strays: dict[tuple[str, bool], int] = {}

    def stamp_at(self, outside_ns: int) -> int:
        """Another clock's reading on this one, so that a bag may play without simulated time."""
        offset_ns = self.now_ns - outside_ns
        # The delay of messages wavers, which must not make the list's stamps run backwards.
        wavers = self._offset_at_ns and 0 < self._offset_ns - offset_ns < TIME_JUMP_NS
        if self.now_ns != self._offset_at_ns and not wavers:
            self._offset_ns = offset_ns
        self._offset_at_ns = self.now_ns
        return max(outside_ns + self._offset_ns, self.now_ns)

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
        if source != self._leader and abs(stamp_ns - self.now_ns) > tuning.OTHER_CLOCK_S * NS_PER_S:
            raise InputError(
                f"its stamps are {(stamp_ns - self.now_ns) / NS_PER_S:+.0f} s from those of "
                f"{self._leader}; check that both run, and on one clock, or set stamp_on_arrival"
            )
        self._newest_ns[source, carried] = max(stamp_ns, self._newest_ns.get((source, carried), 0))
        if source == ODOMETRY or self._leader != ODOMETRY:
            self.now_ns = max(self.now_ns, stamp_ns)
