"""`litter doctor`"""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from litter_cli.live import require_ros

COLOURS = {"ok": "green", "note": "cyan", "warning": "yellow", "error": "red"}


def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            help="A bag to check, and the launch file's arguments.",
            metavar="[BAG] [NAME:=VALUE]...",
        ),
    ] = None,
    live: Annotated[bool, typer.Option("--live", help="Check the running graph.")] = False,
    start: Annotated[float, typer.Option(min=0, help="Seconds into the bag to begin at.")] = 0.0,
    duration: Annotated[
        float, typer.Option(min=4, max=600, help="Seconds of the bag or the graph to check.")
    ] = 15.0,
) -> None:
    """Check the installation and models, and a bag's or the live graph's topics, TF and clocks."""
    from litter_lab.doctor.installation import check_installation
    from litter_lab.doctor.recording import check_bag
    from litter_perception.configuration import load_configuration

    words = words or []
    bag = Path(words.pop(0)) if words and ":=" not in words[0] else None
    configuration = load_configuration(words)
    checks = [check_installation(configuration)]
    if bag:
        checks.append(check_bag(bag, configuration, start, duration))
    if live:
        require_ros()
        from litter_cli.live.doctor import check_graph

        checks.append(check_graph(configuration, duration))
    failed = False
    for finding in chain(*checks):
        level = typer.style(f"{finding.level:8}", fg=COLOURS[finding.level])
        typer.echo(f"{level}{finding.subject}: {finding.text}")
        failed |= finding.level == "error"
    raise typer.Exit(int(failed))
