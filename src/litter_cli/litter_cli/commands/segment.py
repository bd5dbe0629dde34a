"""`litter segment`"""

from pathlib import Path
from typing import Annotated

import typer

from litter_cli import options
from litter_cli.learning_options import LabelFormat
from litter_lab.results import results_folder


def command(
    path: Annotated[
        Path, typer.Argument(help="An image, a folder, a video, a sonar's log or a bag.")
    ],
    out: options.Out,
    assignments: options.Assignments = None,
    sensor: Annotated[
        options.SensorChoice, typer.Option(help="What took the pictures.")
    ] = options.SensorChoice.CAMERA,
    model: options.Model = None,
    prompts: options.Prompts = None,
    topic: options.Topic = None,
    sequence: Annotated[
        bool, typer.Option("--sequence", help="A folder's images are frames of one video.")
    ] = False,
    start: Annotated[float, typer.Option(min=0, help="Seconds into it to begin at.")] = 0.0,
    end: Annotated[float | None, typer.Option(help="Seconds into it to stop at.")] = None,
    stride: Annotated[int, typer.Option(min=1, help="Take every Nth frame or picture.")] = 1,
    label_format: Annotated[
        LabelFormat, typer.Option("--format", help="yolo adds images/, labels/ and data.yaml.")
    ] = LabelFormat.COCO,
    overlays: Annotated[bool, typer.Option(help="Draw each result on its picture.")] = True,
    overwrite: options.Overwrite = False,
) -> None:
    """Segment pictures or pings: class masks, COCO detections and overlays."""
    from litter_lab.progress import progress
    from litter_lab.recordings.sources import Excerpt
    from litter_lab.segmenting.output import SegmentOutput
    from litter_lab.segmenting.stages import load_stage, open_source, picture_of
    from litter_perception.configuration import load_configuration

    assignments = options.stage_assignments(sensor.value, assignments, model, prompts, topic)
    configuration, inputs = load_configuration(assignments), options.files_read(assignments, path)
    source = open_source(path, sensor.value, configuration, sequence=sequence)
    source.narrow(Excerpt(start, end, stride))
    with results_folder(out, overwrite=overwrite, reading=inputs) as folder:
        stage = load_stage(sensor.value, configuration, sequence=source.is_sequence)
        output = SegmentOutput(
            folder,
            is_sonar=sensor.value == "sonar",
            overlays=overlays,
            yolo=label_format is LabelFormat.YOLO,
        )
        for stem, name, item in progress(source, "Segmenting", source.count):
            output.add(stem, name, picture_of(item), stage(item))
        output.finish()
    skipped = f", {source.rejected.total()} skipped" if source.rejected else ""
    print(f"{len(output.annotations)} detections in {len(output.images)} frames{skipped}: {out}")
