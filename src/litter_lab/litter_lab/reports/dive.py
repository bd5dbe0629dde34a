"""The report of a dive: where the targets are, what they look like, and what happened when."""

import json
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from litter_lab.evaluation.targets import COUNTED, MATCH_M, TargetScores, TruthObject, score_targets
from litter_lab.reports.page import write_page
from litter_lab.reports.plot import Plot
from litter_lab.reports.timeline import Peaks, SensorTimeline, Track
from litter_perception.arrays import Floats
from litter_perception.fusion.target import Target

VIDEO_FILE = "dive.mp4"
GONE = ("lost", "merged")
TIMELINE_SIZE_PX = (1160, 120)


@dataclass
class Story:
    """What was seen on the way. Times are seconds since the recording began."""

    timelines: dict[str, SensorTimeline]
    portraits: dict[tuple[int, str], bytes]
    """JPEGs, by target id and sensor."""
    has_video: bool
    frame_id: str = ""
    start_s: float = 0.0
    end_s: float = 0.0
    track: Track = field(default_factory=Track)
    target_counts: Peaks = field(default_factory=Peaks)
    confirmed_s: dict[int, float] = field(default_factory=dict)
    poster_jpeg: bytes = b""
    """The video's frame with the most in it."""


@dataclass(frozen=True)
class Dive:
    name: str
    targets: tuple[Target, ...]
    """Every target that was ever confirmed, in its final state."""
    story: Story
    notices: list[str]
    """What was lost, rejected or could not be used."""
    provenance: dict[str, Any]
    truth: list[TruthObject] | None = None
    live: bool = False
    partial: bool = False

    @cached_property
    def scores(self) -> TargetScores | None:
        return None if self.truth is None else score_targets(self.targets, self.truth)

    @property
    def standing(self) -> list[Target]:
        """Those that were not later lost, or found to be another target."""
        return [target for target in self.targets if target.status not in GONE]


class Strip(NamedTuple):
    """One chart of the timeline."""

    name: str
    plot: Plot
    lines: list[tuple[int, str]]
    """The number of each line's colour, and its path."""
    gaps_s: list[tuple[float, float]]


def write_dive_report(path: Path, dive: Dive) -> None:
    story = dive.story
    placed = [target for target in dive.standing if target.range_known]
    places_m = [one.position_m[:2] for one in (*placed, *(dive.truth or ()))]
    points_m = np.array([*story.track.points_m, *places_m] or [(0, 0)])
    write_page(
        path,
        "dive.html",
        title=dive.name,
        dive=dive,
        story=story,
        placed=placed,
        rows=sorted(dive.targets, key=lambda target: target.status in GONE),
        scored_handlings=COUNTED,
        match_m=MATCH_M,
        map=Plot.map_of(760, 470, points_m),
        counts=Counter(target.label for target in dive.standing).most_common(),
        handlings=Counter(target.handling for target in dive.standing),
        errors_m={m.target.id: m.error_m for m in dive.scores.matches} if dive.scores else {},
        strips=_strips(dive),
        video_file=VIDEO_FILE,
        provenance=json.dumps(dive.provenance, indent=2, ensure_ascii=False),
    )


def _strips(dive: Dive) -> list[Strip]:
    story = dive.story
    span_s = story.start_s, max(story.end_s, story.start_s + 1)
    colours = {"camera": 0, "sonar": 1}

    def strip(name: str, series: dict[int, Floats], gaps_s: list[tuple[float, float]]) -> Strip:
        peak = max(points[:, 1].max(initial=2) for points in series.values())
        plot = Plot.of(*TIMELINE_SIZE_PX, span_s, (0, peak * 1.05))
        lines = [(colour, plot.line(_broken(points, gaps_s))) for colour, points in series.items()]
        return Strip(name, plot, lines, gaps_s)

    latency = "From stamp to result, ms" if dive.live else "Time to segment, ms"
    return [
        *(
            strip(
                f"Litter seen by the {sensor}",
                {colours[sensor]: timeline.detections.points()},
                timeline.gaps_s(story.end_s),
            )
            for sensor, timeline in story.timelines.items()
        ),
        strip("Targets", {2: story.target_counts.points()}, []),
        strip(
            latency,
            {colours[name]: one.latencies_ms.points() for name, one in story.timelines.items()},
            [],
        ),
    ]


def _broken(points: Floats, gaps_s: list[tuple[float, float]]) -> Floats:
    """A line must not bridge a time in which nothing was seen."""
    middles_s = [(since + until) / 2 for since, until in gaps_s]
    return np.insert(points, np.searchsorted(points[:, 0], middles_s), np.nan, axis=0)
