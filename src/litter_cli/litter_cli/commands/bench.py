"""`litter bench`"""

import json
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from litter_cli.live import require_ros
from litter_perception.errors import InputError, SettingsError

if TYPE_CHECKING:
    from litter_lab.bench.timing import Row

SUITES = ("sonar", "camera", "enhancer", "fusion", "commands", "live")


def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            help=f"Some of {', '.join(SUITES)} (all by default), and the launch file's arguments.",
            metavar="[SUITE]... [NAME:=VALUE]...",
        ),
    ] = None,
    data: Annotated[
        Path | None, typer.Option(help="A folder with fls/ and trashcan/; else all is simulated.")
    ] = None,
    seconds: Annotated[float, typer.Option(min=0, help="How long to time each case.")] = 5.0,
    dive_seconds: Annotated[
        float, typer.Option(min=10, max=600, help="The length of the dive that is played.")
    ] = 40.0,
    baselines: Annotated[bool, typer.Option(help="Time the baselines and a cold start.")] = True,
    out: Annotated[Path | None, typer.Option(help="A JSON file for the figures.")] = None,
) -> None:
    """Time the stages, the commands and the live graph beside their baselines."""
    from litter_lab.bench.commands import time_commands, vehicle_dive
    from litter_lab.bench.fusion import time_fusion
    from litter_lab.bench.machine import describe_machine
    from litter_lab.bench.stages import Bench
    from litter_lab.simulator.recording import record_dive
    from litter_perception.configuration import load_configuration

    assignments = [word for word in words or () if ":=" in word]
    chosen = [word for word in words or () if ":=" not in word] or SUITES
    if unknown := set(chosen) - set(SUITES):
        raise SettingsError(f"unknown suite '{min(unknown)}'; expected {', '.join(SUITES)}")
    if "live" in chosen:
        require_ros()
    if out and out.exists():
        raise InputError(f"{out} exists already; choose another --out")
    bench = Bench(load_configuration(assignments), data, seconds, baselines)
    scratch = TemporaryDirectory()

    @cache
    def dive() -> Path:
        record_dive(vehicle_dive(dive_seconds), Path(scratch.name))
        return Path(scratch.name)

    def live() -> Iterator["Row"]:
        from litter_cli.live.bench import time_graph
        from litter_lab.models import prepare_models

        graph = load_configuration([*assignments, "use_sim_time:=true", "fusion.state_file:=none"])
        list(prepare_models(graph))
        return time_graph(dive(), graph)

    suites = {
        "sonar": bench.sonar,
        "camera": bench.camera,
        "enhancer": bench.enhancer,
        "fusion": lambda: time_fusion(bench.configuration.fusion, seconds),
        "commands": lambda: time_commands(assignments, dive(), dive_seconds, cold=baselines),
        "live": live,
    }
    print(machine := describe_machine())
    rows = []
    with scratch:
        for suite in chosen:
            print(f"\n{suite}")
            for row in suites[suite]():
                figures = "  ".join(f"{name} {value:.4g}" for name, value in row.figures.items())
                print(f"  {row.case:52}{figures}", flush=True)
                rows.append({"suite": suite, **asdict(row)})
    if out:
        out.write_text(
            json.dumps({"format_version": 1, "machine": machine, "rows": rows}, indent=2)
        )
