"""Takes each look through association, evidence, position and identity."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.exclusions import Volume, contained
from litter_perception.fusion.geometry.fields_of_view import FieldOfView
from litter_perception.fusion.geometry.odometer import Jump
from litter_perception.fusion.geometry.seabed import Seabed
from litter_perception.fusion.geometry.viewpoint import length
from litter_perception.fusion.measurement.camera import Keyframe
from litter_perception.fusion.measurement.detections import Detections, Sensor
from litter_perception.fusion.measurement.ranging import Pairings, Ranges
from litter_perception.fusion.measurement.sonar import MeasuredPing
from litter_perception.fusion.settings import FusionSettings
from litter_perception.fusion.tracking import decisions, duplicates, evidence, sightings
from litter_perception.fusion.tracking.association import associate, can_match
from litter_perception.fusion.tracking.lifecycle import Lifecycle
from litter_perception.fusion.tracking.position import locate
from litter_perception.fusion.tracking.revisit import Revisits, is_stale
from litter_perception.fusion.tracking.track import State, Track
from litter_perception.stamps import NS_PER_S

RangeBySonar = Callable[[Ranges], Pairings]
"""Given where a keyframe's detections are expected, their echoes."""


class Tracker:
    def __init__(self, settings: FusionSettings, lifecycle: Lifecycle) -> None:
        self._settings, self._lifecycle, self._store = settings, lifecycle, lifecycle.store
        self._revisits = Revisits()
        self._looked_ns: dict[Sensor, int] = {"camera": 0, "sonar": 0}
        self._earlier: deque[tuple[FieldOfView, float]] = deque(maxlen=tuning.EARLIER_KEYFRAMES)
        self._perishable: dict[Track, None] = {}
        self._expired_ns = 0
        self.behind_boxes = 0
        """The last keyframe's finds that have no measured range, and so may be inside a box."""

    def add_ping(self, ping: MeasuredPing) -> list[Track]:
        """Gives each instance's track."""
        detections = ping.detections
        weight, nearby, tracks = self._match(detections)
        stamp_ns = detections.viewpoint.stamp_ns
        pairs = zip(tracks, ping.echoes, strict=True)
        # Pings come fast, and most only bear out what is known.
        news = [track for track, echo in pairs if sightings.add_echo(track, echo, stamp_ns)]
        self._count(detections, weight, nearby, tracks, counts_misses=True)
        _place(detections, tracks, news)
        for track in tracks:
            track.target = None
        self._identify(detections, nearby, news)
        return tracks

    def add_keyframe(
        self,
        keyframe: Keyframe,
        range_by_sonar: RangeBySonar | None,
        seabed: Seabed | None,
        up: Floats,
    ) -> None:
        detections, is_look = keyframe.detections, not keyframe.segmentation.carried
        weight, nearby, tracks = self._match(detections, is_look)
        self._charge_earlier_keyframes([track for track in tracks if not track.camera.hits])
        if is_look:
            self._earlier.append((detections.field, weight))
        if range_by_sonar and tracks:
            pairings = range_by_sonar(sightings.expected_ranges(tracks, detections))
            sightings.add_pairings(tracks, pairings, detections.viewpoint.stamp_ns)
        for track, ray in zip(tracks, keyframe.rays, strict=True):
            sightings.add_ray(track, ray, detections.viewpoint.stamp_ns)
        for track, instance, labels in zip(
            tracks, detections.instances, detections.labels, strict=True
        ):
            if instance.pointed_out and labels:
                decisions.point_out(track, keyframe.segmentation.label(instance), self._lifecycle)
            decisions.check_likeness(track, labels, self._lifecycle)
        self._count(detections, weight, nearby, tracks, counts_misses=is_look)
        _place(detections, tracks, tracks)
        sightings.update_shapes(tracks, keyframe, seabed, up)
        evidence.weigh_ground(tracks, seabed, up)
        for track in tracks:
            # Two sightings of one measured place are no chance, however many misses lay between.
            track.camera.sure |= track.estimate.measured and track.opinion.litter_votes > 1
            # Steadiness waits for rest, since only then is it known whether the object floats.
            if track.estimate.at_rest or track.opinion.steady:
                evidence.decide_steadiness(track.opinion)
        self._identify(detections, nearby, tracks)

    def landmarks(self, origin_m: Floats) -> list[Track]:
        """The nearest resting targets whose range was measured: the seabed is under them."""
        tracks = [
            track
            for track in self._store.near(origin_m, tuning.RELIEF_LENGTH_M * 2)
            if track.estimate.measured and track.opinion.steady
        ]
        if len(tracks) <= tuning.LANDMARKS:
            return tracks
        range_m = length(np.array([track.position_m for track in tracks]) - origin_m)
        return [tracks[row] for row in range_m.argsort()[: tuning.LANDMARKS]]

    def follow(self, jump: Jump) -> None:
        """Corrects each track by where on the path it was seen."""
        for track in list(self._store):
            if (correction := jump.correction(track.estimate.drift_m)) is not None:
                track.move(correction)
                self._store.put(track)
                self._lifecycle.changed_ids[track.id] = None
            if (drift_m := jump.drift_after(track.estimate.drift_m)) > track.estimate.drift_m:
                track.estimate = track.estimate._replace(drift_m=drift_m)
        self._earlier.clear()
        self._revisits.clear()

    def exclude(self, volumes: Sequence[Volume], around_m: Floats) -> None:
        """Takes targets off the list while a box holds them."""
        nearby = self._store.near(around_m, self._settings.max_range_m)
        tracks = [one for one in nearby if one.state in (State.LISTED, State.EXCLUDED)]
        tracks = [track for track in tracks if track.estimate.ranged]
        inside = contained(volumes, np.reshape([track.position_m for track in tracks], (-1, 3)))
        for track, boxed in zip(tracks, inside.tolist(), strict=True):
            if track.boxed != boxed:
                track.boxed = boxed
                self._lifecycle.settle(track, "" if boxed else "the exclusion box has left it")

    def expire(self, stamp_ns: int) -> None:
        """Drops what has gone stale, and bounds the store."""
        if abs(stamp_ns - self._expired_ns) < tuning.INDEPENDENT_S * NS_PER_S:
            return
        self._expired_ns, riding = stamp_ns, self._settings.rides_on_vehicle
        for track in list(self._perishable):
            if track not in self._store or (track.id and track.estimate.ranged and not riding):
                del self._perishable[track]
            elif stamp_ns - track.last_seen.stamp_ns > _life_s(track, riding) * NS_PER_S:
                self._lifecycle.forget(track, "it has no place on the map, and is out of view")
        if len(self._store) > tuning.MAX_KEPT:
            by_worth = sorted(self._store, key=_worth)
            for track in by_worth[: tuning.MAX_KEPT // 10]:
                self._lifecycle.forget(track, f"more than {tuning.MAX_KEPT:,} targets were kept")

    def clear(self, cause: str) -> None:
        for track in list(self._store):
            self._lifecycle.forget(track, cause)
        self._earlier.clear()
        self._revisits.clear()

    def _match(
        self, detections: Detections, is_look: bool = True
    ) -> tuple[float, list[Track], list[Track]]:
        """The look's weight, the tracks in its reach, and each detection's track, old or new."""
        sensor, viewpoint, weight = detections.sensor, detections.viewpoint, 1.0
        if is_look:
            weight = evidence.look_weight(viewpoint.stamp_ns, self._looked_ns[sensor])
            self._looked_ns[sensor] = viewpoint.stamp_ns
        nearby = self._store.near(viewpoint.origin_m, detections.field.reach_m)
        candidates = [
            track
            for track in nearby
            if can_match(track, sensor) and not self._is_stale(track, viewpoint.drift_m)
        ]
        tracks = sightings.start_missing(associate(candidates, detections), detections)
        return weight, nearby, tracks

    def _count(
        self,
        detections: Detections,
        weight: float,
        nearby: list[Track],
        tracks: list[Track],
        *,
        counts_misses: bool,
    ) -> None:
        sensor, field, seen = detections.sensor, detections.field, set(tracks)
        unseen = [
            track
            for track in nearby
            if track not in seen
            and track.evidence(sensor).hits
            and (track.verdict.mark or not track.opinion.pointed_out)
        ]
        for track in compress(unseen, evidence.should_show(unseen, sensor, field) & counts_misses):
            self._miss(track, sensor, field.viewpoint.stamp_ns, weight)
        weights = (weight * np.where(detections.cut, tuning.CUT_WEIGHT, 1)).tolist()
        for row, track in enumerate(tracks):
            instance, labels = detections.instances[row], detections.labels[row]
            evidence.count_hit(track, sensor, instance, labels, weights[row])

    def _miss(self, track: Track, sensor: Sensor, stamp_ns: int, weight: float) -> None:
        evidence.count_miss(track, sensor, stamp_ns, weight)
        faded = not track.id and not (track.camera.presence or track.sonar.presence)
        if faded and track.evidence(sensor).misses >= tuning.TENTATIVE_MISSES:
            self._lifecycle.forget(track, "")
        elif track.id:
            self._lifecycle.settle(track)

    def _charge_earlier_keyframes(self, fresh: list[Track]) -> None:
        """Something that shows in one look of seven must not pass for steady by three in a row."""
        for field, weight in self._earlier:
            for track in compress(fresh, evidence.should_show(fresh, "camera", field)):
                evidence.sway(track.opinion, -tuning.MISS * weight)

    def _identify(self, detections: Detections, nearby: list[Track], tracks: list[Track]) -> None:
        """Joins the tracks that are one object, and settles those that were seen."""
        field, drift_m = detections.field, detections.viewpoint.drift_m
        self._box(tracks, detections)
        if not tracks:
            return
        for track in tracks:
            self._store.put(track)
            self._perishable[track] = None
        nearby = [track for track in nearby if track in self._store]
        stale = [track for track in nearby if self._is_stale(track, drift_m)]
        fresh = dict.fromkeys([one for one in nearby if not self._is_stale(one, drift_m)] + tracks)
        known, doubtful = self._revisits.recognise(tracks, stale)
        for keeper, other in [*known, *duplicates.find_twins(tracks, list(fresh))]:
            is_open = keeper in self._store and other in self._store
            if is_open and not decisions.would_hide_hazard(keeper, other, self._lifecycle):
                duplicates.absorb(keeper, other)
                self._lifecycle.merge(keeper, other)
        for track in tracks:
            if track in self._store:
                age_s = (field.viewpoint.stamp_ns - track.first_seen_ns) / NS_PER_S
                waits = track in doubtful and age_s < tuning.REVISIT_PATIENCE_S
                self._lifecycle.settle(track, hold_back=waits and not track.verdict.approved)

    def _box(self, tracks: list[Track], detections: Detections) -> None:
        field = detections.field
        if not field.volumes:
            return
        positions_m = np.reshape([track.position_m for track in tracks], (-1, 3))
        boxed = contained(field.volumes, positions_m)
        if detections.sensor == "camera":
            # What is seen through a box may be inside it, until its range is measured.
            unsure = np.array([not (one.estimate.measured or one.id) for one in tracks], bool)
            unsure &= field.behind_boxes(detections.viewpoint.to_world(detections.spherical))
            is_litter = np.array([bool(labels) for labels in detections.labels], bool)
            self.behind_boxes, boxed = int((unsure & is_litter).sum()), boxed | unsure
        for track, is_boxed in zip(tracks, boxed.tolist(), strict=True):
            track.boxed = is_boxed

    def _is_stale(self, track: Track, drift_m: float) -> bool:
        return not self._settings.rides_on_vehicle and is_stale(track, drift_m)


def _place(detections: Detections, tracks: list[Track], news: list[Track]) -> None:
    """`news` are those of the detections' tracks that have kept a new ray or echo."""
    sightings.note_guesses(tracks, detections)
    locate([track for track in news if track.state is not State.COLLECTED])
    sightings.note_sightings(tracks, detections)


def _worth(track: Track) -> tuple[bool, bool, int]:
    precious = bool(track.verdicts) or track.handling == "hazard"
    return precious, track.state is State.LISTED, track.last_seen.stamp_ns


def _life_s(track: Track, riding: bool) -> float:
    if riding:
        return tuning.RIDING_LIFE_S
    return tuning.APPROVED_LIFE_S if track.verdicts else tuning.UNPLACED_LIFE_S
