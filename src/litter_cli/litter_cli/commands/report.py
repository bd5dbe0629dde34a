"""`litter report`"""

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
from litter_cli.options import Assignments, Out, Overwrite, files_read, recorded_settings
from litter_lab.results import results_folder


def command(
    recording: Annotated[
        Path, typer.Argument(help="The folder of `record:=DIR`, or a bag of inputs and outputs.")
    ],
    out: Out,
    assignments: Assignments = None,
    origin: Origin = None,
    heading: Heading = None,
    origin_depth: OriginDepth = 0.0,
    categories: Categories = None,
    truth: Truth = None,
    video: Video = True,
    overwrite: Overwrite = False,
) -> None:
    """Make the report, video and targets.csv of a live run that was recorded. Runs no model."""
    from litter_lab.replay.recorded import report_recorded
    from litter_perception.configuration import load_configuration

    configuration = load_configuration([*recorded_settings(recording), *(assignments or ())])
    options = survey_options(origin, heading, origin_depth, categories)
    inputs = files_read(assignments, recording, truth, categories)
    with results_folder(out, overwrite=overwrite, reading=inputs) as folder:
        result = report_recorded(
            recording, folder, configuration, truth=truth, video=video, options=options
        )
    print_dive(result, out)
