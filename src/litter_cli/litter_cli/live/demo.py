"""Plays a bag through the live nodes, and records what they publish."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from rich import box
from rich.console import Console
from rich.table import Table
from tqdm import tqdm

from litter_cli.live import LITTER
from litter_cli.live.cues import bag_programme
from litter_cli.live.pacer import Pacer
from litter_lab.evaluation.targets import score_targets
from litter_lab.recordings.bags import BagWriter
from litter_lab.replay.result import ReplayResult
from litter_perception.arrays import Floats
from litter_perception.configuration import load_configuration
from litter_perception.errors import LitterError
from litter_perception.segmentation import Handling
from litter_ros.graph import NodeSpec, describe_companions, describe_graph
from litter_ros.monitor import Monitor
from litter_ros.player import Player
from litter_ros.recorder import Recorder, output_topics
from litter_ros.session import isolate, session, spinning
from litter_ros.supervisor import Supervisor

logger = logging.getLogger(__name__)

START_TIMEOUT_S = 300.0
LAST_RESULTS_S = 3.0


def run_live(
    inputs: Path, outputs: Path, log: Path, assignments: Sequence[str], rate: float
) -> None:
    """Writes the bag `outputs` and the nodes' `log`."""
    isolate()
    configuration = load_configuration(assignments)
    companions = describe_companions(configuration, assignments, LITTER)
    nodes, programme = describe_graph(configuration), bag_programme(inputs)
    with (
        log.open("wb") as output,
        session("demo", use_sim_time=True) as node,
        Supervisor(nodes, companions, output) as supervisor,
        BagWriter(outputs) as bag,
    ):
        monitor, player = Monitor(node), Player(node, programme.typenames, clock=True)
        # The enhancer works only while somebody looks.
        enhanced = configuration.resolve("camera/enhanced/compressed")
        topics = {**output_topics(configuration), enhanced: ("sensor_msgs/msg/CompressedImage",)}
        Recorder(node, topics, bag.write_serialized)
        pacer = Pacer(node, configuration)
        with spinning(node):
            logger.info("Starting %s.", ", ".join(one.name for one in nodes))
            await_nodes(nodes, monitor, supervisor, log)
            player.wait_for_subscribers(START_TIMEOUT_S)
            with tqdm(
                total=programme.duration_s,
                bar_format="Diving: {percentage:3.0f}%|{bar}| {n:.0f}/{total:.0f} s",
                mininterval=1,
            ) as progress:
                for played_s in player.play(programme.cues(), rate):
                    supervisor.tend()
                    pacer.keep_pace(played_s)
                    progress.update(played_s - progress.n)
            time.sleep(LAST_RESULTS_S)
    if pacer.paused_s > 1:
        logger.warning("The dive waited %.0f s in all for the camera's keyframes.", pacer.paused_s)


def print_targets_beside_truth(dive: ReplayResult) -> None:
    table = Table("Id", "Target", "Handling", "Position (m)", "Truth", "Error", box=box.SIMPLE)
    truth = dive.truth or []
    scores = score_targets(dive.standing, truth, get_args(Handling))
    matches = {one.target.id: one for one in scores.matches}
    for target in dive.standing:
        match = matches.get(target.id)
        beside = (match.truth.label, f"{match.error_m * 100:.0f} cm") if match else ("no litter",)
        position = _position(target.position_m) if target.range_known else "range unknown"
        table.add_row(str(target.id), target.label, target.handling, position, *beside)
    found = {one.truth for one in matches.values()}
    for missed in (one for one in truth if one not in found):
        table.add_row("", "missed", "", _position(missed.position_m), missed.label)
    Console(markup=False, highlight=False).print(table)


def _position(position_m: Floats) -> str:
    return " ".join(f"{value:6.2f}" for value in position_m)


def await_nodes(
    nodes: Sequence[NodeSpec], monitor: Monitor, supervisor: Supervisor, log: Path
) -> None:
    """Returns once all are active; otherwise raises, with what they logged."""
    deadline_s = time.monotonic() + START_TIMEOUT_S
    try:
        while not monitor.all_active(one.full_name for one in nodes):
            supervisor.tend()
            if time.monotonic() > deadline_s:
                raise LitterError(f"the nodes were not active after {START_TIMEOUT_S:.0f} s")
            time.sleep(0.1)
    except LitterError as error:
        raise LitterError(f"{error}:\n{log.read_text(errors='replace')}") from None
