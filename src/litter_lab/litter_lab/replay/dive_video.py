"""`dive.mp4` and its best frame, and where in it each moment of the recording lies."""

from bisect import bisect_right
from functools import partial

from litter_lab.recordings.video import VideoWriter
from litter_lab.replay.background import Background
from litter_lab.replay.dashboard import Moment, Shown, draw_dashboard
from litter_lab.reports.crops import as_jpeg

VIDEO_HZ = 10
LONGEST_PAUSE_FRAMES = 2 * VIDEO_HZ


def tick_of(time_s: float) -> int:
    """The number of the frame that would show a time, in a video of the whole recording."""
    return round(time_s * VIDEO_HZ)


class DiveVideo:
    """A longer pause in the recording is cut short. Without a writer, only the poster is drawn."""

    def __init__(self, writer: VideoWriter | None, background: Background) -> None:
        self._writer, self._background = writer, background
        self._frames = 0
        self._cuts: list[tuple[int, int]] = []
        """The tick and the frame at which each unbroken stretch begins."""
        self._poster: tuple[Moment, Shown] | None = None
        self._poster_merit = -1

    def add(self, moment: Moment, shown: Shown, ticks: int) -> None:
        """The moment lasts for that many ticks."""
        named = [sum(target is not None for target in targets) for targets in shown.values()]
        merit = len(named) + sum(named) + 4 * sum(min(count, 2) for count in named)
        if merit >= self._poster_merit:
            self._poster_merit, self._poster = merit, (moment, shown)
        if self._writer is None:
            return
        tick = tick_of(moment.time_s)
        if not self._cuts or tick - self._cuts[-1][0] != self._frames - self._cuts[-1][1]:
            self._cuts.append((tick, self._frames))
        frames = min(ticks, LONGEST_PAUSE_FRAMES)
        self._frames += frames
        self._background.run(partial(_write, self._writer, moment, shown, frames))

    def position_s(self, time_s: float) -> float | None:
        """None if there is no video."""
        if not self._cuts:
            return None
        tick = max(tick_of(time_s), self._cuts[0][0])
        index = bisect_right(self._cuts, tick, key=lambda cut: cut[0])
        first_tick, first_frame = self._cuts[index - 1]
        end_frame = self._cuts[index][1] if index < len(self._cuts) else self._frames
        return min(first_frame + tick - first_tick, end_frame - 1) / VIDEO_HZ

    def poster_jpeg(self) -> bytes | None:
        return self._poster and as_jpeg(draw_dashboard(*self._poster))


def _write(writer: VideoWriter, moment: Moment, shown: Shown, frames: int) -> None:
    picture = draw_dashboard(moment, shown)
    for _ in range(frames):
        writer.write(picture)
