"""One thing that the camera has seen, and the evidence that it is a piece of litter."""

import math
from collections import Counter
from dataclasses import dataclass, field

import shapely

from litter_lab.counting.outlines import iou, moved, share_inside, with_hidden_part
from litter_perception.arrays import Floats
from litter_perception.fusion.target import Sighting
from litter_perception.segmentation import Instance, Segmentation

KEPT_OUTLINES = 4
"""Models outline now the whole of an object and now a part, so the last few all stand for it."""
LEAST_SLACK = 0.008
SLACK_PER_TRAVEL = 0.12
"""The error of a predicted place, for each width that the picture has moved since a sighting."""
CONFIRMING_EVIDENCE, MISS_COST = 1.25, 0.15
"""Scores add up, so it takes at least two looks."""
SURE_SHARE = 0.6
"""One of them must score this far from the model's threshold towards 1. A model repeats its doubts
about an anemone for as long as the camera rests on it, so doubtful looks alone prove nothing."""


@dataclass(frozen=True, eq=False)
class Detection:
    instance: Instance
    segmentation: Segmentation
    outline: shapely.Polygon

    @property
    def label(self) -> str:
        return self.segmentation.label(self.instance)

    def covers(self, outline: shapely.Polygon) -> bool:
        """Whether its mask has the outline's centre."""
        x, y, width, height = self.instance.region.box
        centre, scale = outline.centroid, self.segmentation.width
        column, row = math.floor(centre.x * scale) - x, math.floor(centre.y * scale) - y
        inside = 0 <= column < width and 0 <= row < height
        return inside and bool(self.instance.region.mask[row, column])


@dataclass(eq=False)
class Track:
    first_seen_ns: int
    last_seen_ns: int = 0
    id: int = 0
    """0 until it is confirmed."""
    outlines: list[shapely.Polygon] = field(default_factory=list)
    """Where the last sightings now lie, the newest last."""
    reaches: list[shapely.Polygon] = field(default_factory=list)
    """The same, with what the frame's edge hid."""
    slack: float = LEAST_SLACK
    instance_ids: set[int] = field(default_factory=set)
    sighting: Sighting | None = None
    evidence: float = 0.0
    hits: int = 0
    best_score: float = 0.0
    objections: int = 0
    """Looks that called it an animal, or something else that is no litter."""
    strays: int = 0
    """Looks that found it away from its place on the seabed."""
    label_votes: Counter[str] = field(default_factory=Counter)
    kind_votes: Counter[tuple[str, str]] = field(default_factory=Counter)
    kinship: Counter["Track"] = field(default_factory=Counter)
    """Looks that showed it as one object with another track, less those that showed two."""

    @property
    def label(self) -> str:
        return self.label_votes.most_common(1)[0][0]

    @property
    def kind(self) -> str:
        votes = self.kind_votes.most_common()
        return next((kind for (label, kind), _ in votes if kind and label == self.label), "")

    @property
    def is_litter(self) -> bool:
        return self.objections < self.hits

    def is_proven(self, threshold: float) -> bool:
        is_sure = self.best_score >= threshold + SURE_SHARE * (1 - threshold)
        return is_sure and self.evidence >= CONFIRMING_EVIDENCE and self.is_litter

    def move(self, homography: Floats, added_slack: float) -> None:
        """Leaves no outline if the camera has passed it."""
        before = self.outlines[-1]
        pairs = [
            (moved(outline, homography), moved(reach, homography))
            for outline, reach in zip(self.outlines, self.reaches, strict=True)
        ]
        self.outlines = [outline for outline, _ in pairs if outline]
        self.reaches = [reach or outline for outline, reach in pairs if outline]
        if self.outlines:
            travel = before.centroid.distance(self.outlines[-1].centroid)
            self.slack += SLACK_PER_TRAVEL * travel + added_slack

    def fit(self, outline: shapely.Polygon) -> float:
        """From 0 to 1, how well something seen lies where this should be."""
        if min(outline.distance(one) for one in self.outlines) > 2 * self.slack:
            return 0.0
        grown = outline.buffer(self.slack, quad_segs=2)
        return max(iou(grown, one.buffer(self.slack, quad_segs=2)) for one in self.outlines)

    def holds(self, outline: shapely.Polygon) -> float:
        """The share of something seen that could be a part of this."""
        return max(share_inside(outline, reach) for reach in self.reaches)

    def see(self, detection: Detection, view: shapely.Polygon, weight: float) -> None:
        instance, stamp_ns = detection.instance, detection.segmentation.stamp_ns
        self.strays += bool(self.outlines) and not self.fit(detection.outline)
        self.outlines = [*self.outlines, detection.outline][-KEPT_OUTLINES:]
        self.reaches = [*self.reaches, with_hidden_part(detection.outline, view)][-KEPT_OUTLINES:]
        self.slack, self.last_seen_ns = LEAST_SLACK, stamp_ns
        self.sighting = Sighting(stamp_ns, instance.id, instance.region.box)
        self.instance_ids |= {instance.id} - {0}
        self.hits += 1
        self.evidence += weight * instance.score
        self.best_score = max(self.best_score, instance.score)
        # A near, whole view names an object better than a far one or a fragment.
        vote = math.ceil(instance.score * math.sqrt(instance.region.area)) or 1
        self.label_votes[detection.label] += vote
        self.kind_votes[detection.label, instance.kind] += vote

    def miss(self, weight: float) -> None:
        self.evidence = max(0.0, self.evidence - weight * MISS_COST)

    def absorb(self, other: "Track") -> None:
        older, newer = sorted((self, other), key=lambda track: track.last_seen_ns)
        kept = slice(-2 * KEPT_OUTLINES, None)
        self.outlines = (older.outlines + newer.outlines)[kept]
        self.reaches = (older.reaches + newer.reaches)[kept]
        self.slack, self.sighting = newer.slack, newer.sighting
        self.first_seen_ns = min(self.first_seen_ns, other.first_seen_ns)
        self.last_seen_ns = newer.last_seen_ns
        self.instance_ids |= other.instance_ids
        # Two parts in one look are one look.
        self.evidence = max(self.evidence, other.evidence)
        self.hits = max(self.hits, other.hits)
        self.best_score = max(self.best_score, other.best_score)
        self.label_votes.update(other.label_votes)
        self.kind_votes.update(other.kind_votes)
