"""The report and video of a live run, from a recording of its inputs and outputs."""

import heapq
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from litter_lab.evaluation.targets import read_truth
from litter_lab.recordings.bags import BagReader
from litter_lab.recordings.topics import find_named, require_named
from litter_lab.recordings.video import VideoWriter
from litter_lab.replay.chronicle import VIDEO_HZ, Chronicle
from litter_lab.replay.feed import Feed, Rejections, with_progress
from litter_lab.replay.inputs import SENSORS, choose_topics
from litter_lab.replay.order import Arrival, in_stamp_order
from litter_lab.replay.outcome import list_notices, write_outcome
from litter_lab.replay.provenance import describe_run, read_run
from litter_lab.reports.dashboard import Sight
from litter_lab.reports.dive import VIDEO_FILE, Dive
from litter_perception import wiring
from litter_perception.configuration import Configuration
from litter_perception.fusion.stage import Fusion
from litter_perception.fusion.target import Target
from litter_perception.messages.factory import Message
from litter_perception.messages.images import read_frame
from litter_perception.messages.pings import read_ping
from litter_perception.messages.segmentation import SEGMENTATION_TYPE, read_segmentation
from litter_perception.messages.targets import read_targets
from litter_perception.sonar.profile import load_profile
from litter_perception.stamps import NS_PER_S

TARGETS_TYPE, _ = wiring.TARGET_OUTPUTS["targets"]


def report_recorded(
    path: Path,
    out: Path,
    configuration: Configuration,
    *,
    inputs: Path | None = None,
    truth: Path | None = None,
    video: bool = True,
) -> Dive:
    """Runs no model. `inputs` is another bag that holds the sensors, on the same clock."""
    provenance = read_run(path)
    true_objects = read_truth(truth) if truth else None
    fusion, rejections = Fusion(configuration.fusion), Rejections()
    with ExitStack() as stack:
        published = stack.enter_context(BagReader(path))
        sensed = stack.enter_context(BagReader(inputs or path))
        output_topics = _output_topics(published, configuration.namespace)
        input_topics = choose_topics(sensed, configuration, as_live=True)
        feed = Feed(sensed, input_topics, configuration, rejections)
        film = stack.enter_context(VideoWriter(out / VIDEO_FILE, VIDEO_HZ)) if video else None
        chronicle = Chronicle(feed, fusion, film)
        audience = _Audience(configuration, fusion, chronicle)
        outputs = Feed(published, output_topics, configuration, rejections)
        arrivals: Iterable[Arrival] = heapq.merge(feed, outputs, key=lambda one: one.log_ns)
        # In the order of stamps, each result comes right after the picture that it belongs to.
        arrivals = in_stamp_order(arrivals, round(configuration.fusion.history_s * NS_PER_S))
        for arrival in with_progress(arrivals, feed, "Drawing"):
            with rejections.counting(arrival.role):
                audience.take(arrival)
    story = chronicle.finish()
    notices = list(dict.fromkeys(sensed.damage + published.damage))
    notices += list_notices(story, input_topics | output_topics, rejections)
    provenance = provenance or describe_run(configuration, feed.sensors)
    dive = Dive(
        sensed.name, audience.history(), story, notices, provenance, true_objects, live=True
    )
    write_outcome(out, dive)
    return dive


def _output_topics(bag: BagReader, namespace: str) -> dict[str, str]:
    topics = {"targets": require_named(bag, f"{namespace}/targets", [TARGETS_TYPE])}
    for role in (f"{sensor}/segmentation" for sensor in SENSORS):
        if topic := find_named(bag, f"{namespace}/{role}", [SEGMENTATION_TYPE]):
            topics[role] = topic
    return topics


class _Audience:
    """Tells the chronicle what the nodes published. Fusion only lends its geometry here."""

    def __init__(self, configuration: Configuration, fusion: Fusion, chronicle: Chronicle) -> None:
        self._fusion, self._chronicle = fusion, chronicle
        self._profile = load_profile(configuration.sonar_segmenter.profile)
        self._pictures: dict[str, Message] = {}
        self._ever: dict[int, Target] = {}
        self._listed: set[int] = set()

    def take(self, arrival: Arrival) -> None:
        role = arrival.role
        if role == "targets":
            targets = read_targets(arrival.message)
            self._ever |= {target.id: target for target in targets.targets}
            self._listed = {target.id for target in targets.targets}
            self._chronicle.add_targets(targets)
        elif role.endswith("/segmentation"):
            self._take_result(role.partition("/")[0], arrival)
        else:
            self._chronicle.add_input(role, arrival.log_ns)
            if role in SENSORS:
                self._pictures[role] = arrival.message
            else:
                wiring.feed(self._fusion, role, arrival.message)

    def history(self) -> tuple[Target, ...]:
        """The topic does not say why a target left the list, so all such count as lost."""
        return tuple(
            target if target.id in self._listed else replace(target, status="lost")
            for target in self._ever.values()
        )

    def _take_result(self, sensor: str, arrival: Arrival) -> None:
        if sensor not in self._pictures:
            return
        result, picture = read_segmentation(arrival.message), self._pictures[sensor]
        if sensor == "camera":
            image = read_frame(picture).image_bgr
        else:
            image = read_ping(picture, self._profile).echoes
        if image.shape[:2] != (result.height, result.width):
            # The recorder lost the picture, just as its size changed.
            image = np.zeros((result.height, result.width, *image.shape[2:]), np.uint8)
        latency_s = (arrival.log_ns - arrival.stamp_ns) / NS_PER_S
        self._chronicle.add_sight(sensor, Sight(image, result), latency_s)
