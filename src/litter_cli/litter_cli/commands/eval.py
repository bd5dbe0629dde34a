"""`litter eval`"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from litter_cli import options
from litter_cli.learning_options import LitterClasses
from litter_lab.results import results_folder

BELOW_THRESHOLD_STATUS = 3


def command(
    data: Annotated[
        Path,
        typer.Argument(
            help="COCO or YOLO labels, a data set's folder, raw and reference pairs, a recording, "
            "or the --out of an earlier run."
        ),
    ],
    assignments: options.Assignments = None,
    split: Annotated[str | None, typer.Option(help="Such as test, or paper_split/test.")] = None,
    sensor: Annotated[
        options.SensorChoice | None, typer.Option(help="The camera, except for the fls set.")
    ] = None,
    model: options.Model = None,
    prompts: options.Prompts = None,
    topic: options.Topic = None,
    labels: Annotated[
        Path | None, typer.Option(help="COCO or masks for some frames of a recording.")
    ] = None,
    truth: Annotated[Path | None, typer.Option(help="A truth.csv to score targets by.")] = None,
    recorded: Annotated[
        bool, typer.Option("--recorded", help="Score what the bag's live run published.")
    ] = False,
    stride: Annotated[int, typer.Option(min=1, help="Score every Nth labelled frame.")] = 1,
    class_map: Annotated[
        Path | None, typer.Option(help="A CSV of the model's classes and the labels' for them.")
    ] = None,
    litter_classes: LitterClasses = "",
    sweep: Annotated[
        bool, typer.Option("--sweep", help="Try the area and overlap thresholds of `paper`.")
    ] = False,
    against: Annotated[
        Path | None, typer.Option(help="The --out of another run, to show beside this one.")
    ] = None,
    require: Annotated[
        list[str] | None, typer.Option(help="Exit with 3 unless this holds, as in 'miou>=0.7'.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write the scores and a report here.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Score a model against labels, or a dive's targets against the truth."""
    from litter_cli.scoresheets import print_scoresheets
    from litter_lab.eval_runs.request import Request
    from litter_lab.evaluation.scoresheet import Requirement, Scoresheet
    from litter_perception.configuration import load_configuration

    requirements = [Requirement.parse(text) for text in require or ()]
    earlier = {str(against): Scoresheet.read(against)} if against else {}
    request = Request(
        data, split, labels, truth, recorded, stride, class_map, sweep, litter_classes
    )
    subject = request.subject(sensor.value if sensor else None)
    assignments = options.stage_assignments(subject, assignments, model, prompts, topic)
    as_recorded = options.recorded_settings(data) if recorded else []
    configuration = load_configuration([*as_recorded, *assignments])
    inputs = options.files_read(assignments, data, labels, truth, class_map, against)
    place = (
        results_folder(out, overwrite=overwrite, reading=inputs) if out else TemporaryDirectory()
    )
    with place as folder:
        sheet = request.run(subject, configuration, Path(folder))
        sheet.write(Path(folder))
    name = str(out or (data if request.is_scored() else "this run"))
    print_scoresheets(earlier | {name: sheet})
    if failures := [failure for one in requirements if (failure := one.failure(sheet))]:
        print(*(f"litter: {failure}" for failure in failures), sep="\n", file=sys.stderr)
        raise typer.Exit(BELOW_THRESHOLD_STATUS)
