"""What a node adds to its stage: callback to publish, against the same work as plain calls."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.serialization import deserialize_message

from litter_cli.live.bench.playback import INPUTS, play_dive, prepared_graph
from litter_cli.live.cues import bag_programme
from litter_lab.bench.dives import RATE_HZ
from litter_lab.bench.timing import Row
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.video import VideoSegmenter
from litter_perception.configuration import Configuration
from litter_perception.messages.factory import Message
from litter_perception.messages.images import read_frame
from litter_perception.messages.outputs import Sensor, segmenter_messages, segmenter_topics
from litter_perception.messages.pings import read_ping
from litter_perception.node_settings import OFF
from litter_perception.segmentation import Segmentation
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_ros.factory import interface_class, make
from litter_ros.health import WINDOW_S
from litter_ros.outputs import Outputs
from litter_ros.session import session
from litter_ros.sonar_node import sharing_cores

PARTS = ("decoding_ms", "stage_ms", "publishing_ms")
OTHER_SENSOR: dict[Sensor, Sensor] = {"sonar": "camera", "camera": "sonar"}


def time_overhead(assignments: Sequence[str], dive: Path) -> Iterator[Row]:
    """Each sensor runs alone, so that the node has the same cores to itself as the bare stage."""
    for sensor, other in OTHER_SENSOR.items():
        configuration = prepared_graph(*assignments, f"{other}:={OFF}")
        node = f"{sensor}_segmenter"
        if getattr(configuration, node).topic == OFF:
            continue
        callback_ms = float(play_dive(dive, configuration).diagnostics[node]["latency_ms"])
        decoding_ms, stage_ms, publishing_ms = bare_ms = _time_bare(sensor, dive, configuration)
        ratios = {
            "times_stage": (callback_ms - publishing_ms) / stage_ms,
            "times_all": callback_ms / (decoding_ms + stage_ms + publishing_ms),
        }
        yield Row(f"{sensor}, as plain calls", dict(zip(PARTS, bare_ms, strict=True)))
        yield Row(f"{sensor}, callback to publish", {"median_ms": callback_ms, **ratios})


def _time_bare(sensor: Sensor, dive: Path, configuration: Configuration) -> list[float]:
    if sensor == "sonar":
        sonar = SonarSegmenter(sharing_cores(configuration.sonar_segmenter))
        decode = partial(read_ping, profile=sonar.profile)
        return _time_parts(sensor, dive, decode, lambda ping: [(ping.echoes, sonar(ping))])
    video = VideoSegmenter(CameraSegmenter(configuration.camera_segmenter), background=True)
    with closing(video):
        return _time_parts(
            sensor,
            dive,
            read_frame,
            lambda new: [(frame.image_bgr, result) for frame, result in video.push(new)],
        )


def _time_parts(
    sensor: Sensor,
    dive: Path,
    decode: Callable[[Message], Any],
    stage: Callable[[Any], list[tuple[Any, Segmentation]]],
) -> list[float]:
    """The median of each of `PARTS`, at the sensor's pace and over the node's last window."""
    programme, topic = bag_programme(dive), INPUTS[sensor]
    marks_s = []
    with session("bench") as node:
        outputs = Outputs(node)
        outputs.advertise(segmenter_topics(sensor))
        for cue in (one for one in programme.cues() if one.topic == topic):
            message = deserialize_message(
                cue.make_message(), interface_class(programme.typenames[topic])
            )
            time.sleep(-time.monotonic() % (1 / RATE_HZ))
            start_s = time.perf_counter()
            decoded = decode(message)
            decoded_s = time.perf_counter()
            results = stage(decoded)
            done_s = time.perf_counter()
            for picture, result in results:
                outputs.publish_all(
                    segmenter_messages(make, sensor, result, picture, _fusion_reads)
                )
            marks_s.append((start_s, decoded_s, done_s, time.perf_counter()))
    window_s = np.diff(marks_s[-round(WINDOW_S * RATE_HZ) :])
    return (1000 * np.median(window_s, axis=0)).tolist()


def _fusion_reads(topic: str) -> bool:
    return topic.endswith("/segmentation")
