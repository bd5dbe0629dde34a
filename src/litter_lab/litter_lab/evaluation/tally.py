"""The counts behind the metrics. They add up over frames, so groups of frames can be resampled."""

from dataclasses import dataclass, fields

import numpy as np

from litter_perception.arrays import Array, Floats


@dataclass(frozen=True)
class Tally:
    confusion: Array
    """Pixels as `[true class][predicted class]`."""
    shared_litter_px: float = 0
    true_litter_px: float = 0
    marked_litter_px: float = 0
    matches: float = 0
    truths: float = 0
    detections: float = 0
    clean_frames: float = 0
    alarmed_frames: float = 0
    living: float = 0
    harmed: float = 0

    def vector(self) -> Floats:
        counts = [getattr(self, field.name) for field in fields(self)[1:]]
        return np.concatenate([self.confusion.ravel(), counts], dtype=np.float64)

    @classmethod
    def from_vector(cls, vector: Floats) -> "Tally":
        cells = len(vector) - len(fields(cls)) + 1
        side = round(cells**0.5)
        return cls(vector[:cells].reshape(side, side), *vector[cells:])

    def class_scores(self) -> dict[str, Floats]:
        """Pixel IoU, precision and recall of each class; NaN where there is nothing to count."""
        shared = np.diag(self.confusion)
        true, marked = self.confusion.sum(axis=1), self.confusion.sum(axis=0)
        with np.errstate(invalid="ignore"):
            return {
                "iou": shared / (true + marked - shared),
                "precision": shared / marked,
                "recall": shared / true,
            }

    def litter_scores(self) -> dict[str, float]:
        union = self.true_litter_px + self.marked_litter_px - self.shared_litter_px
        return {
            "litter_iou": _ratio(self.shared_litter_px, union),
            "pixel_precision": _ratio(self.shared_litter_px, self.marked_litter_px),
            "pixel_recall": _ratio(self.shared_litter_px, self.true_litter_px),
            "object_f1": _ratio(2 * self.matches, self.truths + self.detections),
        } | {name: _ratio(*count) for name, count in self.counts().items()}

    def counts(self) -> dict[str, tuple[int, int]]:
        """How many, of how many, lie behind each share of objects or frames."""
        pairs = {
            "object_precision": (self.matches, self.detections),
            "object_recall": (self.matches, self.truths),
            "false_alarm_rate": (self.alarmed_frames, self.clean_frames),
            "harm_rate": (self.harmed, self.living),
        }
        return {name: (int(part), int(whole)) for name, (part, whole) in pairs.items()}


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else float("nan")
