"""Segments video at camera rate: a model looks at keyframes, and masks are carried between."""

import itertools
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace

from litter_perception.arrays import Pixels
from litter_perception.camera.blind import is_blind
from litter_perception.camera.flow import CarriedRegion, Drift, FlowMeter
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.setup import Setup
from litter_perception.camera.tracks import Track, continue_tracks
from litter_perception.frame import Frame
from litter_perception.limits import check_image_size
from litter_perception.segmentation import Instance, Segmentation

Results = list[tuple[Frame, Segmentation]]
Guard = Callable[[], AbstractContextManager[None]]

LONGEST_GAP_NS = 2_000_000_000
"""After a longer one the scene may be another, so no mask is carried across it."""
STAMP_JITTER = 0.02
"""Without it, a frame that is a hair early would put each keyframe off by a whole frame."""
HOVER_LOOKS, HOVER_PERIOD_S = 8, 2.0
"""After this many looks at one view, enough for fusion to decide, it is looked at this seldom."""


@dataclass(eq=False)
class _Keyframe:
    frame: Frame
    setup: Setup
    grey: Pixels
    repeats: int
    """How many keyframes just before it showed the same view."""
    drift: Drift = field(default_factory=Drift)
    tracks: list[tuple[Track, CarriedRegion]] = field(default_factory=list)
    is_followed: bool = True
    """Whether the frames since lead on from it without a break."""

    def tracks_now(self, *, only_shown: bool = False) -> list[Track]:
        threshold = self.setup.threshold
        return [
            replace(track, instance=replace(track.instance, region=region, carried=True))
            for track, carried in self.tracks
            if not only_shown or (not track.misses and track.instance.score >= threshold)
            if (region := carried.after(self.drift))
        ]


class VideoSegmenter:
    """Call it from one thread.

    Offline, each frame gives one result, and only stamps and pixels choose the keyframes. With
    `background`, they are segmented on another thread, within `guard`, and each is given when it
    is done, at its own older stamp, ahead of the current frame's carried result.
    """

    def __init__(
        self, segmenter: CameraSegmenter, *, background: bool, guard: Guard = nullcontext
    ) -> None:
        self._segmenter, self._guard = segmenter, guard
        threaded = background and not segmenter.setup.model.every_frame
        self._worker = ThreadPoolExecutor(1, "keyframes") if threaded else None
        self.ids = itertools.count(1)
        self._work: Future[Segmentation] | None = None
        self._in_work: _Keyframe | None = None
        self._shown: _Keyframe | None = None
        self._previous: Frame | None = None
        self._flow = FlowMeter()

    def push(self, frame: Frame) -> Results:
        check_image_size(frame.image_bgr.shape[1], frame.image_bgr.shape[0])
        setup = self._segmenter.setup
        if self._in_work and frame.stamp_ns < self._in_work.frame.stamp_ns:
            # Time has jumped back, so its result would come from the future.
            self._in_work = None
        if is_blind(frame.image_bgr):
            self._start_afresh()
            return [*self.finished(), (frame, setup.report(frame, [], blind=True))]
        if self._previous and not _follows(self._previous, frame):
            self._start_afresh()
        results = self.finished()
        flow = self._flow(frame.image_bgr)
        for keyframe in filter(None, (self._shown, self._in_work)):
            keyframe.drift.advance(flow)
        is_due = self._work is None and self._is_due(frame, setup)
        self._previous = frame
        if is_due:
            shown = self._shown
            earlier = shown.tracks_now() if shown and shown.setup.model is setup.model else []
            keeps_labels = shown is not None and shown.setup is setup
            repeats = shown.repeats + 1 if shown and keeps_labels and self._is_hovering() else 0
            keyframe = _Keyframe(frame, setup, self._flow.grey, repeats)
            if self._worker is None:
                segmentation = self._look(keyframe, earlier, keeps_labels)
                self._shown = keyframe
                return [(frame, segmentation)]
            self._in_work = keyframe
            self._work = self._worker.submit(self._look, keyframe, earlier, keeps_labels)
        return [*results, (frame, self._carried(frame, setup))]

    def finished(self) -> Results:
        """The keyframe that was done since the last call, if any. Its errors are raised here."""
        if self._work is None or not self._work.done():
            return []
        work, keyframe = self._work, self._in_work
        self._work = self._in_work = None
        if keyframe is None:
            return []
        segmentation = work.result()
        self._shown = keyframe if keyframe.is_followed else None
        return [(keyframe.frame, segmentation)]

    def close(self) -> None:
        """Waits for a keyframe in work, so that the segmenter is free for another user."""
        if self._worker:
            self._worker.shutdown(cancel_futures=True)

    def _start_afresh(self) -> None:
        """A keyframe in work is still given: on a busy machine, a gap may follow every one."""
        self._flow = FlowMeter()
        self._previous = self._shown = None
        if self._in_work:
            self._in_work.is_followed = False

    def _is_due(self, frame: Frame, setup: Setup) -> bool:
        if self._shown is None or self._shown.setup is not setup or setup.model.every_frame:
            return True
        elapsed_s = (frame.stamp_ns - self._shown.frame.stamp_ns) / 1e9
        # Stamps that stand still, as zero ones do, must not put the next look off for ever.
        stalled = self._previous is not None and frame.stamp_ns == self._previous.stamp_ns
        if stalled or elapsed_s * setup.settings.max_keyframe_hz < 1 - STAMP_JITTER:
            return stalled
        has_seen_enough = self._shown.repeats + 1 >= HOVER_LOOKS and elapsed_s < HOVER_PERIOD_S
        return not (has_seen_enough and self._is_hovering())

    def _is_hovering(self) -> bool:
        shown = self._shown
        if shown is None or shown.setup.model.every_frame:
            return False
        return shown.drift.is_same_view(shown.grey, self._flow.grey)

    def _look(self, keyframe: _Keyframe, earlier: list[Track], keeps_labels: bool) -> Segmentation:
        frame, setup = keyframe.frame, keyframe.setup
        settled = [
            one.instance
            for one in earlier
            if keeps_labels and one.is_settled(frame.stamp_ns, setup.threshold)
        ]
        with self._guard() if self._worker else nullcontext():
            candidates = self._segmenter.candidates(frame, setup, tuple(settled))
        tracks = continue_tracks(earlier, candidates, self.ids)
        height, width = frame.image_bgr.shape[:2]
        keyframe.tracks = [
            (one, CarriedRegion(one.instance.region, width, height)) for one in tracks
        ]
        return setup.report(frame, [one.instance for one in tracks if not one.misses])

    def _carried(self, frame: Frame, setup: Setup) -> Segmentation:
        instances: list[Instance] = []
        if self._shown:
            setup = self._shown.setup
            instances = [track.instance for track in self._shown.tracks_now(only_shown=True)]
        return setup.report(frame, instances, carried=True)


def _follows(previous: Frame, frame: Frame) -> bool:
    return (
        0 <= frame.stamp_ns - previous.stamp_ns <= LONGEST_GAP_NS
        and frame.image_bgr.shape == previous.image_bgr.shape
        and frame.frame_id == previous.frame_id
    )
