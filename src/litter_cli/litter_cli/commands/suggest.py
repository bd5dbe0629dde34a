"""`litter suggest`"""

from pathlib import Path
from typing import Annotated

import typer

from litter_cli import learning_options as learning
from litter_cli.options import Overwrite, SensorChoice, Topic


def command(
    recording: Annotated[Path, typer.Argument(help="An image folder, video, .aris file or bag.")],
    out: Annotated[Path, typer.Option(help="The folder to write.", metavar="DIR")] = Path(
        "to-label"
    ),
    count: Annotated[int, typer.Option(help="How many to pick.", min=1, max=2000)] = 30,
    sensor: learning.Sensor = SensorChoice.CAMERA,
    model: Annotated[
        str | None, typer.Option(help="What labels them; by default, what the launch file runs.")
    ] = None,
    topic: Topic = None,
    profile: learning.Profile = "generic",
    device: learning.Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Pick the frames or pings most worth labelling, and export them model-labelled as COCO."""
    from litter_lab.adaptation.export import Survey
    from litter_lab.datasets.coco_writer import LABELS_FILE
    from litter_lab.results import results_folder
    from litter_perception.camera.settings import CameraSettings
    from litter_perception.sonar.settings import SonarSettings

    values = {"device": device} | ({"model": model} if model else {})
    with results_folder(out, overwrite=overwrite, reading=recording) as folder:
        if sensor is SensorChoice.CAMERA:
            survey = Survey.of_camera(recording, topic, CameraSettings.parse(values))
        else:
            settings = SonarSettings.parse(values | {"profile": profile})
            survey = Survey.of_sonar(recording, topic, settings)
        written = survey.export(count, folder)
    print(f"Wrote {written} model-labelled pictures; correct {out / LABELS_FILE}, then adapt.")
