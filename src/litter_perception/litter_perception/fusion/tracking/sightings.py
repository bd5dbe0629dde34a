"""What a track notes of each look that shows it, besides the evidence."""

from collections.abc import Sequence

import numpy as np

from litter_perception.arrays import Floats
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.seabed import Seabed
from litter_perception.fusion.geometry.viewpoint import (
    RANGE,
    dot,
    length,
    metres_per_unit,
    unit,
    variance_along,
)
from litter_perception.fusion.measurement.camera import Keyframe
from litter_perception.fusion.measurement.detections import GUESSED, Detections, Rays
from litter_perception.fusion.measurement.grip import find_strand
from litter_perception.fusion.measurement.ranging import Pairings, Ranges
from litter_perception.fusion.target import Sighting
from litter_perception.fusion.tracking.position import remember
from litter_perception.fusion.tracking.shape import measure_shapes
from litter_perception.fusion.tracking.track import Estimate, Guess, LastSeen, Outline, State, Track
from litter_perception.geometry.transforms import apply, invert
from litter_perception.stamps import NS_PER_S

PERIOD_NS = round(0.8 * tuning.INDEPENDENT_S * NS_PER_S)
"""A track keeps one ray and one echo for each stretch of this length."""


def start_missing(matches: Sequence[Track | None], detections: Detections) -> list[Track]:
    """A new track for each detection that has none."""
    if all(matches):
        return [track for track in matches if track]
    viewpoint = detections.viewpoint
    sigma_m = detections.sigma * metres_per_unit(detections.spherical)
    scaled_m = viewpoint.axes(detections.spherical) * sigma_m[..., None]
    covariances_m2 = scaled_m.transpose(0, 2, 1) @ scaled_m
    tracks = []
    for row, (track, guess) in enumerate(zip(matches, _guesses(detections), strict=True)):
        if track is None:
            spread_m2 = covariances_m2[row]
            estimate = Estimate(
                guess.point_m, spread_m2, spread_m2, viewpoint.drift_m, guess.ranged
            )
            unseen = LastSeen(0, viewpoint.origin_m, guess.direction, guess.point_m)
            track = Track(viewpoint.stamp_ns, estimate, guess, unseen)
            track.evidence(detections.sensor).farthest_m = float(detections.spherical[row, RANGE])
        tracks.append(track)
    return tracks


def expected_ranges(tracks: Sequence[Track], detections: Detections) -> Ranges:
    sight_m = np.array([track.position_m for track in tracks]) - detections.viewpoint.origin_m
    search_m2 = np.array([track.estimate.search_m2 for track in tracks])
    return Ranges(length(sight_m), np.sqrt(variance_along(unit(sight_m), search_m2)))


def add_ray(track: Track, ray: Floats, stamp_ns: int) -> None:
    if abs(stamp_ns - track.ray_ns) >= PERIOD_NS:
        worth = 1 - 0.99 * Rays.of(track.rays).cut
        track.rays, track.ray_ns = remember(track.rays, ray, tuning.RAYS, worth), stamp_ns


def add_echo(track: Track, echo: Floats, stamp_ns: int) -> bool:
    if is_kept := stamp_ns - track.echo_ns >= PERIOD_NS:
        track.echoes, track.echo_ns = remember(track.echoes, echo, tuning.ECHOES), stamp_ns
    return is_kept


def add_pairings(tracks: Sequence[Track], pairings: Pairings, stamp_ns: int) -> None:
    for row in np.flatnonzero(np.isfinite(pairings.echoes).all(axis=1)).tolist():
        track = tracks[row]
        track.rivals_m = (*track.rivals_m, float(pairings.rival_m[row]))[-tuning.MIN_RAYS :]
        # Where the pings themselves reach the track, this echo would be a staler copy of theirs.
        if track.sonar.seen_ns < stamp_ns - tuning.PING_REACH_S * NS_PER_S:
            add_echo(track, pairings.echoes[row], stamp_ns)


def note_guesses(tracks: Sequence[Track], detections: Detections) -> None:
    drift_m = detections.viewpoint.drift_m
    for track, guess in zip(tracks, _guesses(detections), strict=True):
        if detections.sensor == "camera" or not len(track.rays):
            track.guess = guess
        if drift_m > track.estimate.drift_m:
            track.estimate = track.estimate._replace(drift_m=drift_m)


def note_sightings(tracks: Sequence[Track], detections: Detections) -> None:
    """To be called once the positions are up to date."""
    viewpoint, sensor = detections.viewpoint, detections.sensor
    positions_m = np.reshape([track.position_m for track in tracks], (-1, 3))
    ranges_m = length(positions_m - viewpoint.origin_m).tolist()
    bearings = viewpoint.axes(detections.spherical)[:, RANGE]
    in_vehicle_m = apply(invert(viewpoint.world_tform_vehicle), positions_m)
    origin_m = viewpoint.origin_m
    sizes_rad, cut = detections.size_rad.tolist(), detections.cut.tolist()
    for row, (track, instance) in enumerate(zip(tracks, detections.instances, strict=True)):
        evidence, size_m = track.evidence(sensor), sizes_rad[row] * ranges_m[row]
        evidence.stamps_ns.append(viewpoint.stamp_ns)
        evidence.sighting = Sighting(detections.header_ns, instance.id, instance.region.box)
        # A range that was only guessed is not one at which the sensor is known to see.
        was_measured = track.estimate.measured or sensor == "sonar"
        evidence.farthest_m = max(evidence.farthest_m * was_measured, ranges_m[row])
        if cut[row] and evidence.outline:
            seen_from_m = float(length(track.position_m - evidence.outline.origin_m))
            evidence.size_m = evidence.outline.size_rad * seen_from_m
        if not (cut[row] and size_m < evidence.size_m):
            evidence.outline = Outline(
                origin_m, detections.spans[row], sizes_rad[row], not cut[row]
            )
            evidence.size_m = size_m
        if viewpoint.stamp_ns >= track.last_seen.stamp_ns:
            track.last_seen = LastSeen(
                viewpoint.stamp_ns, origin_m, bearings[row], in_vehicle_m[row]
            )


def update_shapes(
    tracks: Sequence[Track], keyframe: Keyframe, seabed: Seabed | None, up: Floats
) -> None:
    """Measures the litter that has been seen whole, and finds the grip where the view is best."""
    detections = keyframe.detections
    rows = [
        row
        for row, track in enumerate(tracks)
        if track.estimate.ranged
        and (track.camera.sure or (len(track.rays) > 1 and track.camera.votes))
        and track.state is not State.COLLECTED
        and not Rays.of(track.rays).cut.all()
    ]
    if not rows:
        return
    positions_m = np.array([tracks[row].position_m for row in rows])
    ups = seabed.normals(positions_m) * up[2] if seabed else np.tile(up, (len(rows), 1))
    measure_shapes([tracks[row] for row in rows], ups)

    sight_m = positions_m - detections.viewpoint.origin_m
    range_m = length(sight_m).clip(0.05)
    steepness = np.abs(dot(sight_m, ups)) / range_m
    qualities = (0.2 + steepness) / range_m
    views = [
        (row, one) for row, one in zip(rows, qualities, strict=True) if not detections.cut[row]
    ]
    for row, _ in views:
        tracks[row].grip_quality *= tuning.GRIP_MEMORY
    # Those that gain most go first, and the rest wait for the next keyframe.
    views.sort(key=lambda view: (tracks[view[0]].grip_quality / view[1], -view[1]))
    for row, quality in views[: tuning.GRIPS_PER_KEYFRAME]:
        if quality > tracks[row].grip_quality:
            tracks[row].strand = find_strand(detections.instances[row].region, keyframe.frustum)
            tracks[row].grip_quality = float(quality)
            tracks[row].grip_steepness = steepness[rows.index(row)]


def _guesses(detections: Detections) -> list[Guess]:
    axis, spherical = GUESSED[detections.sensor], detections.spherical
    sigma_m = (detections.sigma * metres_per_unit(spherical))[:, axis]
    viewpoint, ranged = detections.viewpoint, detections.ranged.tolist()
    columns = viewpoint.to_world(spherical), viewpoint.axes(spherical)[:, axis], sigma_m, ranged
    return [Guess(*row) for row in zip(*columns, strict=True)]
