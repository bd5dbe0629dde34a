"""The files that sum up a dive: `targets.csv`, `run.json` and `report.html`."""

import json
from collections.abc import Mapping
from pathlib import Path

from litter_lab.replay.feed import Rejections
from litter_lab.replay.provenance import RUN_FILE
from litter_lab.replay.targets_csv import write_targets_csv
from litter_lab.reports.dive import Dive, Story, write_dive_report

PARTIAL_FILE = "PARTIAL"
NOTABLE_SHARE = 0.2


def list_notices(story: Story, topics: Mapping[str, str], rejections: Rejections) -> list[str]:
    notices = [
        f"{topics[role]}: {count} rejected: {cause}"
        for role, causes in rejections.counts.items()
        for cause, count in causes.most_common()
    ]
    for sensor, timeline in story.timelines.items():
        if (share := timeline.complaint_share) >= NOTABLE_SHARE:
            notices.append(f"{sensor}, for {share:.0%} of the dive: {timeline.complaint}")
        if timeline.segmented and not timeline.looks:
            notices.append(f"{sensor}: no keyframe was finished; the computer was too busy")
    return notices


def write_outcome(folder: Path, dive: Dive) -> None:
    write_targets_csv(folder / "targets.csv", dive.targets, dive.story.frame_id)
    summary = {
        **dive.provenance,
        "partial": dive.partial,
        "notices": dive.notices,
        "messages": {
            sensor: {"received": timeline.received, "segmented": timeline.segmented}
            for sensor, timeline in dive.story.timelines.items()
        },
    }
    (folder / RUN_FILE).write_text(json.dumps(summary, indent=2) + "\n")
    if dive.partial:
        (folder / PARTIAL_FILE).write_text(dive.notices[0] + "\n")
    write_dive_report(folder / "report.html", dive)
