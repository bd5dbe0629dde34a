"""Which detection belongs to which track: a gate, then the best one-to-one assignment."""

from collections.abc import Sequence

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.assignment import assign
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.fields_of_view import Fan
from litter_perception.fusion.geometry.viewpoint import (
    BEARING,
    ELEVATION,
    RANGE,
    length,
    metres_per_unit,
    to_spherical,
    variance_along,
)
from litter_perception.fusion.measurement.detections import MEASURED, Detections, Sensor
from litter_perception.fusion.tracking.track import Outline, State, Track
from litter_perception.labels import leader

_NO_OUTLINE = Outline(np.zeros(3), np.zeros(3), 0.0, whole=False)


def can_match(track: Track, sensor: Sensor) -> bool:
    """Many a ray meets an arc by chance, so sensors share a track only once it is measured."""
    if track.state is State.COLLECTED and not (track.camera.sure or track.sonar.sure):
        return False  # Its place has been seen empty, and whatever shows there is new.
    if sensor == "camera":
        return track.camera.hits > 0
    return track.estimate.measured or not track.camera.hits or track.state is State.COLLECTED


def associate(tracks: Sequence[Track], detections: Detections) -> list[Track | None]:
    """For each detection, its track among those that `can_match`."""
    matches: list[Track | None] = [None] * len(detections)
    if not tracks or not matches:
        return matches
    sensor, viewpoint, measured = (
        detections.sensor,
        detections.viewpoint,
        MEASURED[detections.sensor],
    )
    positions_m = np.array([track.position_m for track in tracks])
    predicted = to_spherical(viewpoint.to_sensor(positions_m))
    axes, scale = viewpoint.axes(predicted), metres_per_unit(predicted)[:, measured]
    search_m2 = _search_m2(tracks, viewpoint.drift_m)
    spread_m2 = axes[:, measured] @ search_m2 @ axes[:, measured].transpose(0, 2, 1)
    size_m = np.array([track.evidence(sensor).size_m or track.size_m for track in tracks])

    # A first, generous gate on each coordinate by itself spares the rest most pairs.
    sigma_m = np.sqrt(spread_m2.diagonal(axis1=1, axis2=2))
    of_track = (np.sqrt(tuning.GATE) * sigma_m + size_m[:, None] / 2) / scale
    of_detection = (np.sqrt(tuning.GATE) * detections.sigma + detections.spans / 2)[:, measured]
    offsets = detections.spherical[:, measured] - predicted[:, None, measured]
    near = (np.abs(offsets) < of_track[:, None] + of_detection).all(axis=2)
    near[np.abs(predicted[:, BEARING]) > np.pi / 2] = False
    if isinstance(detections.field, Fan):
        beyond_rad = np.abs(predicted[:, ELEVATION]) - detections.field.view.aperture_rad / 2
        reach_m = size_m + 2 * np.sqrt(variance_along(axes[:, ELEVATION], search_m2))
        near[beyond_rad * predicted[:, RANGE] > reach_m] = False
    rows, columns = np.nonzero(near)
    if not len(rows):
        return matches

    near_rows, slots = np.unique(rows, return_inverse=True)
    candidates = [tracks[row] for row in near_rows.tolist()]
    range_m, cut = predicted[rows, RANGE], detections.cut[columns]
    spans_m = detections.spans[columns][:, measured] * scale[rows]
    usual_m2 = (detections.sigma[columns][:, measured] * scale[rows]) ** 2
    usual_m2 += (tuning.SIZE_SLACK * spans_m + tuning.POINTING_SLACK_RAD * range_m[:, None]) ** 2
    # A mask of another size than before shows another part of the object, with another middle.
    known_m, whole = (column[slots] for column in _known_spans_m(candidates, sensor))
    unseen_m = np.abs(np.where(known_m > 0, known_m, spans_m) - spans_m)
    noise_m2 = usual_m2 + (tuning.UNSEEN_SLACK * unseen_m) ** 2
    distance2, area_m4 = _distance2(offsets[rows, columns] * scale[rows], spread_m2[rows], noise_m2)
    growth = np.log(detections.size_rad[columns] * range_m / size_m[rows])
    resized = np.maximum(growth * whole, -growth * ~cut).clip(0)

    # A track that fits only because it could be anywhere pays for that.
    cost = distance2 + np.log(area_m4 / usual_m2.prod(axis=1))
    cost += np.minimum((resized / tuning.SIZE_SIGMA) ** 2, tuning.SIZE_COST)
    cost += tuning.TENTATIVE_COST * np.array([track.id == 0 for track in candidates])[slots]
    fits = distance2 < tuning.GATE
    if sensor == "camera":
        fits &= resized < np.log(tuning.MAX_SIZE_RATIO)
        seen = [leader(labels) for labels in detections.labels]
        known = ["" if one.opinion.vetoes else one.camera.label for one in candidates]
        cost += tuning.LABEL_COST * (np.array(known)[:, None] != seen)[slots, columns]
    pairs = np.flatnonzero(fits & (cost < tuning.NEW_TRACK_COST))
    for pair in pairs[assign(rows[pairs], columns[pairs], tuning.NEW_TRACK_COST - cost[pairs])]:
        matches[columns[pair]] = tracks[rows[pair]]
    return matches


def _search_m2(tracks: Sequence[Track], drift_m: float) -> Floats:
    # What was collected is gone, and has no claim on what turns up near it.
    spreads_m2, drifted_m = zip(
        *(
            (one.estimate.covariance_m2, 0.0)
            if one.state is State.COLLECTED
            else (one.estimate.search_m2, drift_m - one.estimate.drift_m)
            for one in tracks
        ),
        strict=True,
    )
    return np.array(spreads_m2) + np.array(drifted_m)[:, None, None] ** 2 * np.eye(3)


def _known_spans_m(tracks: Sequence[Track], sensor: Sensor) -> tuple[Floats, Floats]:
    """Of each track's outline, in the measured coordinates, and whether that was whole."""
    outlines = [track.evidence(sensor).outline or _NO_OUTLINE for track in tracks]
    origins_m, spans, _, whole = map(np.array, zip(*outlines, strict=True))
    from_m = np.array([track.position_m for track in tracks]) - origins_m
    spans[:, BEARING:] *= length(from_m)[:, None]
    return spans[:, MEASURED[sensor]], whole


def _distance2(offsets_m: Floats, spread_m2: Floats, noise_m2: Floats) -> tuple[Floats, Floats]:
    """The squared Mahalanobis distance in a plane, and the determinant of its covariance."""
    (x, y), xy = offsets_m.T, spread_m2[:, 0, 1]
    xx, yy = spread_m2[:, 0, 0] + noise_m2[:, 0], spread_m2[:, 1, 1] + noise_m2[:, 1]
    determinant = xx * yy - xy * xy
    return (x * x * yy - 2 * x * y * xy + y * y * xx) / determinant, determinant
