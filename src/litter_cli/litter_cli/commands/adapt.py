"""`litter adapt`"""

from pathlib import Path
from typing import Annotated

import typer

from litter_cli import learning_options as learning
from litter_cli.options import Out, Overwrite, SensorChoice, Topic, files_read
from litter_perception.errors import InputError


def command(
    out: Out,
    data: Annotated[
        Path | None, typer.Argument(help="COCO with masks or boxes, or images/ beside masks/.")
    ] = None,
    sensor: learning.Sensor = SensorChoice.CAMERA,
    split: Annotated[str | None, typer.Option(help="Which part of DATA, if it has splits.")] = None,
    clean: learning.Clean = None,
    litter: Annotated[
        Path | None,
        typer.Option(help="Labelled litter to transplant onto your frames, such as TACO's."),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option("--from", help="By default taco, or debris for sonar.", metavar="MODEL"),
    ] = None,
    compare: Annotated[
        str | None,
        typer.Option(help="The camera model to show as 'before', if not --from.", metavar="MODEL"),
    ] = None,
    class_map: learning.ClassMap = "",
    topic: Topic = None,
    profile: learning.Profile = "generic",
    changes: learning.Changes = None,
    device: learning.Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Learn your own site from a few labelled frames or pings, and from clean recordings."""
    from litter_lab.adaptation.camera import Adapter, Site
    from litter_lab.adaptation.sonar import adapt_sonar
    from litter_lab.datasets.load import load_dataset
    from litter_lab.datasets.taco import training_part
    from litter_lab.results import results_folder
    from litter_lab.training.camera.recipes import HeadRecipe
    from litter_perception.camera.settings import CameraSettings
    from litter_perception.camera.trained.config import ADAPT_BASE
    from litter_perception.sonar.settings import SHIPPED_MODEL, SonarSettings

    labelled = load_dataset(data if split else training_part(data), split) if data else None
    inputs = files_read(None, data, litter, learning.model_path(start), *(clean or ()))
    with results_folder(out, overwrite=overwrite, reading=inputs) as folder:
        if sensor is SensorChoice.CAMERA:
            recipe = HeadRecipe().changed(changes or ())
            adapter = Adapter(start or ADAPT_BASE, CameraSettings.parse({"device": device}), recipe)
            borrowed = load_dataset(training_part(litter)) if litter else None
            site = Site.load(labelled, clean or (), borrowed, adapter.runtime, class_map, topic)
            outcome = adapter.adapt(site, folder, compare)
        elif labelled and not litter and not compare:
            values = {"model": start or SHIPPED_MODEL, "profile": profile, "device": device}
            settings = SonarSettings.parse(values)
            outcome = adapt_sonar(
                labelled, clean or (), settings, folder, class_map, topic, changes or ()
            )
        else:
            raise InputError(
                "--sensor sonar needs labelled DATA, and takes no --litter or --compare"
            )
    arguments = f"{sensor.value}_model:={out.resolve()}"
    if sensor is SensorChoice.SONAR:
        # A camera model's folder holds its threshold; the sonar's is a setting of the node.
        arguments += f" sonar_segmenter.threshold:={outcome.threshold}"
    print(f"{outcome}\nRun it with {arguments}")
