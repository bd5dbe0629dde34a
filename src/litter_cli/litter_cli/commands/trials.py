"""`litter trials`"""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer


class Table(str, Enum):
    TRUE_MASKS = "true-masks"
    MODELS = "models"
    TURBID = "turbid"
    LITTER_FREE = "litter-free"
    APPROACH = "approach"


def command(
    table: Annotated[Table, typer.Argument(help="The table to measure.")],
    keep: Annotated[
        Path,
        typer.Option(
            help="Where dives and segmentations are kept. After a change of model, use a new one.",
            metavar="DIR",
        ),
    ],
    dives: Annotated[int, typer.Option(min=1, max=100, help="How many seeds.")] = 10,
    threads: Annotated[int, typer.Option(min=1, help="For each model.")] = 2,
) -> None:
    """Measure fusion on simulated dives, and print a Markdown table."""
    from litter_lab.trials.tables import Trials

    rows = getattr(Trials(keep, dives, threads), table.name.lower())()
    for number, row in enumerate(rows):
        if number == 0:
            print("| " + " | ".join(row) + " |\n" + "|---" * len(row) + "|")
        print("| " + " | ".join(row.values()) + " |", flush=True)
