"""`litter train camera`"""

from typing import Annotated

import typer

from litter_cli import learning_options as learning
from litter_cli.options import Out, Overwrite, files_read


def command(
    data: learning.LabelledSets,
    out: Out,
    start: Annotated[
        str | None,
        typer.Option(
            "--from", help="Keep this model's encoder: enough for a CPU.", metavar="MODEL"
        ),
    ] = None,
    class_map: learning.ClassMap = "",
    clean: learning.Clean = None,
    fold: learning.Fold = None,
    litter_classes: learning.LitterClasses = "",
    changes: learning.Changes = None,
    terms: learning.Terms = learning.INHERITED_TERMS,
    device: learning.Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Fit the real-time camera model on hundreds of frames or more; for fewer, see `adapt`."""
    from litter_lab.results import results_folder
    from litter_lab.training.camera.recipes import HeadRecipe, PatchRecipe
    from litter_lab.training.camera.train import TrainingData, train_head, train_patches
    from litter_lab.training.recipe import parse_changes
    from litter_perception.camera.settings import CameraSettings
    from litter_perception.camera.trained.config import PATCH_KIND, open_camera_model

    settings = CameraSettings.parse({"device": device}, "--device")
    recipe = (HeadRecipe() if start else PatchRecipe()).changed(**parse_changes(changes or ()))
    inputs = files_read(None, *data, learning.model_path(start), *(clean or ()))
    with results_folder(out, overwrite=overwrite, reading=inputs) as folder:
        labelled = TrainingData.load(data, class_map, clean or (), fold, litter_classes)
        checkpoint = labelled.checkpoint(out, recipe)
        if isinstance(recipe, HeadRecipe):
            base = open_camera_model(str(start), (PATCH_KIND,))
            train_head(labelled, recipe, settings, terms, folder, base)
        else:
            train_patches(labelled, recipe, settings, terms, folder, checkpoint)
    checkpoint.discard()
    print(f"Run it with camera_model:={out.resolve()}")
