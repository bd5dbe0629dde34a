"""The stages of the live graph, called one message at a time."""

import time
from collections.abc import Collection

from litter_lab.recordings.bags import BagWriter
from litter_lab.recordings.message_types import make_message
from litter_lab.replay.chronicle import VIDEO_HZ, Chronicle
from litter_lab.replay.order import Arrival
from litter_lab.reports.dashboard import Sight
from litter_perception import wiring
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.video import VideoSegmenter
from litter_perception.configuration import Configuration
from litter_perception.fusion.stage import Fusion
from litter_perception.messages.factory import Message, write_header
from litter_perception.messages.images import read_frame
from litter_perception.messages.outputs import Sensor, picture_messages, segmenter_messages
from litter_perception.messages.pings import read_ping
from litter_perception.messages.segmentation import write_labels
from litter_perception.messages.transforms import read_transforms, write_transforms
from litter_perception.segmentation import Segmentation
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.stamps import NS_PER_S

KEPT_OUTPUTS = ("/segmentation", "/detections", "/mask/compressed", "/overlay/compressed")
# Each message lists every target so far, which at the node's rate would soon cost more than
# the models do.
TARGETS_HZ, DRAWINGS_HZ = 2.0, 0.5


class Pipeline:
    """Writes what the nodes would publish, at the time at which its input was recorded."""

    def __init__(
        self,
        configuration: Configuration,
        sensors: Collection[str],
        fusion: Fusion,
        results: BagWriter,
        chronicle: Chronicle,
    ) -> None:
        self._fusion, self._results, self._chronicle = fusion, results, chronicle
        self._prefix = configuration.namespace.rstrip("/")
        self._thresholds = {"sonar": configuration.sonar_segmenter.threshold}
        if "sonar" in sensors:
            self._sonar = SonarSegmenter(configuration.sonar_segmenter, prepare=True)
        if "camera" in sensors:
            camera = CameraSegmenter(configuration.camera_segmenter, prepare=True)
            self._video = VideoSegmenter(camera, background=False)
            self._thresholds["camera"] = camera.threshold
        self._classes: dict[str, tuple[str, ...]] = {}
        self._ticks: dict[str, int] = {}
        self._log_ns = 0

    def take(self, arrival: Arrival) -> None:
        """Raises `InputError` for a message that a node would reject."""
        role, message = arrival.role, arrival.message
        self._log_ns = max(self._log_ns, arrival.log_ns)
        start_s = time.perf_counter()
        if role == "camera":
            ((frame, result),) = self._video.push(read_frame(message))
            self._publish_result("camera", Sight(frame.image_bgr, result), start_s)
            self._publish_fused_mask(result)
        elif role == "sonar":
            ping = read_ping(message, self._sonar.profile)
            self._publish_result("sonar", Sight(ping.echoes, self._sonar(ping)), start_s)
        else:
            wiring.feed(self._fusion, role, message)
        if role in ("tf", "tf_static"):
            # Made anew, since the input may be a ROS 1 message.
            copy = write_transforms(make_message, read_transforms(message))
            self._results.write(f"/{role}", copy, self._log_ns)
        if self._classes and self._is_due("chronicle", VIDEO_HZ):
            self._publish_targets(self._fusion.now_ns)

    def finish(self) -> None:
        """Gives up on transforms that never came, and publishes the last list."""
        self._ticks.clear()
        wait_ns = round(self._fusion.settings.transform_wait_s * NS_PER_S)
        self._publish_targets(self._fusion.now_ns + wait_ns + 1)

    def _publish_targets(self, stamp_ns: int) -> None:
        targets = self._fusion.targets(stamp_ns)
        self._chronicle.add_targets(targets)
        for topic, (_, write) in wiring.TARGET_OUTPUTS.items():
            if self._is_due(topic, TARGETS_HZ if topic == "targets" else DRAWINGS_HZ):
                self._publish(topic, write(make_message, targets))

    def _is_due(self, task: str, rate_hz: float) -> bool:
        tick = self._log_ns // round(NS_PER_S / rate_hz)
        last_tick, self._ticks[task] = self._ticks.get(task), tick
        return tick != last_tick

    def _publish_result(self, sensor: Sensor, sight: Sight, start_s: float) -> None:
        result = sight.segmentation
        self._chronicle.add_sight(sensor, sight, time.perf_counter() - start_s)
        self._publish_labels(sensor, result)
        for topic, message in segmenter_messages(
            make_message, sensor, result, sight.image, _is_kept
        ):
            self._publish(topic, message)
            # Through the message, so that fusion gets the very numbers that it would get live.
            if topic in wiring.INPUTS:
                wiring.feed(self._fusion, topic, message)

    def _publish_fused_mask(self, result: Segmentation) -> None:
        fused = self._fusion.relabel(result)
        self._publish_labels("fused", fused)
        header = write_header(make_message, fused.stamp_ns, fused.frame_id)
        for topic, message in picture_messages(
            make_message, "fused/mask", fused.class_mask, "mono8", header, _is_kept
        ):
            self._publish(topic, message)

    def _publish_labels(self, source: str, result: Segmentation) -> None:
        if self._classes.get(source) != result.classes:
            self._classes[source] = result.classes
            header = write_header(make_message, result.stamp_ns, result.frame_id)
            threshold = self._thresholds.get(source, 0.0)
            labels = write_labels(make_message, result.classes, header, threshold)
            self._publish(f"{source}/labels", labels)

    def _publish(self, topic: str, message: Message) -> None:
        self._results.write(f"{self._prefix}/{topic}", message, self._log_ns)


def _is_kept(topic: str) -> bool:
    return topic.endswith(KEPT_OUTPUTS)
