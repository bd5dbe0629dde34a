"""Arguments that the commands which learn from labels share."""

from pathlib import Path
from typing import Annotated

import typer

from litter_cli.options import SensorChoice

INHERITED_TERMS = "the terms of the data that it was fitted on"

LabelledSets = Annotated[
    list[Path],
    typer.Argument(
        help="COCO files, folders with train.json and val.json, or images/ beside masks/.",
        metavar="DATA...",
    ),
]
ClassMap = Annotated[
    str, typer.Option(help="taco-1, taco-10, materials, or a CSV file of `category,class` rows.")
]
Clean = Annotated[
    list[Path] | None,
    typer.Option(help="A folder, video or bag that shows no litter.", metavar="RECORDING"),
]
Fold = Annotated[
    int | None, typer.Option(help="Use one of TACO's four 80/10/10 folds.", min=0, max=3)
]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", help="Change the recipe, as in `minutes=30`.", metavar="NAME=VALUE"),
]
Terms = Annotated[str, typer.Option(help="Who may use the weights; it goes on the model's card.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or torch.")]
Seed = Annotated[int, typer.Option(help="Makes random choices repeatable.", min=0, max=2**32 - 1)]
Profile = Annotated[str, typer.Option(help="The sonar's profile.")]
Sensor = Annotated[SensorChoice, typer.Option(help="Whose model this is for.")]


def model_path(model: str | None) -> Path | None:
    """The folder that `--from` names, if it names one and not a shipped model."""
    return Path(model).expanduser() if model and Path(model).expanduser().is_dir() else None
