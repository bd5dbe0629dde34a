"""`litter bench`"""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from litter_cli.live import require_ros
from litter_perception.errors import InputError, SettingsError

if TYPE_CHECKING:
    from litter_lab.bench.dives import Dives
    from litter_lab.bench.stages import Bench
    from litter_lab.bench.timing import Row

LIVE_SUITES = ("live", "overhead")
DEFAULT_SUITES = ("sonar", "camera", "enhancer", "fusion", "commands", *LIVE_SUITES)
SUITES = (*DEFAULT_SUITES, "precision")


def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            help=f"Some of {', '.join(SUITES)} (by default all but the last), "
            "and the launch file's arguments.",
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
    detector: Annotated[
        list[Path] | None,
        typer.Option(exists=True, help="A YOLO's ONNX export, to time beside the camera models."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A JSON file for the figures.")] = None,
) -> None:
    """Time the stages, the commands and the live graph beside their baselines."""
    from litter_lab.bench.dives import Dives
    from litter_lab.bench.machine import describe_machine
    from litter_lab.bench.stages import Bench
    from litter_perception.configuration import load_configuration

    assignments = [word for word in words or () if ":=" in word]
    chosen = [word for word in words or () if ":=" not in word] or DEFAULT_SUITES
    if unknown := set(chosen) - set(SUITES):
        raise SettingsError(f"unknown suite '{min(unknown)}'; expected {', '.join(SUITES)}")
    if "precision" in chosen and not data:
        raise SettingsError("the suite 'precision' scores labelled frames; give --data")
    if set(chosen) & set(LIVE_SUITES):
        require_ros()
    if out and out.exists():
        raise InputError(f"{out} exists already; choose another --out")
    if out and not out.parent.is_dir():
        raise InputError(f"there is no folder {out.parent} for --out")
    bench = Bench(load_configuration(assignments), data, seconds, baselines, tuple(detector or ()))
    print(machine := describe_machine())
    rows = []
    with TemporaryDirectory() as scratch:
        dives = Dives(Path(scratch), dive_seconds)
        for suite in chosen:
            print(f"\n{suite}")
            for row in _run(suite, bench, dives, assignments):
                figures = "  ".join(f"{name} {value:.4g}" for name, value in row.figures.items())
                print(f"  {row.case:52}{figures}", flush=True)
                rows.append({"suite": suite, **asdict(row)})
    if out:
        out.write_text(
            json.dumps({"format_version": 1, "machine": machine, "rows": rows}, indent=2)
        )


def _run(suite: str, bench: "Bench", dives: "Dives", assignments: list[str]) -> Iterator["Row"]:
    from litter_lab.bench.commands import time_commands
    from litter_lab.bench.fusion import time_fusion
    from litter_lab.bench.precision import compare_precisions

    if suite == "live":
        from litter_cli.live.bench.graph import time_graph

        return time_graph(assignments, dives, baselines=bench.baselines)
    if suite == "overhead":
        from litter_cli.live.bench.overhead import time_overhead

        return time_overhead(assignments, dives.brief)
    if suite == "commands":
        return time_commands(assignments, dives, cold=bench.baselines)
    if suite == "fusion":
        return time_fusion(bench.configuration.fusion, bench.budget_s)
    if suite == "precision" and bench.data:
        return compare_precisions(bench.configuration, bench.data)
    return {"sonar": bench.sonar, "camera": bench.camera, "enhancer": bench.enhancer}[suite]()
