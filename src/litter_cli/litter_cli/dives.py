"""What the commands that sum up a dive share."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from litter_lab.replay.result import ReplayResult, SurveyOptions

Truth = Annotated[
    Path | None, typer.Option(help="A CSV of `id,label,x,y,z` to score against.", metavar="FILE")
]
Video = Annotated[bool, typer.Option(help="Write dive.mp4.")]
Origin = Annotated[
    tuple[float, float] | None,
    typer.Option(help="Where target_frame's origin lies, in degrees.", metavar="LAT LON"),
]
Heading = Annotated[
    float | None, typer.Option(help="The true bearing of target_frame's X axis.", metavar="DEG")
]
OriginDepth = Annotated[
    float, typer.Option(help="How deep target_frame's origin lies.", metavar="M")
]
Categories = Annotated[
    Path | None,
    typer.Option(help="A CSV of `item,code,name` in place of the EU's codes.", metavar="FILE"),
]


def survey_options(
    origin: Origin, heading: Heading, origin_depth: float, categories: Categories
) -> "SurveyOptions":
    from litter_lab.replay.result import SurveyOptions
    from litter_lab.survey.categories import read_categories
    from litter_lab.survey.earth import Site

    return SurveyOptions(Site(origin, heading, origin_depth), read_categories(categories))


def print_dive(result: "ReplayResult", out: Path) -> None:
    survey = result.survey
    for notice in result.notices:
        typer.echo(notice, err=True)
    for sensor, summary in survey.sensors.items():
        typer.echo(f"{sensor}: {summary.segmented} of {summary.received} segmented")
    typer.echo(f"targets: {len(survey.found)}")
    for name, count in Counter(item.name for item in survey.found).most_common():
        typer.echo(f"{count:6} {name}")
    outcomes = Counter(item.outcome for item in survey.items)
    if outcomes["collected"] or outcomes["rejected"]:
        names = "collected", "left behind", "rejected"
        typer.echo(", ".join(f"{name} {outcomes[name]}" for name in names))
    if scores := result.scores:
        typer.echo(
            f"recall {scores.recall:.2f}, precision {scores.precision:.2f}, "
            f"median error {scores.median_error_m:.3f} m"
        )
    typer.echo(f"Open {out / 'report.html'}.")
