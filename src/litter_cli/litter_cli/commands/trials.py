"""`litter trials`"""

from collections.abc import Collection, Sequence
from enum import Enum
from pathlib import Path
from typing import Annotated, TypeVar, get_args

import typer

from litter_lab.simulator.settings import DiveSettings
from litter_lab.simulator.worlds import WORLDS
from litter_perception.errors import SettingsError

Name = TypeVar("Name", bound=str)


class Table(str, Enum):
    WORLDS = "worlds"
    APPROACH = "approach"


def command(
    keep: Annotated[
        Path,
        typer.Option(help="Where inputs are kept, so that a second run only fuses.", metavar="DIR"),
    ],
    table: Annotated[Table, typer.Argument(help="The table to measure.")] = Table.WORLDS,
    world: Annotated[
        list[str] | None, typer.Option(help=f"Any of {', '.join(WORLDS)}; by default all.")
    ] = None,
    masks: Annotated[
        list[str] | None,
        typer.Option(help="Any of true, flawed and models; by default the first two."),
    ] = None,
    sensors: Annotated[
        list[str] | None,
        typer.Option(
            help="Any of both, camera, sonar, raw-echoes, miscalibrated, both-no-altimeter and "
            "camera-no-altimeter; by default the first two."
        ),
    ] = None,
    first_seed: Annotated[
        int, typer.Option(min=0, help="Develop on seeds under 50, and report on those from 100.")
    ] = 100,
    dives: Annotated[int, typer.Option(min=1, max=100, help="How many seeds.")] = 5,
    litter_free: Annotated[bool, typer.Option(help="Also fly each world without litter.")] = True,
    turbidity: Annotated[
        float, typer.Option(min=0, max=2, help="Of the water through which the models look.")
    ] = DiveSettings().turbidity,
    threads: Annotated[int, typer.Option(min=1, help="For each model.")] = 2,
) -> None:
    """Measure fusion on simulated dives, and print a Markdown table."""
    from litter_lab.trials.fuse import SENSORS
    from litter_lab.trials.store import InputStore
    from litter_lab.trials.tables import Masks, Trials

    worlds = _chosen("--world", world or list(WORLDS), WORLDS)
    trials = Trials(
        InputStore(keep),
        range(first_seed, first_seed + dives),
        _chosen("--masks", masks or ("true", "flawed"), get_args(Masks)),
        _chosen("--sensors", sensors or ("both", "camera"), SENSORS),
        turbidity,
        threads,
    )
    is_approach = table is Table.APPROACH
    rows = trials.approach_rows() if is_approach else trials.world_rows(worlds, litter_free)
    for number, row in enumerate(rows):
        if number == 0:
            print("| " + " | ".join(row) + " |\n" + "|---" * len(row) + "|")
        print("| " + " | ".join(row.values()) + " |", flush=True)


def _chosen(option: str, given: Sequence[str], known: Collection[Name]) -> list[Name]:
    if unknown := [name for name in given if name not in known]:
        raise SettingsError(f"{option} is '{unknown[0]}'; expected one of {', '.join(known)}")
    return [name for name in known if name in given]
