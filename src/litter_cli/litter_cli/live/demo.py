"""Plays a bag through the live nodes, and records what they publish."""

import logging
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, get_args

from rich import box
from rich.console import Console
from rich.table import Table

from litter_cli.live import LITTER
from litter_cli.live.cues import bag_programme
from litter_cli.live.pacer import Pacer
from litter_lab.evaluation.targets import score_targets
from litter_lab.progress import progress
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

ResultT = TypeVar("ResultT")

START_TIMEOUT_S = 300.0
LAST_RESULTS_S = 3.0
BAR = "{desc}: {percentage:3.0f}%|{bar}| {n:.0f}/{total:.0f} s"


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
            if configuration.launch.console:
                watched = configuration.resolve("targets/preview")
                _await_pilot(lambda: node.count_subscribers(watched) > 0, supervisor, log)
            with progress(None, "Diving", programme.duration_s, bar_format=BAR) as bar:
                for played_s in player.play(programme.cues(), rate):
                    supervisor.tend()
                    pacer.keep_pace(played_s)
                    bar.update(played_s - bar.n)
            time.sleep(LAST_RESULTS_S)
            if configuration.launch.console:
                logger.info("The dive is over. Judge the rest, then press Ctrl-C for the report.")
                with suppress(KeyboardInterrupt):
                    _tend_until(lambda: False, supervisor)
    if pacer.paused_s > 1:
        logger.warning("The dive waited %.0f s in all for the camera's keyframes.", pacer.paused_s)


def _await_pilot(watching: Callable[[], bool], supervisor: Supervisor, log: Path) -> None:
    def address() -> re.Match[str] | None:
        logged = log.read_text(errors="replace")
        if "console" not in supervisor.processes:
            raise LitterError(f"the console did not start:\n{logged}")
        return re.search(r"(?<=Open )http://\S+", logged)

    print(f"Open {_tend_until(address, supervisor)[0]} and the dive begins.", flush=True)
    _tend_until(watching, supervisor)


def _tend_until(condition: Callable[[], ResultT | None], supervisor: Supervisor) -> ResultT:
    while not (result := condition()):
        supervisor.tend()
        time.sleep(0.1)
    return result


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

    def active() -> bool:
        if time.monotonic() > deadline_s:
            raise LitterError(f"the nodes were not active after {START_TIMEOUT_S:.0f} s")
        return monitor.all_active(one.full_name for one in nodes)

    try:
        _tend_until(active, supervisor)
    except LitterError as error:
        raise LitterError(f"{error}:\n{log.read_text(errors='replace')}") from None
