"""`litter train maskrcnn`"""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from litter_cli import learning_options as learning
from litter_cli.options import Out, Overwrite, files_read


class Preset(str, Enum):
    paper = "paper"
    quick = "quick"


def command(
    data: learning.LabelledSets,
    out: Out,
    preset: Annotated[
        Preset, typer.Option(help="The TACO paper's recipe, or a smaller network and schedule.")
    ] = Preset.paper,
    start: Annotated[
        Path | None,
        typer.Option(help="A torchvision Mask R-CNN's .pth, such as COCO's.", metavar="FILE"),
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
    """Fit Mask R-CNN, the TACO paper's method. The paper's classes are --class-map taco-10."""
    from litter_lab.results import results_folder
    from litter_lab.training.camera.recipes import MASK_RCNN_PRESETS
    from litter_lab.training.camera.train import TrainingData, train_mask_rcnn
    from litter_lab.training.recipe import parse_changes
    from litter_perception.camera.settings import CameraSettings

    recipe = MASK_RCNN_PRESETS[preset.value].changed(**parse_changes(changes or ()))
    settings = CameraSettings.parse({"device": device}, "--device")
    inputs = files_read(None, *data, start, *(clean or ()))
    with results_folder(out, overwrite=overwrite, reading=inputs) as folder:
        labelled = TrainingData.load(data, class_map, clean or (), fold, litter_classes)
        checkpoint = labelled.checkpoint(out, recipe)
        train_mask_rcnn(labelled, recipe, settings, terms, folder, checkpoint, start)
    checkpoint.discard()
    print(f"Run it with camera_model:={out.resolve()}")
