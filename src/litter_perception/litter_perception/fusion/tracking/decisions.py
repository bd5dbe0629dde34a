"""What a pilot's or a planner's word does to a track."""

from collections.abc import Mapping
from typing import get_args

import numpy as np

from litter_perception.errors import InputError
from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.viewpoint import length
from litter_perception.fusion.target import Action, Target
from litter_perception.fusion.tracking.lifecycle import Lifecycle
from litter_perception.fusion.tracking.track import Track, Verdict
from litter_perception.labels import leader

MAX_LABEL_LENGTH = 100
SAME_PLACE_M = 0.3


def find_by_id(lifecycle: Lifecycle, target_id: int) -> Track:
    """An id that was merged stands for the one that it went into."""
    found_id = target_id
    while found_id in lifecycle.merged_into:
        found_id = lifecycle.merged_into[found_id]
    if found_id not in lifecycle.by_id:
        raise InputError(f"there is no target {target_id}")
    return lifecycle.by_id[found_id]


def find_by_place(lifecycle: Lifecycle, target: Target) -> Track:
    """The track that another run knew as this target."""
    if target.range_known:
        tracks = lifecycle.store.near(target.position_m, SAME_PLACE_M)
    else:
        tracks = lifecycle.store.near(target.bearing_origin_m, 2 * tuning.PLACEHOLDER_RANGE_M)
    tracks = [track for track in tracks if track.camera.votes or track.sonar.votes]
    gaps_m = np.reshape([track.position_m for track in tracks], (-1, 3))
    if target.range_known:
        gaps_m = gaps_m - target.position_m
    else:
        gaps_m = np.cross(gaps_m - target.bearing_origin_m, target.bearing)
    if not tracks or length(gaps_m).min() > SAME_PLACE_M:
        raise InputError(f"nothing is tracked where target {target.id} ({target.label}) was")
    return tracks[int(length(gaps_m).argmin())]


def decide(track: Track, action: Action, label: str, lifecycle: Lifecycle) -> None:
    verdict, label = track.verdict, label.strip()
    match action:
        case "confirm":
            mark = None if verdict.mark == "rejected" else verdict.mark
            verdict = verdict._replace(approved=True, mark=mark)
        case "reject":
            verdict = verdict._replace(approved=False, mark="rejected")
        case "relabel" if 0 < len(label) <= MAX_LABEL_LENGTH and label.isprintable():
            verdict = verdict._replace(label=label)
        case "relabel":
            raise InputError(f"expected a label of 1 to {MAX_LABEL_LENGTH} characters on one line")
        case "collected" | "ignored":
            verdict = verdict._replace(mark=action)
        case "undo" if track.verdicts:
            track.verdicts.pop()
            verdict = track.verdict
            if track.opinion.pointed_out and not track.verdicts:
                track.opinion.pointed_out, track.camera.sure = False, track.opinion.steady
        case "undo":
            raise InputError(f"nothing has been decided about target {track.id}")
        case _:
            raise InputError(f"the action is '{action}'; expected one of {get_args(Action)}")
    if verdict != track.verdict:
        track.verdicts.append(verdict)
    track.opinion.unlike_mark = 0
    lifecycle.settle(track, "" if verdict.mark else f"a pilot decided: {action}")


def point_out(track: Track, label: str, lifecycle: Lifecycle) -> None:
    """A pilot has pointed at the object, which the model may never find by itself."""
    if track.verdict.mark in ("collected", "ignored"):
        lifecycle.start_anew(track)
    track.opinion.pointed_out = track.camera.sure = True
    differs = track.camera.label not in ("", label)
    track.verdicts.append(Verdict(True, label if differs else track.verdict.label))


def check_likeness(track: Track, labels: Mapping[str, float], lifecycle: Lifecycle) -> None:
    """A decision is about one object, and must not pass to another that shows in its place."""
    if not track.verdicts or not labels or not track.camera.votes:
        return
    opinion, label = track.opinion, leader(labels)
    opinion.decided_on = opinion.decided_on or frozenset(
        name
        for name, count in track.camera.votes.items()
        if count > tuning.ALIKE_LABEL_SHARE * sum(track.camera.votes.values())
    )
    is_alike = label in opinion.decided_on or label == track.verdict.label
    # A model that changes its mind must not undo a pilot's word that kept the gripper away.
    if track.verdict.mark == "rejected":
        is_alike |= lifecycle.meaning(label) != "hazard"
    elif track.verdict.label:
        is_alike |= lifecycle.meaning(track.verdict.label) != "litter"
    opinion.unlike_mark = 0 if is_alike else opinion.unlike_mark + 1
    if opinion.unlike_mark >= tuning.STRANGER_LOOKS:
        lifecycle.start_anew(track)


def would_hide_hazard(keeper: Track, other: Track, lifecycle: Lifecycle) -> bool:
    """A mark on a mere echo must not pass to the rope that the camera then finds there."""
    is_marked_echo = other.verdict.mark is not None and not other.camera.hits
    return is_marked_echo and lifecycle.meaning(keeper.camera.label) == "hazard"


def withdraw_approval(track: Track) -> None:
    track.verdicts = [verdict._replace(approved=False) for verdict in track.verdicts]
