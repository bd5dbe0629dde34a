"""`litter replay`"""

from pathlib import Path
from typing import Annotated

import typer

from litter_cli.dives import Truth, Video, print_dive
from litter_cli.options import INTERRUPTED_STATUS, Assignments, Out, Overwrite, files_read
from litter_lab.results import results_folder


def command(
    bag: Annotated[Path, typer.Argument(help="A ROS 2 or ROS 1 bag: its folder, or one file.")],
    out: Out,
    assignments: Assignments = None,
    start: Annotated[float, typer.Option(min=0, help="Seconds into the bag to begin at.")] = 0.0,
    end: Annotated[float | None, typer.Option(help="Seconds into the bag to stop at.")] = None,
    stride: Annotated[int, typer.Option(min=1, help="Take every Nth frame and ping.")] = 1,
    truth: Truth = None,
    video: Video = True,
    overwrite: Overwrite = False,
) -> None:
    """Run every frame of a bag through the pipeline: result bag, targets.csv, video and report."""
    from litter_lab.replay.feed import Excerpt
    from litter_lab.replay.run import replay
    from litter_perception.configuration import load_configuration

    configuration, excerpt = load_configuration(assignments), Excerpt(start, end, stride)
    inputs = files_read(assignments, bag, truth)
    with results_folder(out, overwrite=overwrite, reading=inputs) as folder:
        dive = replay(bag, folder, configuration, excerpt=excerpt, truth=truth, video=video)
    print_dive(dive, out)
    if dive.partial:
        raise typer.Exit(INTERRUPTED_STATUS)
