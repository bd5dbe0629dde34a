"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Out = Annotated[Path, typer.Option(help="The folder to write.", metavar="DIR")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results in DIR.")]
Assignments = Annotated[
    list[str] | None,
    typer.Argument(
        help="The launch file's arguments, or `node.setting:=value`.", metavar="[NAME:=VALUE]..."
    ),
]
