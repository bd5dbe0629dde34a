"""Plays a dive through the nodes over real DDS, and notes when each message left and came."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile

import psutil
from rclpy.serialization import deserialize_message

from litter_cli.live.cues import bag_programme
from litter_cli.live.demo import START_TIMEOUT_S, await_nodes
from litter_lab.models import prepare_models
from litter_perception.configuration import Configuration, load_configuration
from litter_perception.messages.factory import Message
from litter_ros.factory import interface_class
from litter_ros.graph import describe_graph
from litter_ros.monitor import Monitor
from litter_ros.player import Cue, Player
from litter_ros.recorder import Recorder, output_topics
from litter_ros.session import isolate, session, spinning
from litter_ros.supervisor import Supervisor

INPUTS = {"camera": "/camera/image_raw/compressed", "sonar": "/sonar/image"}
OUTPUTS = ("targets", "sonar/segmentation", "camera/segmentation")
LAST_RESULTS_S = 1.0


@dataclass
class Playback:
    """Topics and nodes are named without the graph's namespace."""

    start_to_active_s: float = 0.0
    memory_mb: float = 0.0
    diagnostics: dict[str, dict[str, str]] = field(default_factory=dict)
    """Each node's, as the dive ended."""
    sent_s: dict[str, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))
    """By topic and stamp."""
    came: dict[str, list[tuple[float, Message]]] = field(default_factory=lambda: defaultdict(list))


def prepared_graph(*assignments: str) -> Configuration:
    configuration = load_configuration(
        [*assignments, "use_sim_time:=true", "fusion.state_file:=none"]
    )
    list(prepare_models(configuration))
    return configuration


def play_dive(dive: Path, configuration: Configuration) -> Playback:
    """The player shares the cores, as a vehicle's drivers would."""
    isolate()
    nodes, programme, playback = describe_graph(configuration), bag_programme(dive), Playback()
    prefix = configuration.namespace.rstrip("/") + "/"
    topics = {prefix + name: output_topics(configuration)[prefix + name] for name in OUTPUTS}
    undecoded: list[tuple[float, str, str, bytes]] = []

    def receive(topic: str, typename: str, data: bytes, _: int) -> None:
        # Decoding waits until afterwards, to spare the cores.
        undecoded.append((time.monotonic(), topic, typename, data))

    started_s = time.monotonic()
    with (
        NamedTemporaryFile() as output,
        Supervisor(nodes, output=output) as supervisor,
        session("bench", use_sim_time=True) as node,
    ):
        monitor, player = Monitor(node), Player(node, programme.typenames, clock=True)
        Recorder(node, topics, receive)
        with spinning(node):
            await_nodes(nodes, monitor, supervisor, Path(output.name))
            playback.start_to_active_s = time.monotonic() - started_s
            player.wait_for_subscribers(START_TIMEOUT_S)
            for _ in player.play(_noted(programme.cues(), playback)):
                pass
            for name, status in dict(monitor.statuses).items():
                playback.diagnostics[name.removeprefix(prefix)] = dict(status.values)
            time.sleep(LAST_RESULTS_S)
        processes = [psutil.Process(one.pid) for one in supervisor.processes.values()]
        playback.memory_mb = sum(one.memory_full_info().pss for one in processes) / 2**20
    for came_s, topic, typename, data in undecoded:
        message = deserialize_message(data, interface_class(typename))
        playback.came[topic.removeprefix(prefix)].append((came_s, message))
    return playback


def _noted(cues: Iterator[Cue], playback: Playback) -> Iterator[Cue]:
    def send(cue: Cue) -> Message:
        playback.sent_s[cue.topic][cue.time_ns] = time.monotonic()
        return cue.make_message()

    return (cue._replace(make_message=partial(send, cue)) for cue in cues)
