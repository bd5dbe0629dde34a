"""`litter compare`"""

from pathlib import Path
from typing import Annotated

import typer

from litter_cli.options import Out, Overwrite
from litter_lab.results import results_folder


def command(
    first: Annotated[Path, typer.Argument(help="A result of replay, report or demo.")],
    second: Annotated[Path, typer.Argument(help="Another.")],
    out: Out,
    overwrite: Overwrite = False,
) -> None:
    """Show what only one of two runs found, with pictures, and which settings differ."""
    from litter_lab.survey.comparison import compare, write_comparison
    from litter_lab.survey.layout import REPORT_FILE

    comparison = compare(first, second)
    with results_folder(out, overwrite=overwrite, reading=[first, second]) as folder:
        write_comparison(folder / REPORT_FILE, comparison)
    if comparison.caveat:
        typer.echo(comparison.caveat, err=True)
    one, other = comparison.runs
    for name, values in comparison.settings.items():
        typer.echo(f"{name}: {values[0]} in {one.name}, {values[1]} in {other.name}")
    typer.echo(f"found by both: {len(comparison.pairs)}")
    for run in comparison.runs:
        typer.echo(f"only in {run.name}: {len(run.only)}")
    typer.echo(f"Open {out / REPORT_FILE}.")
