"""The stages of the live graph, called one message at a time."""

import time
from collections.abc import Collection, Iterable
from functools import partial

from litter_lab.recordings.bags import BagWriter
from litter_lab.recordings.message_types import make_message
from litter_lab.replay.background import Background
from litter_lab.replay.dashboard import Observation
from litter_lab.replay.observer import Observer
from litter_lab.replay.order import Arrival
from litter_lab.replay.trackers import Tracker
from litter_perception import wiring
from litter_perception.camera.stage import CameraStage
from litter_perception.camera.video import Results
from litter_perception.configuration import Configuration
from litter_perception.fusion.target import TargetList
from litter_perception.messages.detections import read_detections
from litter_perception.messages.factory import Message, write_header
from litter_perception.messages.fused import FusedMasks
from litter_perception.messages.outputs import Sensor, segmenter_messages
from litter_perception.messages.pings import read_ping
from litter_perception.messages.segmentation import (
    read_segmentation,
    write_labels,
    write_segmentation,
)
from litter_perception.messages.targets import read_decision, write_decision, write_event
from litter_perception.messages.transforms import read_transforms, write_transforms
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.stamps import NS_PER_S

KEPT_RESULTS = ("/segmentation", "/detections", "/labels")
KEPT_PICTURES = ("/mask/compressed", "/overlay/compressed")
# Each message lists every target so far, which at the node's rate would soon cost more than
# the models do.
TARGETS_HZ, DRAWINGS_HZ = 2.0, 0.5


class Pipeline:
    """Writes what the nodes would publish, at the time at which its input was recorded."""

    def __init__(
        self,
        configuration: Configuration,
        sensors: Collection[str],
        tracker: Tracker,
        observer: Observer,
        results: BagWriter,
        background: Background,
        *,
        pictures: bool,
    ) -> None:
        self._tracker, self._observer = tracker, observer
        self._results, self._background = results, background
        self._kept = KEPT_RESULTS + (KEPT_PICTURES if pictures else ())
        self._prefix = configuration.namespace.rstrip("/")
        self._thresholds = {"sonar": configuration.sonar_segmenter.threshold}
        if "sonar" in sensors:
            self._sonar = SonarSegmenter(configuration.sonar_segmenter, prepare=True)
        self._camera = None
        if "camera" in sensors:
            self._camera = CameraStage(configuration.camera_segmenter, live=False, prepare=True)
            self._thresholds["camera"] = self._camera.threshold
        self._fused_masks = FusedMasks()
        self._classes: dict[str, tuple[str, ...]] = {}
        self._targets: TargetList | None = None
        self._ticks: dict[str, int] = {}
        self._log_ns = 0

    def take(self, arrival: Arrival) -> None:
        """A camera's message must be a `Frame`. Raises `InputError` where a node would reject."""
        role, message = arrival.role, arrival.message
        self._log_ns = max(self._log_ns, arrival.log_ns)
        self._tracker.advance(self._log_ns)
        start_s = time.perf_counter()
        if role == "camera" and self._camera:
            self._take_frames(self._camera.push(message), start_s)
        elif role == "camera_detections" and self._camera:
            self._take_frames(self._camera.push_detections(read_detections(message)), start_s)
        elif role == "camera/segmentation":
            self._take_pointed_out(message)
        elif role == "sonar":
            ping = read_ping(message, self._sonar.profile)
            self._take_result("sonar", Observation(ping.echoes, self._sonar(ping)), start_s)
        elif role == "decisions":
            self._take_decision(message)
        elif role == "fix":
            self._observer.add_fix(message)
        else:
            self._tracker.add_message(role, message)
        if role in ("tf", "tf_static"):
            # Made anew, since the input may be a ROS 1 message.
            copy = write_transforms(make_message, read_transforms(message))
            self._publish([(f"/{role}", copy)])
        if self._classes and self._is_due("targets", TARGETS_HZ):
            self._publish_targets(self._tracker.targets())

    def finish(self) -> None:
        self._ticks.clear()
        self._publish_targets(self._tracker.targets(last=True))

    def _take_frames(self, results: Results, start_s: float) -> None:
        for frame, result in results:
            self._take_result("camera", Observation(frame.image_bgr, result), start_s)
            if fusion := self._tracker.fusion:
                fused = fusion.relabel(result)
                self._publish(self._fused_masks.messages(make_message, fused, self._is_kept))

    def _take_result(self, sensor: Sensor, observation: Observation, start_s: float) -> None:
        image, result = observation.image, observation.segmentation
        self._observer.add_result(sensor, observation, time.perf_counter() - start_s)
        if self._classes.get(sensor) != result.classes:
            self._classes[sensor] = result.classes
            header = write_header(make_message, result.stamp_ns, result.frame_id)
            labels = write_labels(make_message, result.classes, header, self._thresholds[sensor])
            self._publish([(f"{sensor}/labels", labels)])
        self._publish(
            segmenter_messages(make_message, sensor, result, image, self._is_kept, self._targets)
        )
        self._tracker.add_result(sensor, observation, self._thresholds[sensor])

    def _take_decision(self, message: Message) -> None:
        decision = read_decision(message)
        self._publish([("decisions", write_decision(make_message, decision))])
        if self._camera:
            self._camera.learn(decision)
        self._tracker.apply(decision)

    def _take_pointed_out(self, message: Message) -> None:
        """The other results of a recorded run are made anew."""
        if self._camera and any(one.pointed_out for one in message.instances):
            result = read_segmentation(message)
            copy = write_segmentation(make_message, result)
            self._publish([("camera/segmentation", copy)])
            self._tracker.add_message("camera/segmentation", copy)
            self._camera.learn_pointed_out(result)

    def _publish_targets(self, targets: TargetList) -> None:
        self._targets, fusion = targets, self._tracker.fusion
        self._observer.add_targets(targets)
        for event in fusion.take_events() if fusion else ():
            self._observer.add_event(event)
            self._publish([("target_events", write_event(make_message, event))])
        drawn = fusion is not None and self._is_due("drawings", DRAWINGS_HZ)
        self._publish(
            (topic, write(make_message, targets))
            for topic, (_, write) in wiring.TARGET_OUTPUTS.items()
            if drawn or topic == "targets"
        )

    def _is_due(self, task: str, rate_hz: float) -> bool:
        tick = self._log_ns // round(NS_PER_S / rate_hz)
        last_tick, self._ticks[task] = self._ticks.get(task), tick
        return tick != last_tick

    def _is_kept(self, topic: str) -> bool:
        return topic.endswith(self._kept)

    def _publish(self, messages: Iterable[tuple[str, Message]]) -> None:
        """A generator's messages are also made in the background."""
        self._background.run(partial(self._write, messages, self._log_ns))

    def _write(self, messages: Iterable[tuple[str, Message]], log_ns: int) -> None:
        for topic, message in messages:
            name = topic if topic.startswith("/") else f"{self._prefix}/{topic}"
            self._results.write(name, message, log_ns)
