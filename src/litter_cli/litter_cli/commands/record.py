"""`litter record`, which `record:=DIR` starts."""

import json
from contextlib import suppress

import typer

from litter_cli.live import require_ros
from litter_cli.options import Assignments, Out
from litter_perception.errors import InputError


def command(out: Out, assignments: Assignments = None) -> None:
    """Save a live graph's inputs, outputs, settings and model hashes, until Ctrl-C."""
    require_ros()
    import rclpy

    from litter_lab.provenance import describe_run
    from litter_lab.recordings.bags import BagWriter
    from litter_lab.recordings.message_types import live_types
    from litter_perception.configuration import load_configuration
    from litter_ros.recorder import Recorder, input_topics, output_topics
    from litter_ros.session import session

    configuration = load_configuration(assignments)
    if out.is_file() or any(out.glob("*")):
        raise InputError(f"{out} exists already; choose a new folder for the recording")
    # Written in place, so that a dive that ends in a power loss keeps what was recorded.
    out.mkdir(parents=True, exist_ok=True)
    (out / "params.yaml").write_text(configuration.as_params_file(), "utf-8")
    (out / "run.json").write_text(json.dumps(describe_run(configuration), indent=2) + "\n")
    with (
        suppress(KeyboardInterrupt),
        session("record", use_sim_time=configuration.launch.use_sim_time) as node,
        BagWriter(out / "bag", compress=False, types=live_types()) as bag,
    ):
        topics = {**input_topics(configuration), **output_topics(configuration)}
        Recorder(node, topics, bag.write_serialized)
        rclpy.spin(node)
    typer.echo(f"Recorded {out / 'bag'}.")
