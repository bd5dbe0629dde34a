"""Arguments that the commands which learn from labels share."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from litter_cli.options import SensorChoice

INHERITED_TERMS = "the terms of the data that it was fitted on"


class LabelFormat(str, Enum):
    COCO = "coco"
    YOLO = "yolo"


Format = Annotated[LabelFormat, typer.Option("--format", help="How to write the labels.")]
LabelledSets = Annotated[
    list[Path],
    typer.Argument(
        help="COCO or YOLO labels, as a file or an export's folder, or images/ beside masks/.",
        metavar="DATA...",
    ),
]
ClassMap = Annotated[
    str, typer.Option(help="taco-1, taco-10, materials, or a CSV file of `category,class` rows.")
]
LitterClasses = Annotated[
    str,
    typer.Option(
        help="Which of the labels' classes are litter, as in `can,trash_*`; "
        "or changes to the printed list, as in `+rov_cable,-wood`.",
        metavar="NAMES",
    ),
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
    typer.Option(
        "--set",
        help="Change the recipe, as in `minutes=30`; `help` lists the names.",
        metavar="NAME=VALUE",
    ),
]
Terms = Annotated[str, typer.Option(help="Who may use the weights; it goes on the model's card.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or torch.")]
Seed = Annotated[int, typer.Option(help="Makes random choices repeatable.", min=0, max=2**32 - 1)]
Profile = Annotated[str, typer.Option(help="The sonar's profile.")]
Sensor = Annotated[SensorChoice, typer.Option(help="Whose model this is for.")]


def model_path(model: str | None) -> Path | None:
    """The folder that `--from` names, if it names one and not a shipped model."""
    return Path(model).expanduser() if model and Path(model).expanduser().is_dir() else None
