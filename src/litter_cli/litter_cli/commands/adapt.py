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
        Path | None,
        typer.Argument(help="A reviewed result, COCO or YOLO labels, or images/ beside masks/."),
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
        typer.Option(
            help="The camera model that you run now; by default --from's, or zero_shot.",
            metavar="MODEL",
        ),
    ] = None,
    class_map: learning.ClassMap = "",
    litter_classes: learning.LitterClasses = "",
    topic: Topic = None,
    profile: learning.Profile = "generic",
    changes: learning.Changes = None,
    device: learning.Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Learn your own site from a few labelled frames or pings, and from clean recordings."""
    from litter_lab.adaptation.camera import Adapter
    from litter_lab.adaptation.reviewed import load_reviewed
    from litter_lab.adaptation.site import Site
    from litter_lab.adaptation.sonar import adapt_sonar
    from litter_lab.datasets.load import load_dataset
    from litter_lab.datasets.splits import load_training
    from litter_lab.provenance import RUN_FILE
    from litter_lab.results import results_folder
    from litter_lab.training.camera.recipes import HeadRecipe
    from litter_lab.training.recipe import parse_changes
    from litter_perception.camera.settings import CameraSettings
    from litter_perception.camera.trained.config import ADAPT_BASE
    from litter_perception.sonar.settings import SHIPPED_MODEL, SonarSettings

    labelled = None
    if data and sensor is SensorChoice.CAMERA and (data / RUN_FILE).is_file():
        labelled = load_reviewed(data)
    elif data:
        labelled = load_dataset(data, split) if split else load_training(data)
    inputs = files_read(
        None, data, litter, learning.model_path(start), learning.model_path(compare), *(clean or ())
    )
    with results_folder(out, overwrite=overwrite, reading=inputs) as folder:
        if sensor is SensorChoice.CAMERA:
            recipe = HeadRecipe().changed(**parse_changes(changes or ()))
            # Whoever adapts a model of their own again runs that one now.
            rival = compare or (start if start != ADAPT_BASE else None)
            camera = CameraSettings.parse({"device": device} | ({"model": rival} if rival else {}))
            adapter = Adapter(start or ADAPT_BASE, camera, recipe)
            borrowed = load_training(litter) if litter else None
            site = Site.load(
                labelled, clean or (), borrowed, adapter.runtime, class_map, topic, litter_classes
            )
            outcome = adapter.adapt(site, folder)
        elif (labelled or clean) and not (litter or compare or litter_classes):
            values = {"model": start or SHIPPED_MODEL, "profile": profile, "device": device}
            settings = SonarSettings.parse(values)
            outcome = adapt_sonar(
                labelled, clean or (), settings, folder, class_map, topic, changes or ()
            )
        else:
            raise InputError(
                "--sensor sonar needs labelled DATA or --clean, "
                "and takes no --litter, --compare or --litter-classes"
            )
    arguments = f"{sensor.value}_model:={out.resolve()}"
    if sensor is SensorChoice.SONAR:
        # A camera model's folder holds its threshold; the sonar's is a setting of the node.
        arguments += f" sonar_segmenter.threshold:={outcome.threshold}"
    print(f"{outcome}\nRun it with {arguments}")
