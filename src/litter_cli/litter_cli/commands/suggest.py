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
    label_format: learning.Format = learning.LabelFormat.COCO,
    topic: Topic = None,
    profile: learning.Profile = "generic",
    device: learning.Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Export evenly spaced frames or pings with a model's labels, for you to correct."""
    from litter_lab.adaptation.suggest import Picker
    from litter_lab.results import results_folder
    from litter_perception.camera.settings import CameraSettings
    from litter_perception.sonar.settings import SonarSettings

    values = {"device": device} | ({"model": model} if model else {})
    with results_folder(out, overwrite=overwrite, reading=recording) as folder:
        if sensor is SensorChoice.CAMERA:
            picker = Picker.of_camera(recording, topic, CameraSettings.parse(values))
        else:
            settings = SonarSettings.parse(values | {"profile": profile})
            picker = Picker.of_sonar(recording, topic, settings)
        written, labels_file = picker.export(count, folder, label_format.value)
    print(f"Wrote {written} model-labelled pictures; correct {out / labels_file}, then adapt.")
