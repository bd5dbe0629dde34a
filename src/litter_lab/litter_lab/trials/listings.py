"""Follows each target through the published lists, beside the truth of the same moment."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np

from litter_lab.evaluation.targets import COUNTED, Match, TruthObject, score_targets
from litter_lab.simulator.bodies import Body
from litter_lab.simulator.dive import Dive
from litter_lab.simulator.poses import transform
from litter_lab.trials.fuse import LIST_PERIOD_S
from litter_lab.trials.grasps import GraspResult, try_grasp
from litter_perception.fusion.target import Target, TargetList
from litter_perception.segmentation import Handling

IN_VIEW_S = 2.0
"""A target counts as in view for this long after its last look, of which the delay takes half."""
ASTRAY_S = 2.0
"""A target that is listed for longer than this in all with no object of its own is false."""
FISH_RADIUS_M = 0.2


@dataclass(frozen=True, eq=False)
class Entry:
    """A target in one list."""

    time_s: float
    target: Target
    in_view: bool
    body: Body | None
    """The litter that it stands for; no other target of the list does."""
    match: Match | None
    grasp: GraspResult | None
    """Tried only for `collect` in view, since a planner looks before it grasps."""


@dataclass(eq=False)
class Listing:
    """All the lists in which one target had one handling."""

    target_id: int
    handling: Handling
    entries: list[Entry] = field(default_factory=list)

    @property
    def body(self) -> Body | None:
        """The litter that it stood for most often."""
        return Counter(entry.body for entry in self.entries).most_common(1)[0][0]

    @property
    def strayed(self) -> bool:
        return LIST_PERIOD_S * sum(entry.body is None for entry in self.entries) > ASTRAY_S


def follow_targets(
    dive: Dive, lists: Iterable[TargetList], handlings: Collection[str] = COUNTED
) -> list[Listing]:
    """The truth is where litter is in `odom` at each list's stamp, which drift and fixes move."""
    litter = [body for body in dive.scene.bodies if body.is_litter]
    listings: dict[tuple[int, Handling], Listing] = {}
    for published in lists:
        time_s = dive.time_s(published.stamp_ns)
        targets = [target for target in published.targets if target.handling in handlings]
        in_world_m = np.reshape([body.world_tform_body(time_s)[:3, 3] for body in litter], (-1, 3))
        places_m = transform(dive.odom_tform_world(time_s), in_world_m)
        truth = [
            TruthObject(str(body.id), body.kind, place_m)
            for body, place_m in zip(litter, places_m, strict=True)
        ]
        matches = {one.target.id: one for one in score_targets(targets, truth, handlings).matches}
        for target in targets:
            key = target.id, target.handling
            entry = _entry(dive, time_s, target, matches.get(target.id))
            listings.setdefault(key, Listing(*key)).entries.append(entry)
    return list(listings.values())


def _entry(dive: Dive, time_s: float, target: Target, match: Match | None) -> Entry:
    in_view = time_s - dive.time_s(target.last_seen_ns) <= IN_VIEW_S
    body = dive.scene.body(int(match.truth.id)) if match else None
    grasp: GraspResult | None = None
    if target.grasp and target.handling == "collect" and in_view:
        grasp = try_grasp(target.grasp, dive, body, time_s) if body else "off the object"
    return Entry(time_s, target, in_view, body, match, grasp)


def count_id_switches(listings: Iterable[Listing]) -> int:
    """How often a piece of litter in view has another id than the last time."""
    entries = [entry for listing in listings for entry in listing.entries if entry.in_view]
    ids: dict[Body, int] = {}
    switches = 0
    for entry in sorted(entries, key=lambda entry: entry.time_s):
        if entry.body:
            switches += ids.get(entry.body, entry.target.id) != entry.target.id
            ids[entry.body] = entry.target.id
    return switches


def fish_behind(dive: Dive, listing: Listing) -> Body | None:
    """The fish on a false target's first line of sight; its range may be quite wrong."""
    target = listing.entries[0].target
    time_s = dive.time_s(target.last_seen_ns)

    def off_line_m(fish: Body) -> float:
        offset_m = dive.odom_tform_body(fish, time_s)[:3, 3] - target.bearing_origin_m
        along_m = max(float(offset_m @ target.bearing), 0.0)
        return float(np.linalg.norm(offset_m - along_m * target.bearing))

    fish = (body for body in dive.scene.bodies if body.kind == "fish")
    nearest = min(fish, key=off_line_m, default=None)
    return nearest if nearest and off_line_m(nearest) <= FISH_RADIUS_M else None
