"""What the commands that sum up a dive share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from litter_lab.reports.dive import Dive

Truth = Annotated[
    Path | None, typer.Option(help="A CSV of `id,label,x,y,z` to score against.", metavar="FILE")
]
Video = Annotated[bool, typer.Option(help="Write dive.mp4.")]


def print_dive(dive: "Dive", out: Path) -> None:
    for notice in dive.notices:
        typer.echo(notice, err=True)
    for sensor, timeline in dive.story.timelines.items():
        typer.echo(f"{sensor}: {timeline.segmented} of {timeline.received} segmented")
    typer.echo(f"targets: {len(dive.standing)}")
    if scores := dive.scores:
        typer.echo(
            f"recall {scores.recall:.2f}, precision {scores.precision:.2f}, "
            f"median error {scores.median_error_m:.3f} m"
        )
    typer.echo(f"Open {out / 'report.html'}.")
