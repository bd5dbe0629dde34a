"""Times the live graph over real DDS, from each sensor message's sending to its results."""

import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import psutil
from rclpy.serialization import deserialize_message

from litter_cli.live.cues import bag_programme
from litter_cli.live.demo import START_TIMEOUT_S, await_nodes
from litter_lab.bench.timing import Row
from litter_perception.configuration import Configuration
from litter_perception.messages.factory import NS_PER_S, Message, read_time
from litter_perception.messages.segmentation import read_segmentation
from litter_ros.factory import interface_class
from litter_ros.graph import describe_graph
from litter_ros.monitor import Monitor
from litter_ros.player import Cue, Player
from litter_ros.recorder import Recorder, output_topics
from litter_ros.session import isolate, session, spinning
from litter_ros.supervisor import Supervisor

FRESH_NS = 2 * NS_PER_S
LAST_RESULTS_S = 1.0


class Log:
    """When each input left and each output came. Outputs are decoded later, to spare the CPU."""

    def __init__(self) -> None:
        self.sent_s: dict[str, dict[int, float]] = defaultdict(dict)
        self._came: dict[str, list[tuple[float, str, bytes]]] = defaultdict(list)

    def sending(self, cues: Iterator[Cue]) -> Iterator[Cue]:
        for cue in cues:
            yield cue._replace(make_message=partial(self._send, cue))

    def receive(self, topic: str, typename: str, data: bytes, _: int) -> None:
        self._came[topic].append((time.monotonic(), typename, data))

    def messages(self, topic: str) -> list[tuple[float, Message]]:
        return [
            (came_s, deserialize_message(data, interface_class(typename)))
            for came_s, typename, data in self._came[topic]
        ]

    def _send(self, cue: Cue) -> Message:
        self.sent_s[cue.topic][cue.time_ns] = time.monotonic()
        return cue.make_message()


def time_graph(dive: Path, configuration: Configuration) -> Iterator[Row]:
    """The player shares the cores, as a vehicle's drivers would."""
    isolate()
    nodes, programme, log = describe_graph(configuration), bag_programme(dive), Log()
    prefix = configuration.namespace.rstrip("/")
    wanted = [
        f"{prefix}/{name}" for name in ("targets", "sonar/segmentation", "camera/segmentation")
    ]
    topics = {name: output_topics(configuration)[name] for name in wanted}
    started_s = time.monotonic()
    with (
        NamedTemporaryFile() as output,
        Supervisor(nodes, output=output) as supervisor,
        session("bench", use_sim_time=True) as node,
    ):
        monitor, player = Monitor(node), Player(node, programme.typenames, clock=True)
        Recorder(node, topics, log.receive)
        with spinning(node):
            await_nodes(nodes, monitor, supervisor, Path(output.name))
            active_s = time.monotonic() - started_s
            player.wait_for_subscribers(START_TIMEOUT_S)
            for _ in player.play(log.sending(programme.cues())):
                pass
            sonar_node = monitor.statuses.get(f"{prefix}/sonar_segmenter")
            time.sleep(LAST_RESULTS_S)
        processes = [psutil.Process(one.pid) for one in supervisor.processes.values()]
        memory_mb = sum(one.memory_full_info().pss for one in processes) / 2**20
    yield Row("all nodes", {"start_to_active_s": active_s, "memory_mb": memory_mb})
    if sonar_node:
        median_ms, slow_ms = (sonar_node.values[key] for key in ("latency_ms", "latency_95_ms"))
        figures = {"median_ms": float(median_ms), "p95_ms": float(slow_ms)}
        yield Row("sonar node, callback to publish", figures)
        yield from _sonar_rows(log, *wanted[:2])
    if log.messages(wanted[2]):
        yield from _camera_rows(log, wanted[2])


def _sonar_rows(log: Log, targets_topic: str, topic: str) -> Iterator[Row]:
    sent_s = log.sent_s["/sonar/image"]
    came_s = {read_time(one.header.stamp): at_s for at_s, one in log.messages(topic)}
    latencies_s = [at_s - sent_s[stamp_ns] for stamp_ns, at_s in came_s.items()]
    yield Row.of("ping to segmentation", latencies_s, share=len(came_s) / len(sent_s))
    applied_s: dict[int, float] = {}
    for at_s, targets in log.messages(targets_topic):
        applied_s.setdefault(read_time(targets.sonar.last_look), at_s)
    latencies_s = [applied_s[ns] - sent_s[ns] for ns in applied_s.keys() & sent_s.keys()]
    yield Row.of("ping to updated targets", latencies_s)


def _camera_rows(log: Log, topic: str) -> Iterator[Row]:
    sent_s = log.sent_s["/camera/image_raw/compressed"]
    looked_ns, fresh = 0, set()
    carried_s: list[float] = []
    keyframes_s: list[float] = []
    for at_s, message in log.messages(topic):
        result = read_segmentation(message)
        (carried_s if result.carried else keyframes_s).append(at_s - sent_s[result.stamp_ns])
        if not result.carried:
            looked_ns = result.stamp_ns
        if result.stamp_ns - looked_ns < FRESH_NS:
            fresh.add(result.stamp_ns)
    rate_hz = len(keyframes_s) / np.ptp(list(sent_s.values()))
    if keyframes_s:
        yield Row.of("keyframe to segmentation", keyframes_s, rate_hz=rate_hz)
    yield Row.of("frame to mask", carried_s or keyframes_s, share=len(fresh) / len(sent_s))
