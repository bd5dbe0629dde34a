"""A trial's figures. Every target that was ever published counts, and each weighs the same."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields

import numpy as np

from litter_lab.evaluation.targets import COUNTED
from litter_lab.simulator.bodies import Body
from litter_lab.simulator.dive import Dive
from litter_lab.trials.inputs import CAMERA, TimedInput
from litter_lab.trials.listings import Listing, count_id_switches, fish_behind, follow_targets
from litter_perception.fusion.target import TargetList
from litter_perception.segmentation import Handling

HAZARDS = ("rope", "chain")
MIN_KEYFRAMES = 3
"""A body that fewer keyframes show is not expected."""


@dataclass
class Scores:
    """A list has a value for each target, piece of litter or fish. Adding pools dives."""

    right: list[bool] = field(default_factory=list)
    found: list[bool] = field(default_factory=list)
    fish_collected: list[bool] = field(default_factory=list)
    error_m: list[float] = field(default_factory=list)
    covered_in_view: list[float] = field(default_factory=list)
    covered_later: list[float] = field(default_factory=list)
    has_grasp: list[bool] = field(default_factory=list)
    grasps_hold: list[float] = field(default_factory=list)
    id_switches: int = 0
    false_hazards: int = 0
    minutes: float = 0.0

    def __add__(self, other: "Scores") -> "Scores":
        return Scores(*(getattr(self, one.name) + getattr(other, one.name) for one in fields(self)))


def bodies_shown(dive: Dive, rendered: Iterable[TimedInput]) -> list[Body]:
    keyframes = (one.content for one in rendered if one.name == CAMERA)
    counts = Counter(instance.id for masks in keyframes for instance in masks.instances)
    return [body for body in dive.scene.bodies if counts[body.id] >= MIN_KEYFRAMES]


def score_dive(
    dive: Dive, lists: Sequence[TargetList], shown: Sequence[Body], sonar_alone: bool = False
) -> Scores:
    """Whatever the sonar alone sees is `inspect`, which then stands in for `collect`."""
    scored: Handling = "inspect" if sonar_alone else "collect"

    def fits(listing: Listing) -> bool:
        if listing.body is None:
            return False
        return sonar_alone or (listing.handling == "hazard") == (listing.body.kind in HAZARDS)

    listings = follow_targets(dive, lists, (scored,) if sonar_alone else COUNTED)
    found = {listing.body for listing in listings if fits(listing)}
    if swaying := {body for body in shown if body.is_litter and body.motion}:
        # Litter that moves is rightly not `collect`, so it need only be listed.
        found |= swaying & {one.body for one in follow_targets(dive, lists, ("inspect",))}
    scores = Scores(
        found=[body in found for body in shown if body.is_litter],
        id_switches=count_id_switches(listings),
        false_hazards=sum(one.handling == "hazard" and not fits(one) for one in listings),
        minutes=dive.settings.duration_s / 60,
    )
    fish = set()
    for listing in listings:
        _score_position(listing, scores)
        if listing.handling == scored:
            scores.right.append(fits(listing) and not listing.strayed)
            _score_grasps(listing, scores)
            if listing.body is None:
                fish.add(fish_behind(dive, listing))
    scores.fish_collected = [body in fish for body in shown if body.kind == "fish"]
    return scores


def _score_position(listing: Listing, scores: Scores) -> None:
    in_view = [entry.match for entry in listing.entries if entry.match and entry.in_view]
    later = [entry.match for entry in listing.entries if entry.match and not entry.in_view]
    if in_view:
        scores.error_m.append(in_view[-1].error_m)
        scores.covered_in_view.append(float(np.mean([match.covered for match in in_view])))
    if later:
        scores.covered_later.append(float(np.mean([match.covered for match in later])))


def _score_grasps(listing: Listing, scores: Scores) -> None:
    in_view = [entry for entry in listing.entries if entry.in_view] or listing.entries
    scores.has_grasp.append(in_view[-1].target.grasp is not None)
    if tried := [entry.grasp == "holds" for entry in in_view if entry.grasp]:
        scores.grasps_hold.append(float(np.mean(tried)))
