"""`litter demo`"""

import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from litter_cli.dives import print_dive
from litter_cli.live import require_ros
from litter_cli.options import Assignments, Out, Overwrite
from litter_lab.results import results_folder
from litter_lab.simulator.settings import DEMO_DIVE, DiveSettings


def command(
    assignments: Assignments = None,
    out: Out = Path("litter-demo"),
    seed: Annotated[int, typer.Option(help="Chooses the dive.")] = DEMO_DIVE.seed,
    duration_s: Annotated[float, typer.Option(help="Its length.")] = DEMO_DIVE.duration_s,
    rate: Annotated[
        float | None,
        typer.Option(min=0.01, help="1 is real time.", show_default="1; 0.5 with --console"),
    ] = None,
    console: Annotated[bool, typer.Option("--console", help="Be its pilot, in a browser.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Play a simulated dive through the live nodes, print the targets and write a report."""
    require_ros()
    from litter_cli.live.demo import print_targets_beside_truth, run_live
    from litter_lab.replay.recorded import report_recorded
    from litter_lab.simulator.recording import BAG_FOLDER, TRUTH_FILE, record_dive
    from litter_perception.configuration import load_configuration

    piloted = ["console:=true", "fusion.approval:=pilot"] if console else []
    assignments = ["fusion.state_file:=none", *piloted, *(assignments or ()), "use_sim_time:=true"]
    configuration = load_configuration(assignments)
    dive = DiveSettings.parse(
        DEMO_DIVE.model_dump() | {"seed": seed, "duration_s": duration_s}, "demo"
    )
    with results_folder(out, overwrite=overwrite) as folder:
        # In a process of its own, whose PyTorch is gone before the nodes start.
        prepare = [sys.executable, "-m", "litter_cli", "models", "prepare", *assignments]
        if status := subprocess.call(prepare):
            raise typer.Exit(status)
        simulated, published = folder / "simulated", folder / "bag"
        typer.echo(f"Rendering a dive of {duration_s:g} s.")
        record_dive(dive, simulated)
        inputs, truth = simulated / BAG_FOLDER, simulated / TRUTH_FILE
        run_live(
            inputs, published, folder / "nodes.log", assignments, rate or (0.5 if console else 1)
        )
        typer.echo("Writing the report.")
        result = report_recorded(published, folder, configuration, inputs=inputs, truth=truth)
    print_targets_beside_truth(result)
    print_dive(result, out)
