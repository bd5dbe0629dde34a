"""Takes another node's boxes for a model, and pairs them with the frames that they describe."""

from collections import deque
from dataclasses import replace

from litter_perception.arrays import Pixels
from litter_perception.camera.detectors.boxes import USUAL_THRESHOLD, DetectedFrame, Detections
from litter_perception.camera.model import Hints, Look
from litter_perception.errors import InputError, SettingsError
from litter_perception.frame import Frame
from litter_perception.segmentation import BACKGROUND

MAX_WAITING_BYTES = 200_000_000
MAX_WAITING_FRAMES = 150
MAX_UNMET = 10
"""Fewer in a row may only be of frames that a busy node dropped."""


class TopicModel:
    """It looks at nothing itself. Its classes are added as they are first seen."""

    classes = (BACKGROUND,)
    not_litter: frozenset[str] = frozenset()
    handlings = ()
    threshold = USUAL_THRESHOLD
    every_frame = False

    def look(self, image_bgr: Pixels, hints: Hints) -> Look:
        if hints.pointed:
            return Look()
        raise SettingsError("camera_detections works live and in `litter replay` only")


class Pairing:
    """Joins frames and detections of equal stamps, whichever comes first."""

    def __init__(self) -> None:
        self._frames: deque[Frame] = deque(maxlen=MAX_WAITING_FRAMES)
        self._early: Detections | None = None
        self._unmet = 0

    def add_frame(self, frame: Frame) -> DetectedFrame | None:
        self._frames.append(frame)
        while len(self._frames) > max(2, MAX_WAITING_BYTES // frame.image_bgr.nbytes):
            self._frames.popleft()
        if self._early and (pair := self._pair(self._early)):
            self._early, self._unmet = None, 0
            return pair
        return None

    def add_detections(self, detections: Detections) -> DetectedFrame | None:
        """Raises while one after another meets no frame."""
        pair = self._pair(detections)
        self._early, self._unmet = (None, 0) if pair else (detections, self._unmet + 1)
        if self._unmet > MAX_UNMET and self._frames:
            apart_s = (detections.stamp_ns - self._frames[-1].stamp_ns) / 1e9
            raise InputError(
                f"detections match no frame's stamp, and lie {apart_s:+.0f} s from the newest; "
                "the detector must copy each image's header, and stamp_on_arrival must be off"
            )
        return pair

    def _pair(self, detections: Detections) -> DetectedFrame | None:
        """Earlier frames are dropped: the detector has passed them over."""
        if all(frame.stamp_ns != detections.stamp_ns for frame in self._frames):
            return None
        while (frame := self._frames.popleft()).stamp_ns != detections.stamp_ns:
            pass
        return DetectedFrame(frame.image_bgr, frame.stamp_ns, frame.frame_id, detections.found)


def with_names(detections: Detections, names: tuple[str, ...]) -> Detections:
    """Many detectors give a class's number. Boxes around the background are dropped."""
    by_number = {str(number): name for number, name in enumerate(names)}
    named = (replace(one, label=by_number.get(one.label, one.label)) for one in detections.found)
    return replace(detections, found=tuple(one for one in named if one.label != BACKGROUND))
