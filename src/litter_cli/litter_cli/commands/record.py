"""`litter record`, which `record:=DIR` starts."""

import json
from contextlib import suppress
from typing import Annotated

import typer

from litter_cli.live import require_ros
from litter_cli.options import Assignments, Out
from litter_perception.errors import InputError


def command(
    out: Out,
    assignments: Assignments = None,
    append: Annotated[
        bool, typer.Option("--append", help="Go on with a recording that was cut short.")
    ] = False,
) -> None:
    """Save a live graph's inputs, outputs, settings and model hashes, until Ctrl-C."""
    require_ros()
    import rclpy

    from litter_lab.provenance import describe_run
    from litter_lab.recordings.bags import BAG_FOLDER, BagWriter, next_part
    from litter_lab.recordings.message_types import live_types
    from litter_perception.configuration import load_configuration
    from litter_ros.recorder import Recorder
    from litter_ros.session import session

    configuration = load_configuration(assignments)
    if out.is_file() or (any(out.glob("*")) and not append):
        raise InputError(f"{out} exists already; choose a new folder for the recording")
    # Written in place, so that a dive that ends in a power loss keeps what was recorded.
    out.mkdir(parents=True, exist_ok=True)
    (out / "params.yaml").write_text(configuration.as_params_file(), "utf-8")
    (out / "run.json").write_text(json.dumps(describe_run(configuration), indent=2) + "\n")
    with (
        suppress(KeyboardInterrupt),
        session("record", use_sim_time=configuration.launch.use_sim_time) as node,
        BagWriter(next_part(out / BAG_FOLDER), compress=False, types=live_types()) as bag,
    ):
        Recorder.of_dive(node, configuration, bag.write_serialized)
        rclpy.spin(node)
    typer.echo(f"Recorded {out / BAG_FOLDER}.")
