"""Plays a bag through the live nodes, and records what they publish."""

import logging
import time
from collections.abc import Callable
from pathlib import Path

from tqdm import tqdm

from litter_cli.live.cues import bag_programme
from litter_lab.recordings.bags import BagWriter
from litter_perception.configuration import Configuration
from litter_perception.errors import LitterError
from litter_ros.graph import describe_graph
from litter_ros.monitor import Monitor, Status
from litter_ros.player import Player
from litter_ros.recorder import Recorder, output_topics
from litter_ros.session import isolate, session, spinning
from litter_ros.supervisor import Supervisor

logger = logging.getLogger(__name__)

START_TIMEOUT_S = 300.0
LAST_RESULTS_S = 3.0


def run_live(
    inputs: Path, outputs: Path, log: Path, configuration: Configuration, rate: float
) -> dict[str, Status]:
    """Writes the bag `outputs` and the nodes' `log`, and returns each node's last diagnostics."""
    isolate()
    nodes, programme = describe_graph(configuration), bag_programme(inputs)
    with (
        log.open("wb") as output,
        session("demo", use_sim_time=True) as node,
        Supervisor(nodes, output=output) as supervisor,
        BagWriter(outputs) as bag,
    ):
        monitor, player = Monitor(node), Player(node, programme.typenames, clock=True)
        # The enhancer works only while somebody looks.
        enhanced = f"{configuration.namespace.rstrip('/')}/camera/enhanced/compressed"
        topics = {**output_topics(configuration), enhanced: ("sensor_msgs/msg/CompressedImage",)}
        Recorder(node, topics, bag.write_serialized)
        with spinning(node):
            logger.info("Starting %s.", ", ".join(one.name for one in nodes))
            _await(lambda: monitor.all_active(one.full_name for one in nodes), supervisor, log)
            player.wait_for_subscribers(START_TIMEOUT_S)
            with tqdm(
                total=programme.duration_s,
                bar_format="Diving: {percentage:3.0f}%|{bar}| {n:.0f}/{total:.0f} s",
                mininterval=1,
            ) as progress:
                for played_s in player.play(programme.cues(), rate):
                    supervisor.tend()
                    progress.update(played_s - progress.n)
            time.sleep(LAST_RESULTS_S)
    return {one.name: monitor.statuses[one.full_name] for one in nodes}


def _await(active: Callable[[], bool], supervisor: Supervisor, log: Path) -> None:
    deadline_s = time.monotonic() + START_TIMEOUT_S
    try:
        while not active():
            supervisor.tend()
            if time.monotonic() > deadline_s:
                raise LitterError(f"the nodes were not active after {START_TIMEOUT_S:.0f} s")
            time.sleep(0.1)
    except LitterError as error:
        raise LitterError(f"{error}:\n{log.read_text(errors='replace')}") from None
