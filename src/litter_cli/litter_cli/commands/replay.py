"""`litter replay`"""

import os
from pathlib import Path
from typing import Annotated

import typer

from litter_cli.dives import (
    Categories,
    Heading,
    Origin,
    OriginDepth,
    Truth,
    Video,
    print_dive,
    survey_options,
)
from litter_cli.options import INTERRUPTED_STATUS, Out, Overwrite, files_read
from litter_lab.results import results_folder


def command(
    recording: Annotated[
        Path, typer.Argument(help="A video, or a ROS 2 or ROS 1 bag: its folder, or one file.")
    ],
    out: Out,
    more: Annotated[
        list[str] | None,
        typer.Argument(
            help="The videos that follow it, and launch arguments or `node.setting:=value`.",
            metavar="[VIDEO]... [NAME:=VALUE]...",
        ),
    ] = None,
    start: Annotated[float, typer.Option(min=0, help="Seconds in to begin at.")] = 0.0,
    end: Annotated[float | None, typer.Option(help="Seconds in to stop at.")] = None,
    stride: Annotated[int, typer.Option(min=1, help="Take every Nth frame and ping.")] = 1,
    origin: Origin = None,
    heading: Heading = None,
    origin_depth: OriginDepth = 0.0,
    categories: Categories = None,
    truth: Truth = None,
    video: Video = True,
    overwrite: Overwrite = False,
) -> None:
    """Find and count the litter in a video or a bag: report, targets.csv, video and result bag."""
    from litter_lab.recordings.video import VIDEO_SUFFIXES
    from litter_lab.replay.feed import Excerpt
    from litter_lab.replay.run import replay
    from litter_perception.configuration import load_configuration

    paths, assignments = [recording], []
    for word in more or ():
        names_file = os.path.lexists(word) or word.lower().endswith(VIDEO_SUFFIXES)
        if names_file and ":=" not in word:
            paths.append(Path(word))
        else:
            assignments.append(word)
    configuration, excerpt = load_configuration(assignments), Excerpt(start, end, stride)
    options = survey_options(origin, heading, origin_depth, categories)
    inputs = files_read(assignments, *paths, truth, categories)
    with results_folder(out, overwrite=overwrite, reading=inputs) as folder:
        result = replay(
            paths, folder, configuration, excerpt=excerpt, truth=truth, video=video, options=options
        )
    print_dive(result, out)
    if result.partial:
        raise typer.Exit(INTERRUPTED_STATUS)
