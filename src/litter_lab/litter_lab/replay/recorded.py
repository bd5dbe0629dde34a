"""The report and video of a live run, from a recording of its inputs and outputs."""

import heapq
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from litter_lab.evaluation.targets import read_truth
from litter_lab.provenance import describe_run, read_run
from litter_lab.recordings.bags import BagReader
from litter_lab.recordings.topics import find_named, require_named
from litter_lab.recordings.video import VideoWriter
from litter_lab.replay.background import Background
from litter_lab.replay.dashboard import Observation
from litter_lab.replay.dive_video import VIDEO_HZ, DiveVideo
from litter_lab.replay.feed import Feed, Rejections, with_progress
from litter_lab.replay.inputs import SENSORS, choose_topics
from litter_lab.replay.observer import Observer
from litter_lab.replay.order import Arrival, in_stamp_order
from litter_lab.replay.result import (
    ReplayResult,
    SurveyOptions,
    list_damage,
    list_rejections,
    sum_up,
    write_result,
)
from litter_lab.replay.trackers import FusionTracker
from litter_lab.survey.layout import VIDEO_FILE
from litter_perception import wiring
from litter_perception.configuration import Configuration
from litter_perception.fusion.target import Target
from litter_perception.messages.factory import Message
from litter_perception.messages.images import read_frame
from litter_perception.messages.pings import read_ping
from litter_perception.messages.segmentation import SEGMENTATION_TYPE, read_segmentation
from litter_perception.messages.targets import EVENT_TYPE, read_event, read_targets
from litter_perception.settings import OFF
from litter_perception.sonar.profile import load_profile
from litter_perception.stamps import NS_PER_S

TARGETS_TYPE, _ = wiring.TARGET_OUTPUTS["targets"]
OPTIONAL_OUTPUTS = {
    "target_events": EVENT_TYPE,
    **{f"{sensor}/segmentation": SEGMENTATION_TYPE for sensor in SENSORS},
}


def report_recorded(
    path: Path,
    out: Path,
    configuration: Configuration,
    *,
    inputs: Path | None = None,
    truth: Path | None = None,
    video: bool = True,
    options: SurveyOptions | None = None,
) -> ReplayResult:
    """Runs no model. `inputs` is another bag that holds the sensors, on the same clock."""
    provenance, rejections = read_run(path), Rejections()
    true_objects = read_truth(truth) if truth else None
    settings = {"camera": configuration.camera_segmenter, "sonar": configuration.sonar_segmenter}
    # A sensor that was on and never spoke is a dropout.
    sensors = [sensor for sensor in SENSORS if settings[sensor].topic != OFF]
    with ExitStack() as stack:
        published = stack.enter_context(BagReader(path))
        sensed = stack.enter_context(BagReader(inputs or path))
        output_topics = _output_topics(published, configuration.namespace)
        input_topics = choose_topics(sensed, configuration, as_live=True)
        feed = Feed(sensed, input_topics, configuration, rejections)
        writer = stack.enter_context(VideoWriter(out / VIDEO_FILE, VIDEO_HZ)) if video else None
        film = DiveVideo(writer, stack.enter_context(Background()))
        geometry = FusionTracker(configuration, input_topics)
        observer = Observer(sensors, feed.origin_ns, feed.start_ns, geometry.fusion, film)
        reader = _OutputReader(configuration, geometry, observer)
        outputs = Feed(published, output_topics, configuration, rejections)
        arrivals: Iterable[Arrival] = heapq.merge(feed, outputs, key=lambda one: one.log_ns)
        # In the order of stamps, each result comes right after the picture that it belongs to.
        arrivals = in_stamp_order(arrivals, round(configuration.fusion.history_s * NS_PER_S))
        for arrival in with_progress(arrivals, feed, "Drawing"):
            with rejections.counting(arrival.role):
                reader.take(arrival)
        observer.finish()
    notices = list_damage(sensed.damage + published.damage, [path, inputs or path])
    notices += list_rejections(input_topics | output_topics, rejections) + geometry.problems()
    targets, options = reader.history(), options or SurveyOptions()
    survey = sum_up(observer, sensed.name, targets, notices, configuration, options, true_objects)
    survey = survey.model_copy(update={"live": True})
    provenance = provenance or describe_run(configuration, feed.sensors)
    result = ReplayResult(survey, targets, provenance, true_objects)
    write_result(out, result, observer.pictures(survey))
    return result


def _output_topics(bag: BagReader, namespace: str) -> dict[str, str]:
    topics = {"targets": require_named(bag, f"{namespace}/targets", [TARGETS_TYPE])}
    for role, typename in OPTIONAL_OUTPUTS.items():
        if topic := find_named(bag, f"{namespace}/{role}", [typename]):
            topics[role] = topic
    return topics


class _OutputReader:
    """Tells the observer what the nodes published. Fusion gets no result, only the geometry."""

    def __init__(
        self, configuration: Configuration, geometry: FusionTracker, observer: Observer
    ) -> None:
        self._geometry, self._observer = geometry, observer
        self._profile = load_profile(configuration.sonar_segmenter.profile)
        self._pictures: dict[str, Message] = {}
        self._ever: dict[int, Target] = {}
        self._departed: dict[int, Target] = {}
        self._listed: set[int] = set()
        self._has_events = False

    def take(self, arrival: Arrival) -> None:
        role, message = arrival.role, arrival.message
        if role == "targets":
            targets = read_targets(message)
            self._ever |= {target.id: target for target in targets.targets}
            self._listed = {target.id for target in targets.targets}
            self._observer.add_targets(targets)
        elif role == "target_events":
            self._take_event(message)
        elif role.endswith("/segmentation"):
            self._take_result(role.partition("/")[0], arrival)
        else:
            self._observer.add_input(role, arrival.log_ns)
            if role in SENSORS:
                self._pictures[role] = message
            elif role == "fix":
                self._observer.add_fix(message)
            else:
                self._geometry.add_message(role, message)

    def history(self) -> tuple[Target, ...]:
        """In a recording without events, a target that left the list counts as lost."""
        if self._has_events:
            return tuple((self._ever | self._departed).values())
        return tuple(
            target if target.id in self._listed else replace(target, status="lost")
            for target in self._ever.values()
        )

    def _take_event(self, message: Message) -> None:
        event = read_event(message)
        self._observer.add_event(event)
        self._has_events = True
        self._ever.setdefault(event.target.id, event.target)
        if event.fate == "listed":
            self._departed.pop(event.target.id, None)
        elif event.fate != "changed":
            self._departed[event.target.id] = replace(event.target, status=event.fate)

    def _take_result(self, sensor: str, arrival: Arrival) -> None:
        result = read_segmentation(arrival.message)
        # What a pilot pointed out comes as a result, but of no new frame.
        if sensor not in self._pictures or any(one.pointed_out for one in result.instances):
            return
        if sensor == "camera":
            image = read_frame(self._pictures[sensor]).image_bgr
        else:
            image = read_ping(self._pictures[sensor], self._profile).echoes
        if image.shape[:2] != (result.height, result.width):
            # The recorder lost the picture, just as its size changed.
            image = np.zeros((result.height, result.width, *image.shape[2:]), np.uint8)
        latency_s = (arrival.log_ns - arrival.stamp_ns) / NS_PER_S
        self._observer.add_result(sensor, Observation(image, result), latency_s)
