"""What a hit, a miss and an objection say of a track."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import ndtr

from litter_perception.arrays import Floats, Mask
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.fields_of_view import FieldOfView
from litter_perception.fusion.geometry.seabed import Seabed
from litter_perception.fusion.geometry.viewpoint import length, variance_along
from litter_perception.fusion.measurement.detections import Sensor
from litter_perception.fusion.tracking.track import Opinion, State, Track
from litter_perception.segmentation import Instance
from litter_perception.stamps import NS_PER_S

LEAST_WEIGHT = 1e-3
"""A look with a repeated stamp proves nothing, but its labels must still add up to something."""
SPENT = 1e-6


def look_weight(stamp_ns: int, previous_ns: int) -> float:
    weight = abs(stamp_ns - previous_ns) / NS_PER_S / tuning.INDEPENDENT_S
    return min(max(weight, LEAST_WEIGHT), 1.0)


def count_hit(
    track: Track, sensor: Sensor, instance: Instance, labels: Mapping[str, float], weight: float
) -> None:
    """Without `labels`, the camera took it for something that is not litter: an objection."""
    evidence, opinion = track.evidence(sensor), track.opinion
    evidence.hits, evidence.misses = evidence.hits + 1, 0
    gain = (tuning.HIT + tuning.HIT_PER_SCORE * instance.score) * weight
    memory = tuning.VOTE_MEMORY**weight
    if labels:
        evidence.presence = min(evidence.presence + gain, tuning.CERTAIN)
        evidence.sure |= evidence.presence >= tuning.PRESENT
        evidence.votes = add_votes(evidence.votes, memory, labels, gain)
    if sensor == "sonar":
        return
    objection = 0.0 if labels else weight * min(instance.score / tuning.SURE_SCORE, 1.0) ** 2
    opinion.litter_votes = opinion.litter_votes * memory + weight * bool(labels)
    opinion.objection_votes = opinion.objection_votes * memory + objection
    if labels:
        opinion.clear_looks += weight
    else:
        opinion.clear_looks = min(
            opinion.clear_looks, tuning.CLEAR_LOOKS * (1 - objection / weight)
        )
    sway(opinion, gain if labels else -tuning.OBJECTION * objection)
    if labels and instance.kind:
        opinion.kinds = add_votes(opinion.kinds, memory, {instance.kind: 1.0}, gain)


def count_miss(track: Track, sensor: Sensor, stamp_ns: int, weight: float) -> None:
    evidence, other = (track.camera, track.sonar)[:: 1 if sensor == "camera" else -1]
    evidence.misses += 1
    evidence.presence = max(evidence.presence - tuning.MISS * weight, 0.0)
    if sensor == "camera":
        sway(track.opinion, -tuning.MISS * weight)
        if track.opinion.steady:
            decide_steadiness(track.opinion)
    if evidence.sure and evidence.presence < SPENT:
        evidence.sure = False
        # A sensor that was once sure has the last word, unless the other one still sees the object.
        is_unopposed = other.seen_ns < stamp_ns - tuning.SECOND_OPINION_S * NS_PER_S
        if is_unopposed or track.state is State.COLLECTED:
            other.presence, other.sure = 0.0, False


def sway(opinion: Opinion, log_odds: float) -> None:
    most = max(tuning.CERTAIN, opinion.needed + tuning.HIT)
    opinion.log_odds = min(max(opinion.log_odds + log_odds, -tuning.STEADY), most)


def decide_steadiness(opinion: Opinion) -> None:
    """Wald's sequential test: it passes few of the things that are called litter by mistake."""
    slack = (tuning.STEADY - tuning.UNSTEADY) * opinion.steady
    opinion.steady = opinion.log_odds >= opinion.needed - slack


def weigh_ground(tracks: Sequence[Track], seabed: Seabed | None, up: Floats) -> None:
    """Asks more evidence of each track whose underside is clear of the seabed."""
    tracks = [one for one in tracks if one.estimate.measured and not one.opinion.steady]
    log_odds = np.zeros(len(tracks))
    if tracks and seabed:
        seabed, positions_m = (
            seabed.as_smooth_as_measured(),
            np.array([one.position_m for one in tracks]),
        )
        height_m = np.array(
            [one.shape.extent_m[2] if one.shape else one.size_m / 2 for one in tracks]
        )
        gap_m = (positions_m[:, 2] - seabed.height_m(positions_m)) * up[2]
        gap_m += tuning.CENTRE_HEIGHT_M - height_m / 2
        own_m2 = np.array([one.estimate.covariance_m2[2, 2] for one in tracks])
        sigma_m = np.sqrt(seabed.sigma_m(positions_m) ** 2 + own_m2 + (height_m / 4) ** 2)
        lying = -((gap_m.clip(0) / sigma_m) ** 2) / 2 - np.log(np.sqrt(2 * np.pi) * sigma_m)
        afloat = ndtr(gap_m / sigma_m) / np.hypot(tuning.AFLOAT_M, sigma_m * 1.25)
        log_odds = (np.log(afloat + 1e-9) - lying).clip(0, tuning.AFLOAT_LOG_ODDS)
    for track, against in zip(tracks, log_odds.tolist(), strict=True):
        track.opinion.needed = tuning.STEADY + against


def add_votes(
    votes: Mapping[str, float], memory: float, more: Mapping[str, float], weight: float
) -> dict[str, float]:
    kept = {label: count * memory for label, count in votes.items() if count > SPENT}
    for label, share in more.items():
        kept[label] = kept.get(label, 0.0) + share * weight
    return kept


def should_show(tracks: Sequence[Track], sensor: Sensor, field: FieldOfView) -> Mask:
    """Well inside the view, and no farther than this sensor has shown that it can see."""
    if not tracks:
        return np.zeros(0, bool)
    positions_m = np.array([track.position_m for track in tracks])
    sight_m = positions_m - field.viewpoint.origin_m
    range_m = length(sight_m).clip(1e-3)
    farthest_m, size_m, seen_drift_m = np.array(
        [(one.evidence(sensor).farthest_m, one.size_m, one.estimate.drift_m) for one in tracks]
    ).T
    shows = range_m < tuning.RANGE_MARGIN * farthest_m
    if rows := np.flatnonzero(shows).tolist():
        covariance_m2 = np.array([tracks[row].estimate.covariance_m2 for row in rows])
        # A sensor is unsure along what it does not measure, whether the object is in view or not.
        unmeasured = np.array([tracks[row].guess.direction for row in rows])
        along = sight_m[rows] / range_m[rows, None] if sensor == "camera" else unmeasured
        across_m2 = np.trace(covariance_m2, axis1=1, axis2=2) - variance_along(along, covariance_m2)
        margin_m = np.sqrt(across_m2.clip(0)) + size_m[rows] / 6
        margin_m += np.abs(field.viewpoint.drift_m - seen_drift_m[rows])
        shows[rows] = field.shows(positions_m[rows], margin_m)
    return shows


def existence(track: Track) -> float:
    """From 0 to 1, and one half where a single sensor's evidence is half of what lists it."""
    log_odds = track.camera.presence + track.sonar.presence - tuning.PRESENT / 2
    return 1 / (1 + math.exp(-log_odds))
