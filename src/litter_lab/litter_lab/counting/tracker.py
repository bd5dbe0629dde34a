"""Follows litter across the picture, and gives it as targets that have no position."""

import itertools

import numpy as np
import shapely
from scipy.optimize import linear_sum_assignment

from litter_lab.counting.outlines import outline_of, share_inside
from litter_lab.counting.track import Detection, Track
from litter_perception.arrays import Floats
from litter_perception.fusion.target import Target
from litter_perception.labels import LabelTable
from litter_perception.segmentation import Handling, Segmentation
from litter_perception.stamps import NS_PER_S

LOOK_PERIOD_NS = NS_PER_S // 2
"""Looks in quicker succession err alike, and share the weight of one."""
SHORTEST_PERIOD_NS = NS_PER_S // 5
MEMORY_NS = 30 * NS_PER_S
MAX_SLACK = 0.35
UNKNOWN_MOTION_SLACK_PER_S = 0.15
MIN_FIT = 0.15
SAME_INSTANCE_BONUS = 0.3
OTHER_LABEL_SHARE = 0.7
PART_SHARE = 0.5
"""What lies this far inside an object's outline is a part of it."""
NOWHERE = np.full(3, np.nan)


class ItemTracker:
    """Outlines ride on the seabed's motion, also out of view, until a look finds them again."""

    def __init__(self, table: LabelTable) -> None:
        self._table = table
        self._tracks: list[Track] = []
        self._finished: list[Target] = []
        self._ids = itertools.count(1)
        self._stated: dict[str, Handling | None] = {}
        self._motion, self._unknown_s = np.eye(3), 0.0
        self._frame_ns: int | None = None
        self._look_ns: int | None = None

    def add(self, segmentation: Segmentation, motion: Floats | None, threshold: float) -> None:
        """Takes every frame, the `MotionMeter`'s answer for it, and the model's threshold."""
        stamp_ns = segmentation.stamp_ns
        step_ns = stamp_ns - (stamp_ns if self._frame_ns is None else self._frame_ns)
        self._frame_ns = stamp_ns
        if motion is None or segmentation.blind:
            self._unknown_s += abs(step_ns) / NS_PER_S
        else:
            self._motion = motion @ self._motion
        if segmentation.carried or segmentation.blind:
            return
        # Stamps that stand still say nothing of the time between looks.
        since_ns = abs(stamp_ns - self._look_ns) if step_ns and self._look_ns is not None else 0
        if not 0 < since_ns < SHORTEST_PERIOD_NS:
            self._look_ns = stamp_ns
            self._move_tracks(stamp_ns)
            self._look(segmentation, min(1, since_ns / LOOK_PERIOD_NS) or 1)
            for track in self._tracks:
                if not track.id and track.is_proven(threshold):
                    track.id = next(self._ids)

    def targets(self) -> tuple[Target, ...]:
        """Those that are in view, or could come back into it."""
        return tuple(self._describe(one) for one in self._tracks if one.id and one.is_litter)

    def history(self) -> tuple[Target, ...]:
        """Each distinct item once."""
        return tuple(sorted((*self._finished, *self.targets()), key=lambda target: target.id))

    def _move_tracks(self, stamp_ns: int) -> None:
        kept = []
        for track in self._tracks:
            track.move(self._motion, UNKNOWN_MOTION_SLACK_PER_S * self._unknown_s)
            recent = abs(stamp_ns - track.last_seen_ns) < MEMORY_NS
            if (
                track.outlines
                and track.slack < MAX_SLACK
                and recent
                and (track.id or track.evidence)
            ):
                kept.append(track)
            elif track.id and track.is_litter:
                self._finished.append(self._describe(track))
        self._tracks, self._motion, self._unknown_s = kept, np.eye(3), 0.0
        alive = set(kept)
        for track in kept:
            for gone in track.kinship.keys() - alive:
                del track.kinship[gone]

    def _look(self, segmentation: Segmentation, weight: float) -> None:
        self._stated |= dict(zip(segmentation.classes, segmentation.handlings, strict=False))
        view = shapely.box(0, 0, 1, segmentation.height / segmentation.width)
        everything = [
            Detection(one, segmentation, outline_of(one.region, segmentation.width))
            for one in segmentation.instances
        ]
        litter = [one for one in everything if one.label not in segmentation.not_litter]
        others = [one for one in everything if one.label in segmentation.not_litter]
        seen = self._match(litter)
        for detection in litter:
            if detection not in seen.values():
                seen[Track(segmentation.stamp_ns)] = detection
        self._tracks += [track for track in seen if not track.hits]
        self._vote_on_kinship(seen)
        for track in self._tracks:
            if track in seen:
                track.see(seen[track], view, weight)
            elif share_inside(track.outlines[-1], view) > PART_SHARE:
                track.miss(weight)
                track.objections += any(track.fit(one.outline) > PART_SHARE for one in others)
        self._merge_kin()

    def _match(self, detections: list[Detection]) -> dict[Track, Detection]:
        fits = np.array([[_affinity(track, one) for one in detections] for track in self._tracks])
        fits = fits.reshape(len(self._tracks), len(detections))
        fits[fits < MIN_FIT] = 0
        pairs = zip(*linear_sum_assignment(fits, maximize=True), strict=True)
        return {self._tracks[row]: detections[column] for row, column in pairs if fits[row, column]}

    def _vote_on_kinship(self, seen: dict[Track, Detection]) -> None:
        """A model splits one object in some looks and joins two in others. The majority decides."""
        for track, detection in seen.items():
            for other in self._tracks:
                if other is track:
                    continue
                if other in seen:
                    # Each such pair comes by twice, and the smaller one casts its vote.
                    whole = seen[other]
                    if whole.outline.area < detection.outline.area:
                        continue
                    is_part = share_inside(detection.outline, whole.outline) > PART_SHARE
                    vote = 1 if is_part and whole.label == detection.label else -1
                else:
                    covered = share_inside(other.outlines[-1], detection.outline)
                    overlap = max(covered, other.holds(detection.outline))
                    # Under another label it may be a can in a tire's hole, unless the mask has it.
                    alike = other.label == detection.label or detection.covers(other.outlines[-1])
                    vote = overlap > PART_SHARE and alike
                track.kinship[other] += vote
                other.kinship[track] += vote

    def _merge_kin(self) -> None:
        """The track that has had an id for longest keeps it."""
        for track in sorted(self._tracks, key=lambda one: one.id or np.inf):
            for other in +track.kinship if track in self._tracks else ():
                if other in self._tracks:
                    track.absorb(other)
                    self._tracks.remove(other)
                    track.id = track.id or other.id

    def _describe(self, track: Track) -> Target:
        total = track.label_votes.total()
        label_scores = {label: votes / total for label, votes in track.label_votes.most_common(5)}
        handling = self._table.handling(label_scores, self._stated, track.kind)
        reason = "its position is unknown"
        if handling == "collect" and track.strays > track.hits / 3:
            handling, reason = "inspect", "it moves over the seabed"
        return Target(
            id=track.id,
            label=track.label,
            label_scores=label_scores,
            score=track.best_score,
            handling=handling,
            position_m=NOWHERE,
            covariance_m2=np.full((3, 3), np.nan),
            extent_m=NOWHERE,
            axis=NOWHERE,
            bearing_origin_m=NOWHERE,
            bearing=NOWHERE,
            position_in_vehicle_m=NOWHERE,
            seen_by_camera=True,
            seen_by_sonar=False,
            first_seen_ns=track.first_seen_ns,
            last_seen_ns=track.last_seen_ns,
            reason=reason,
            kind=track.kind,
            model_label=track.label,
            camera_sighting=track.sighting,
        )


def _affinity(track: Track, detection: Detection) -> float:
    fit = track.fit(detection.outline) * (
        1 if detection.label == track.label else OTHER_LABEL_SHARE
    )
    return fit + SAME_INSTANCE_BONUS * (detection.instance.id in track.instance_ids)
